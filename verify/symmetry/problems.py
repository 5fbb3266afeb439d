"""What an optimizer is given: a start, and a loss for each step."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from verify.errors import InputError
from verify.symmetry.groups import Array, Shape, Transformation, haar_matrix
from verify.symmetry.trials import Trial

# In place of a step: the loss over all the data, where steps see minibatches.
WHOLE_LOSS = -1
SPIKE_DECADES = 2.0
MOST_DENSE_PARAMETERS = 400


@dataclass(frozen=True)
class Loss:
    """A function of flat parameters. `evaluate` gives its value and its gradient."""

    evaluate: Callable[[Array], tuple[float, Array]]
    hessian: Callable[[Array], Array]

    def gradient(self, theta: Array) -> Array:
        return self.evaluate(theta)[1]


@dataclass(frozen=True)
class Problem:
    """`start` is flat: arrays of these shapes, each row by row."""

    shapes: tuple[tuple[int, ...], ...]
    start: Array
    # The loss of a step, counted from 0, or of WHOLE_LOSS.
    loss_at: Callable[[int], Loss]
    # This many points, one in each row, at which EGOP samples the gradient.
    samples: Callable[[int], Array]

    def split(self, flat: Array) -> list[Array]:
        arrays, used = [], 0
        for shape in self.shapes:
            size = shape[0] * (shape[1] if len(shape) == 2 else 1)
            arrays.append(flat[used : used + size].reshape(shape))
            used += size
        return arrays

    def matrices(self, flat: Array) -> list[Array]:
        """Copies of the arrays, with biases as columns, as some optimizers take only matrices."""
        return [array.reshape(len(array), -1).copy() for array in self.split(flat)]


@dataclass(frozen=True)
class Reading:
    """How far something that two trained networks compute differs, at this many points."""

    gap: float
    floor: float
    points: int


@dataclass(frozen=True)
class Pair:
    """A problem, and the same one after a transformation."""

    original: Problem
    transformed: Problem
    transformation: Transformation
    # More to compare, from the ends of the two runs and how far rounding has moved them.
    observe: Callable[[Array, Array, float], Mapping[str, Reading]] | None = None


def transform(problem: Problem, element: Transformation) -> Problem:
    return Problem(
        problem.shapes,
        element.point(problem.start),
        lambda step: transform_loss(problem.loss_at(step), element),
        lambda count: element.point(problem.samples(count)),
    )


def transform_loss(loss: Loss, element: Transformation) -> Loss:
    """The loss in new coordinates: L′(T θ) = c L(θ)."""

    def evaluate(theta: Array) -> tuple[float, Array]:
        value, gradient = loss.evaluate(element.point_back(theta))
        return element.loss_factor * value, element.gradient(gradient)

    return Loss(evaluate, lambda theta: element.hessian(loss.hessian(element.point_back(theta))))


def live_problem(trial: Trial) -> Problem:
    rng = np.random.default_rng([trial.seed, 0])
    start = trial.start_scale * rng.standard_normal(trial.shape).ravel()
    # With the minimum this far away the curvature stays near 1 or below, so usual rates are stable.
    radius = max(1.0, trial.gradient_scale)
    loss = _bowl(trial.shape, trial.gradient_scale, radius, rng)

    def samples(count: int) -> Array:
        return radius * np.random.default_rng([trial.seed, 1]).standard_normal((count, start.size))

    return Problem((trial.shape,), start, lambda step: loss, samples)


def random_gradients(trial: Trial) -> Array:
    """One row for each step. A longer run begins with the same rows."""
    size = trial.shape[0] * trial.shape[1]
    gradients = np.random.default_rng([trial.seed, 2]).standard_normal((trial.steps, size))
    if trial.source == "spiky":
        decades = np.random.default_rng([trial.seed, 3]).uniform(-1, 1, (trial.steps, 1))
        gradients *= 10 ** (SPIKE_DECADES * decades)
    return trial.gradient_scale * gradients


def with_gradients(problem: Problem, gradients: Array | list[Array]) -> Problem:
    """The problem with each step's gradient fixed in advance, wherever the parameters are."""
    live = problem.loss_at(0)
    value = live.evaluate(problem.start)[0]
    return replace(
        problem, loss_at=lambda step: Loss(lambda _: (value, gradients[step]), live.hessian)
    )


def check_dense(size: int, what: str) -> None:
    if size > MOST_DENSE_PARAMETERS:
        raise InputError(
            f"{what} is limited to {MOST_DENSE_PARAMETERS} parameters here, not {size:,}: "
            "use a smaller shape"
        )


def _bowl(shape: Shape, gradient_scale: float, radius: float, rng: np.random.Generator) -> Loss:
    """A smooth, strongly convex loss that is not quadratic and has no symmetry of its own.

    It is a weighted sum of z²/2 + √(1 + z²) − 1 over the entries of z = A (W − W*) B / radius.
    """
    left, right = (haar_matrix(side, rng) for side in shape)
    weights = rng.uniform(0.1, 0.5, shape)
    minimum = radius * rng.standard_normal(shape)

    def offset(theta: Array) -> Array:
        return left @ (theta.reshape(shape) - minimum) @ right / radius

    def evaluate(theta: Array) -> tuple[float, Array]:
        z = offset(theta)
        root = np.sqrt(1 + z * z)
        value = np.vdot(weights, z * z * (0.5 + 1 / (1 + root)))
        gradient = left.T @ (weights * (z + z / root)) @ right.T
        return float(gradient_scale * radius * value), gradient_scale * gradient.ravel()

    def hessian(theta: Array) -> Array:
        check_dense(theta.size, "a Hessian")
        curvature = weights * (1 + (1 + offset(theta) ** 2) ** -1.5)
        jacobian = np.kron(left, right.T)
        return np.asarray(gradient_scale / radius * (jacobian.T * curvature.ravel()) @ jacobian)

    return Loss(evaluate, hessian)
