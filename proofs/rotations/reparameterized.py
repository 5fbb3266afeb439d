"""Section 5.2's notation: the EGOP, its eigenbases, and runs in such a basis."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import sympy

from proofs.rotations.setting import D, U, V, d, forward, gradient_on, loss_on, m, p, r, theta
from proofs.rotations.updates import Gradient, Iterates, Rule, State
from verify.claims import Matrix, Proof, define, equal, facts, for_all, matrices, time
from verify.mixture.model import gamma, rotation

# The law of the points at which gradients are sampled.
rho = matrices.law("rho", p)
# The eigensolver of Eq. 48. Only this is known of it: it sees the matrix and nothing else.
eigenvectors = matrices.function("eigenvectors", p, p, "orthogonal")

U_GAMMA = matrices.explicit(rotation(gamma).tolist()).named("U_gamma")
PLANE = {U: U_GAMMA}

_ANY_TURN = matrices.symbol("R", p, p, "orthogonal")
ASSUMPTION3 = for_all(_ANY_TURN, equal(matrices.image(_ANY_TURN, rho), rho))
# The simplest law that meets it.
AT_THE_ORIGIN = {m: 1, d: 2, r: 1, rho: matrices.empirical(matrices.zeros(3))}


def outer(vector: Matrix) -> Matrix:
    return vector @ vector.T


# Definition 1, for a law of the data and one of the points.
egop: Callable[[Matrix, Matrix], Matrix] = define(
    "EGOP", [D, rho], matrices.mean(outer(gradient_on(D)(theta)), theta, rho)
)

_POINT = matrices.symbol("u", p)
_GRADIENT = define(
    "∇(L∘V)", [theta, D, V], matrices.gradient(loss_on(D)(V @ _POINT), _POINT, theta)
)


def gradient_in(basis: Matrix, law: Matrix) -> Gradient:
    """The gradient of the reparameterized loss, θ ↦ L(basis @ θ)."""
    return lambda coordinates: _GRADIENT(coordinates, law, basis)


def solved_basis(law: Matrix) -> Matrix:
    """Eq. 48."""
    found: Matrix = eigenvectors(egop(law, rho))
    return found


def is_diagonal(matrix: Matrix) -> Any:
    return matrices.every(
        lambda entry, one: sympy.Eq(entry * one, entry), matrix, matrices.eye(matrix.shape[0])
    )


def diagonal_gaps(matrix: Matrix) -> Matrix:
    """For a diagonal matrix: its entry i less its entry j, at the place (i, j)."""
    ones = matrices.entrywise(lambda _: 1, matrices.eye(matrix.shape[0]))
    return matrix @ ones - ones @ matrix


_MEMORY = sympy.Symbol("q", integer=True, positive=True)
update, remember = matrices.function("update", p), matrices.function("remember", _MEMORY)
memory_0 = matrices.symbol("s_0", _MEMORY)


@dataclass(frozen=True)
class AnyMethod(Rule):
    """Eq. 18. The state has any size, so it can hold every iterate and gradient of a run."""

    name = "any"

    def start(self, weights: Matrix) -> State:
        return (memory_0,)

    def step(
        self, count: Any, weights: Matrix, gradient: Matrix, state: State
    ) -> tuple[Matrix, State]:
        seen = count, weights, gradient, *state
        return update(*seen), (remember(*seen),)


def named_run(name: str, rule: Rule, start: Matrix, gradient: Gradient) -> Iterates:
    """The rule's run, whose weights are printed as name(t)."""
    run = rule.iterates(start, gradient)
    return run._replace(weights=define(name, [time], run.weights)(time))


def assume_settings(proof: Proof, rule: Rule) -> None:
    """Only Adam has conditions: with β₁, β₂ < 1 no correction divides by zero."""
    if conditions := rule.conditions():
        proof.assume(*conditions)
        for beta in (rule.beta1, rule.beta2):
            with proof.take(time):
                proof.use(facts.POWER_BELOW_ONE, where={"x": beta, "y": time + 1})
                proof.show(sympy.Ne(1 - beta ** (time + 1), 0))


def show_defined(proof: Proof, rule: Rule, *runs: Iterates) -> None:
    if invariant := [part for run in runs for part in rule.invariant(run.state)]:
        with proof.induction(*invariant, why="This keeps every step defined."):
            pass


def boundaries_correspond(turned: Matrix, plain: Matrix, point: Matrix, turn: Matrix = U) -> Any:
    """That the network `turned` is zero at Ux exactly when the network `plain` is zero at x."""
    outputs = forward(turned, turn @ point), forward(plain, point)
    zero = (equal(output, matrices.zeros(*output.shape)) for output in outputs)
    return sympy.Equivalent(*zero)
