"""The problems of the default check: one layer, with a loss or with gradients drawn in advance."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from verify.engine.arrays import flatten
from verify.symmetry.elements import LONGEST_HAAR_SIDE, haar_matrix
from verify.symmetry.groups import Array, Shape
from verify.symmetry.problems import FlatLoss, TrialProblem, check_dense, split
from verify.symmetry.trials import Trial

SPIKE_DECADES = 2.0
# As from a batch of this size, or of half the shorter side.
LOW_RANK = 8
SHARE_OF_ZEROS = 0.3


def live_problem(trial: Trial) -> TrialProblem:
    rng = np.random.default_rng([trial.seed, 0])
    start = trial.start_scale * rng.standard_normal(sum(map(math.prod, trial.shapes)))
    # With the minimum this far away the curvature stays near 1 or below, so usual rates are stable.
    radius = max(1.0, trial.gradient_scale)
    bowls = [_bowl(_as_matrix(shape), trial.gradient_scale, radius, rng) for shape in trial.shapes]
    loss = _sum(bowls, trial.shapes) if trial.bias else bowls[0]

    def samples(count: int) -> Array:
        return radius * np.random.default_rng([trial.seed, 1]).standard_normal((count, start.size))

    return TrialProblem(trial.shapes, start, lambda step: loss, samples)


def random_gradients(trial: Trial) -> Array:
    """One row for each step. A longer run begins with the same rows."""
    size = sum(map(math.prod, trial.shapes))
    gradients = np.random.default_rng([trial.seed, 2]).standard_normal((trial.steps, size))
    if trial.source == "spiky":
        decades = np.random.default_rng([trial.seed, 3]).uniform(-1, 1, (trial.steps, 1))
        gradients *= 10 ** (SPIKE_DECADES * decades)
    gradients *= trial.gradient_scale
    return gradients


def degenerate(problem: TrialProblem, trial: Trial, varies: bool) -> TrialProblem:
    """Each step's loss sees the weights through a projection, so its gradient is projected too."""

    def loss_at(step: int) -> FlatLoss:
        loss, project = problem.loss_at(step), _projection(trial, step if varies else 0)

        def evaluate(theta: Array) -> tuple[float, Array]:
            value, gradient = loss.evaluate(project(theta))
            return value, project(gradient)

        def hessian(theta: Array) -> Array:
            full = loss.hessian(project(theta))
            matrix = np.array([project(axis) for axis in np.eye(theta.size)])
            return np.asarray(matrix @ full @ matrix)

        return FlatLoss(evaluate, hessian)

    return replace(problem, loss_at=loss_at)


def _projection(trial: Trial, step: int) -> Callable[[Array], Array]:
    rows, columns = _as_matrix(trial.shape)
    rng, size = np.random.default_rng([trial.seed, 4, step + 1]), rows * columns
    if trial.source == "low-rank":
        rank = min(LOW_RANK, max(1, min(rows, columns) // 2))
        batch = np.linalg.qr(rng.standard_normal((columns, rank)))[0]
        return lambda flat: np.append(
            flat[:size].reshape(rows, columns) @ batch @ batch.T, flat[size:]
        )
    kept = rng.uniform(size=(rows, columns)) > SHARE_OF_ZEROS
    # An unused input, and for an even seed a dead unit. No gradient is all zeros.
    if rows > 2 and trial.seed % 2 == 0:
        kept[-1] = False
    if columns > 2:
        kept[:, -1] = False
    kept[-1, -1], kept[0, 0] = False, True
    return lambda flat: np.append(np.where(kept.ravel(), flat[:size], 0.0), flat[size:])


def _as_matrix(shape: Shape) -> tuple[int, int]:
    return (1, shape[0]) if len(shape) == 1 else (shape[0], math.prod(shape[1:]))


def _sum(losses: list[FlatLoss], shapes: tuple[Shape, ...]) -> FlatLoss:
    """Each loss has an array of its own."""

    def parts(theta: Array) -> list[tuple[FlatLoss, Array]]:
        return list(zip(losses, map(np.ravel, split(theta, shapes)), strict=True))

    def evaluate(theta: Array) -> tuple[float, Array]:
        values, gradients = zip(*(loss.evaluate(part) for loss, part in parts(theta)), strict=True)
        return sum(values), flatten(gradients)

    def hessian(theta: Array) -> Array:
        from scipy.linalg import block_diag

        return np.asarray(block_diag(*(loss.hessian(part) for loss, part in parts(theta))))

    return FlatLoss(evaluate, hessian)


def _bowl(
    shape: tuple[int, int], gradient_scale: float, radius: float, rng: np.random.Generator
) -> FlatLoss:
    """A smooth, strongly convex loss that is not quadratic and has no symmetry of its own.

    It is a weighted sum of z²/2 + √(1 + z²) − 1 over the entries of z = A (W − W*) B / radius.
    A and B are orthogonal, and left out on a very long side.
    """
    left, right = (haar_matrix(n, rng) if n <= LONGEST_HAAR_SIDE else np.ones(()) for n in shape)
    weights = rng.uniform(0.1, 0.5, shape)
    minimum = radius * rng.standard_normal(shape)

    def offset(theta: Array) -> Array:
        return np.asarray(left.dot(theta.reshape(shape) - minimum).dot(right) / radius)

    def evaluate(theta: Array) -> tuple[float, Array]:
        z = offset(theta)
        root = np.sqrt(1 + z * z)
        value = np.vdot(weights, z * z * (0.5 + 1 / (1 + root)))
        gradient = left.T.dot(weights * (z + z / root)).dot(right.T)
        return float(gradient_scale * radius * value), gradient_scale * gradient.ravel()

    def hessian(theta: Array) -> Array:
        check_dense(theta.size, "a Hessian")
        curvature = weights * (1 + (1 + offset(theta) ** 2) ** -1.5)
        jacobian = np.kron(left, right.T)
        return np.asarray(gradient_scale / radius * (jacobian.T * curvature.ravel()) @ jacobian)

    return FlatLoss(evaluate, hessian)
