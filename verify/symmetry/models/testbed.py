"""Trials on a user's model. The second run trains the moved model on the moved data."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from verify.engine.arrays import flatten
from verify.errors import InputError
from verify.symmetry.comparison import BothRuns
from verify.symmetry.elements import MATRICES, listed
from verify.symmetry.groups import Array
from verify.symmetry.models.base import Model, ModelCopy, ModelState, Values
from verify.symmetry.models.symmetries import Action
from verify.symmetry.problems import Disturbance, FlatLoss, Pair, TrialProblem, check_dense, split
from verify.symmetry.runs import FLOAT64, OptimizerUnderTest, Probe
from verify.symmetry.testbed import Testbed
from verify.symmetry.trials import MODEL_SOURCE, Trial, TrialSpace

# A relative change of the loss or its gradient above this is no rounding.
TOLERANCE = 1e-9
PROBE_STEPS = 3
# The number of an element that is typical of its group.
TYPICAL = 2


@dataclass(frozen=True, eq=False)
class _Element:
    model: Model
    action: Action
    matrix: Array

    def values(self, values: Values) -> Values:
        moved: dict[str, Array] = {}
        for alias, move in self.action.moves.items():
            name = self.model.known(alias)
            if name in values:
                array = move(values[name], self.matrix)
                if not _is_close(moved.setdefault(name, array), array):
                    raise InputError(
                        f"{alias} is tied to another parameter, which is moved differently"
                    )
        return {**values, **moved}

    def point(self, theta: Array) -> Array:
        names, moved = self.model.trained, np.empty(theta.shape)
        for row, out in zip(np.atleast_2d(theta), np.atleast_2d(moved), strict=True):
            values = self.values(dict(zip(names, split(row, self.model.shapes), strict=True)))
            out[:] = flatten([values[name] for name in names])
        return moved

    def state(self, state: ModelState) -> ModelState:
        move, batches = self.action.inputs, state.batches
        if move is not None:
            batches = [(move(inputs, self.matrix), targets) for inputs, targets in batches]
        return ModelState(self.values(state.values), batches)

    def describe(self) -> dict[str, Any]:
        return {"action": f"{self.action.description},", "R": listed(self.matrix)}


@dataclass(frozen=True)
class ModelTestbed(Testbed):
    model: Model
    action: Action
    # For each element whose symmetry was confirmed: the dropout's coupling, and the error left.
    confirmed: dict[int, tuple[Any, float]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._check_linear(self._element(TYPICAL))
        self._pair(TYPICAL, seed=0)

    def probe(self) -> Probe:
        return self._problem(self.model.state, None, seed=0), PROBE_STEPS

    def space(self, tested: OptimizerUnderTest) -> TrialSpace:
        return TrialSpace((MODEL_SOURCE,), ((self.action.size,),), self.length.usual, (0,), (0,))

    def pair(self, tested: OptimizerUnderTest, trial: Trial) -> Pair:
        if trial.shape != (self.action.size,):
            raise InputError(f"{trial.token} was found with a symmetry of another size")
        return self._pair(trial.element, trial.seed)

    def nothing_to_test(self, tested: OptimizerUnderTest) -> str | None:
        return None if self._moved_names() else "the symmetry moves no parameter"

    def notes(self, tested: OptimizerUnderTest) -> list[str]:
        if set(self._moved_names()) & set(self.model.trained):
            return []
        return ["the symmetry moves no parameter that is trained, so nearly any optimizer has it"]

    def confirm(self, runs: BothRuns, steps: int) -> None:
        points = list(zip(runs.original[:steps], runs.expected[:steps], strict=True))
        self._mismatch(runs.pair, points, "on the way that training takes")

    def _element(self, number: int) -> _Element:
        return _Element(
            self.model, self.action, MATRICES[self.action.kind](self.action.size, number)
        )

    def _moved_names(self) -> list[str]:
        values = self._random_values(0)
        moved = self._element(TYPICAL).values(values)
        return [name for name in values if not _is_close(values[name], moved[name])]

    def _random_values(self, seed: int) -> Values:
        rng, names = (
            np.random.default_rng(seed),
            dict.fromkeys(map(self.model.known, self.action.moves)),
        )
        return {
            name: np.asarray(rng.standard_normal(self.model.state.values[name].shape))
            for name in names
        }

    def _check_linear(self, element: _Element) -> None:
        first, second = self._random_values(0), self._random_values(1)
        mixed = {name: np.asarray(first[name] - 3 * second[name]) for name in first}
        first, second = element.values(first), element.values(second)
        for name, array in element.values(mixed).items():
            if not _is_close(array, first[name] - 3 * second[name]):
                raise InputError(f"the action on {name} is not a linear map of its value")

    def _pair(self, number: int, seed: int) -> Pair:
        model, element = self.model, self._element(number)
        moved = element.state(model.state)

        def pair(coupling: Any, mismatch: float) -> Pair:
            original = self._problem(model.state, None, seed)
            transformed = self._problem(replace(moved, coupling=coupling), element, seed)
            return Pair(original, transformed, element, model.trained, mismatch=mismatch)

        if number not in self.confirmed:
            generic = [model.scattered(index) for index in range(2)]
            coupling = None
            if self.action.kind.endswith("permutation"):
                coupling = model.coupling(
                    replace(model.state, values=generic[0]),
                    replace(moved, values=element.values(generic[0])),
                    np.abs(element.matrix).argmax(axis=1),
                )
            starts = [self._flat(values) for values in (model.state.values, *generic)]
            points = [(theta, element.point(theta)) for theta in starts]
            unchecked = pair(coupling, 0.0)
            mismatch = max(
                self._mismatch(unchecked, points[:1], "at its present parameters"),
                self._mismatch(unchecked, points[1:], "at parameters near its present ones"),
            )
            self.confirmed[number] = coupling, mismatch
        return pair(*self.confirmed[number])

    def _mismatch(self, pair: Pair, points: list[tuple[Array, Array]], where: str) -> float:
        """How far the loss is from having the symmetry at these points, one for each step.

        If L′(Tθ) = L(θ), the chain rule gives the gradient's law: ⟨∇L′, Tv⟩ = ⟨∇L, v⟩ for all v.
        """
        directions = np.random.default_rng(11).standard_normal((2, self.model.size))
        moved_directions = pair.element.point(directions)
        for problem in (pair.original, pair.transformed):
            assert problem.copy_model is not None
            problem.copy_model(problem.start, None)
        worst = steepest = 0.0
        for step, (theta, moved_theta) in enumerate(points):
            value, gradient = pair.original.loss_at(step).evaluate(theta)
            if not (np.isfinite(value) and np.isfinite(gradient).all()):
                continue
            moved_value, moved_gradient = pair.transformed.loss_at(step).evaluate(moved_theta)
            steepest = max(steepest, float(np.linalg.norm(gradient)), FLOAT64)
            scale = abs(value) + steepest * np.abs(theta).mean()
            by_gradient = (
                np.abs(moved_directions @ moved_gradient - directions @ gradient).max() / steepest
            )
            if not abs(moved_value - value) <= TOLERANCE * scale:
                change = f"the loss of {value:.6g} changes by {moved_value - value:.2g}"
            elif not by_gradient <= TOLERANCE:
                change = f"the loss's gradient is off by {by_gradient:.1e} of its size"
            else:
                worst = max(worst, float(by_gradient))
                continue
            raise InputError(
                f"this is no symmetry of the model: when {self.action.description}, {change} "
                f"{where}. {self._advice()}".strip()
            )
        return worst

    def _advice(self) -> str:
        theta = self._flat(self.model.state.values)
        losses = {
            self.model.copy(self.model.state, seed).evaluate(theta, 0)[0] for seed in range(2)
        }
        if len(losses) == 1:
            return self.action.advice
        random = (
            "The model draws random numbers, and only the mask of a dropout layer can follow a "
            "reordering: try it with dropout off."
        )
        return f"{random} {self.action.advice}"

    def _flat(self, values: Values) -> Array:
        return flatten([values[name] for name in self.model.trained])

    def _problem(self, state: ModelState, element: _Element | None, seed: int) -> TrialProblem:
        model, start = self.model, self._flat(state.values)
        current: ModelCopy | None = None

        def copy_model(theta: Array, disturb: Disturbance | None) -> ModelCopy:
            nonlocal current
            trained = dict(zip(model.trained, split(theta, model.shapes), strict=True))
            batches = state.batches
            if disturb is not None:
                batches = [(self._disturbed(x, disturb), y) for x, y in batches]
            current = model.copy(
                ModelState({**state.values, **trained}, batches, state.coupling), seed
            )
            return current

        def loss_at(step: int) -> FlatLoss:
            def hessian(theta: Array) -> Array:
                check_dense(theta.size, "a Hessian")
                return (current or copy_model(start, None)).hessian(theta, max(step, 0))

            return FlatLoss(
                lambda theta: (current or copy_model(start, None)).evaluate(theta, max(step, 0)),
                hessian,
            )

        def samples(count: int) -> Array:
            draws = np.random.default_rng([seed, 1]).standard_normal((count, start.size))
            return draws if element is None else element.point(draws)

        return TrialProblem(model.shapes, start, loss_at, samples, copy_model)

    def _disturbed(self, inputs: Any, disturb: Disturbance) -> Any:
        """Only data that the symmetry moves is rounded differently in the two runs."""
        if self.action.inputs is None or np.asarray(inputs).dtype != float:
            return inputs
        return self.model.native(disturb(np.asarray(inputs)))


def _is_close(first: Array, second: Array) -> bool:
    return first is second or bool(np.abs(first - second).max() <= TOLERANCE * np.abs(first).max())
