"""Floating-point tests that tie the symbolic statements to the code that trains networks."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sympy import Expr, Rational

from proofs.rotations import setting
from proofs.rotations.updates import Rule
from verify.claims import matrices, sampled
from verify.exact.matrices.arithmetic import Floating, Values
from verify.exact.matrices.evaluation import Evaluation
from verify.exact.matrices.instances import Instance
from verify.exact.matrices.terms import Term
from verify.ledger.records import Check

# Far above float64 rounding, and far below any mistake in a formula.
TOLERANCE = 1e-8
STEPS = 8
NUMBERS = {
    "eta": Rational(1, 10),
    "epsilon": Rational(1, 100),
    "beta1": Rational(9, 10),
    "beta2": Rational(99, 100),
}


def agree(text: str, found: Any, expected: Any) -> Check:
    gap = float(np.abs(np.subtract(found, expected)).max() / np.abs(expected).max())
    return sampled(text, gap < TOLERANCE, {"relative gap": gap})


def value_of(
    term: Term, given: Mapping[Term, Values], sizes: Mapping[Expr, int] | None = None
) -> Values:
    instance = Instance([term], [1], seed=0)
    instance.numbers.update({name: Rational(size) for name, size in (sizes or {}).items()})
    return Evaluation(instance, Floating(), given)(term)


def run_in_floats(rule: Rule, start: Values, gradients: Iterable[Values]) -> Iterator[Values]:
    """The weights after each step. Raises NoValueError once a number overflows."""
    weights, gradient = (matrices.symbol(name, *start.shape) for name in "WG")
    first = rule.start(weights)
    state = tuple(matrices.symbol(f"S_{i}", *part.shape) for i, part in enumerate(first))
    values = [start, *(value_of(part, {}) for part in first)]
    for count, current in enumerate(gradients, start=1):
        given = dict(zip((gradient, weights, *state), (current, *values), strict=True))
        moved, following = rule.step(count, weights, gradient, state)
        values = [value_of(part, given) for part in (moved, *following)]
        yield values[0]


def engine_optimizer(rule: Rule) -> Any:
    from verify.engine.optimizers import make_optimizer

    values = {"lr": rule.eta, "eps": rule.epsilon, "beta1": rule.beta1, "beta2": rule.beta2}
    settings = {key: float(values[key]) for key in rule.takes}
    return make_optimizer(rule.name, **settings, **rule.options())


def follows_engine(rule: Rule, first_gradient: Values | None = None) -> Check:
    """`first_gradient` is for SOAP, whose first gradient only sets its bases."""
    rule = replace(rule, **NUMBERS)
    shape = (3, 4) if first_gradient is None else first_gradient.shape
    gradients = np.random.default_rng(0).standard_normal((STEPS, *shape))
    optimizer, weights, visited = engine_optimizer(rule), np.zeros(shape), []
    state = optimizer.init(weights)
    if first_gradient is not None:
        _, state = optimizer.update(first_gradient, state, weights)
    for gradient in gradients:
        step, state = optimizer.update(gradient, state, weights)
        weights = weights + step
        visited.append(weights)
    stated = list(run_in_floats(rule, np.zeros(shape), gradients))
    return agree(
        f"the engine's {rule.name} takes the steps of the rule in this proof", visited, stated
    )


@dataclass(frozen=True)
class Problem:
    """A network of the engine with two hidden layers and biases, its data, and a reflection."""

    network: Any
    params: list[Values]
    x: Values
    y: Values
    rotation: Values

    def objective(self, rotated: bool) -> Any:
        from verify.engine.objectives import network_objective

        inputs = self.x @ self.rotation.T if rotated else self.x
        return network_objective(self.network, inputs, self.y, "squared")

    def eq51(self) -> Values:
        width, inputs = self.params[0].shape
        rest = sum(array.size for array in self.params[1:])
        sizes = {setting.d: inputs, setting.m: width, setting.r: rest}
        return value_of(setting.Q, {setting.U: self.rotation}, sizes)

    def turned(self, params: list[Values], matrix: Values) -> list[Values]:
        """The matrix applied to the paper's θ, which lists each array column by column."""
        vector = matrix @ np.concatenate([array.ravel(order="F") for array in params])
        pieces = np.split(vector, np.cumsum([array.size for array in params])[:-1])
        return [v.reshape(a.shape, order="F") for v, a in zip(pieces, params, strict=True)]


def problem(inputs: int = 10, hidden: tuple[int, ...] = (4, 3), seed: int = 0) -> Problem:
    from verify.engine.networks import Network

    rng = np.random.default_rng(seed)
    network = Network(inputs, hidden, "tanh")
    rotation = np.linalg.qr(rng.standard_normal((inputs, inputs)))[0]
    rotation[0] *= -np.sign(np.linalg.det(rotation))
    x = rng.standard_normal((60, inputs)) * np.linspace(0.5, 1.5, inputs)
    return Problem(network, network.initial(rng, 0.5), x, np.sign(x[:, 0] * x[:, 1]), rotation)


def egop_runs_agree(name: str, solver_signs: bool, same_start: bool, seed: int = 0) -> Check:
    """Algorithm 4 on the data and on their reflection, with samples that are turned alike."""
    from verify.engine.arrays import flatten
    from verify.engine.egop import Egop, egop_iterates, find_basis
    from verify.engine.optimizers import make_optimizer

    case, rng = problem(3, (3,), seed), np.random.default_rng([seed, 1])
    points = [case.network.initial(rng, 1.0) for _ in range(64)]
    optimizer, back, ends = make_optimizer(name, eps=1e-3), case.eq51().T, []
    for rotated, turn in ((False, np.eye(len(back))), (True, back)):
        objective, samples = case.objective(rotated), [case.turned(s, turn) for s in points]
        start = case.params if same_start else case.turned(case.params, turn)
        basis = find_basis(objective, start, Egop(literal=solver_signs), points=samples)
        *_, end = egop_iterates(optimizer, objective, start, 30, basis, literal=same_start)
        ends.append(end)
    text = (
        f"EGOP {name} is equivariant with signs from "
        f"{'the eigensolver' if solver_signs else 'the sampled gradients'}, starting at "
        f"{'the same θ₀' if same_start else 'Vᵀθ₀ for the rotated θ₀'}"
    )
    return agree(text, flatten(ends[1]), flatten(case.turned(ends[0], back)))
