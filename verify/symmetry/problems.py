"""What an optimizer is given in a trial: a start, and a loss for each step."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np

from verify.engine.arrays import Params, flatten
from verify.engine.objectives import Objective
from verify.errors import InputError
from verify.symmetry.groups import Array, Shape, Transformation

# In place of a step: the loss over all the data, where steps see minibatches.
WHOLE_LOSS = -1
MOST_DENSE_PARAMETERS = 400

# Returns an array as rounding might have left it.
Disturbance = Callable[[Array], Array]


@dataclass(frozen=True)
class FlatLoss:
    """A function of flat parameters. `evaluate` gives its value and its gradient."""

    evaluate: Callable[[Array], tuple[float, Array]]
    hessian: Callable[[Array], Array]

    def gradient(self, theta: Array) -> Array:
        return self.evaluate(theta)[1]


@dataclass(frozen=True)
class TrialProblem:
    """`start` is flat: arrays of these shapes, each row by row."""

    shapes: tuple[Shape, ...]
    start: Array
    # The loss of a step, counted from 0, or of WHOLE_LOSS.
    loss_at: Callable[[int], FlatLoss]
    # This many points, one in each row, at which EGOP samples the gradient.
    samples: Callable[[int], Array]
    # Makes a new copy of a user's model at this start, which the losses use from then on.
    copy_model: Callable[[Array, Disturbance | None], Any] | None = None

    def split(self, flat: Array) -> Params:
        return split(flat, self.shapes)

    def objective(self, step: int) -> Objective:
        """The loss on a list of arrays. Its value and its gradient share one evaluation."""
        loss = self.loss_at(step)
        last: tuple[Array, float, Array] | None = None

        def evaluate(params: Params) -> tuple[Array, float, Array]:
            nonlocal last
            theta = flatten(params)
            if last is None or (last[0] != theta).any():
                last = theta, *loss.evaluate(theta)
            return last

        return Objective(
            lambda params: self.split(evaluate(params)[2]),
            lambda params: loss.hessian(flatten(params)),
            value=lambda params: evaluate(params)[1],
        )

    def with_answers(
        self, change: Callable[[int, float, Array], tuple[float, Array]]
    ) -> "TrialProblem":
        """`change(step, value, gradient)` alters what each evaluation of a loss returns."""

        def loss_at(step: int) -> FlatLoss:
            loss = self.loss_at(step)
            return FlatLoss(lambda theta: change(step, *loss.evaluate(theta)), loss.hessian)

        return replace(self, loss_at=loss_at)


@dataclass(frozen=True)
class Reading:
    """How far something that two trained networks compute differs, at this many points."""

    gap: float
    floor: float
    points: int


class Element(Protocol):
    """A group's element, as far as comparing two runs needs it."""

    def point(self, theta: Array) -> Array:
        """Moves flat parameters, or a stack of them."""

    def describe(self) -> dict[str, Any]: ...


@dataclass(frozen=True)
class Pair:
    """A problem, and the same one after a transformation."""

    original: TrialProblem
    transformed: TrialProblem
    element: Element
    # One for each array.
    names: tuple[str, ...]
    # More to compare, from the ends of the two runs and how far rounding has moved them.
    observe: Callable[[Array, Array, float], Mapping[str, Reading]] | None = None
    # The relative error with which the two problems' gradients match.
    mismatch: float = 0.0


def split(flat: Array, shapes: Sequence[Shape]) -> Params:
    arrays, used = [], 0
    for shape in shapes:
        size = math.prod(shape)
        arrays.append(flat[used : used + size].reshape(shape))
        used += size
    return arrays


def transform(problem: TrialProblem, element: Transformation) -> TrialProblem:
    """The problem in new coordinates: L′(T θ) = c L(θ)."""

    def loss_at(step: int) -> FlatLoss:
        loss = problem.loss_at(step)

        def evaluate(theta: Array) -> tuple[float, Array]:
            value, gradient = loss.evaluate(element.point_back(theta))
            return element.loss_factor * value, element.gradient(gradient)

        return FlatLoss(
            evaluate, lambda theta: element.hessian(loss.hessian(element.point_back(theta)))
        )

    return TrialProblem(
        (element.new_shape, *problem.shapes[1:]),
        element.point(problem.start),
        loss_at,
        lambda count: element.point(problem.samples(count)),
    )


def with_gradients(problem: TrialProblem, gradients: Array | list[Array]) -> TrialProblem:
    """The problem with each step's gradient fixed in advance, wherever the parameters are."""
    live = problem.loss_at(0)
    value = live.evaluate(problem.start)[0]
    return replace(
        problem, loss_at=lambda step: FlatLoss(lambda _: (value, gradients[step]), live.hessian)
    )


def check_dense(size: int, what: str) -> None:
    if size > MOST_DENSE_PARAMETERS:
        raise InputError(
            f"{what} is limited to {MOST_DENSE_PARAMETERS} parameters here, not {size:,}"
        )


def norms_by_array(rows: Array, shapes: Sequence[Shape], reference: Array | None = None) -> Array:
    """The length of each array in each row, or its distance from the reference's."""
    starts = np.cumsum([0, *map(math.prod, shapes[:-1])])
    # A few rows at a time, so that a large model needs no copy of its whole run.
    count = max(1, 2**20 // rows.shape[1])
    squares = np.empty((len(rows), len(shapes)))
    for first in range(0, len(rows), count):
        part = slice(first, first + count)
        block = rows[part] if reference is None else rows[part] - reference[part]
        squares[part] = np.add.reduceat(block * block, starts, axis=1)
    return np.sqrt(squares)
