"""The matrices that groups are made of.

They are numbered. Number 0 is the simplest that is worth testing and the others are pseudo-random,
so a counterexample shrinks towards 0 and replays from one integer. None is the identity.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

# Singular values of a `linear` element lie within this factor of 1.
GREATEST_STRETCH = 3.0
# A uniform orthogonal matrix takes a QR factorization, so a longer side gets a cheaper one.
LONGEST_HAAR_SIDE = 512
MIRRORED_DIRECTIONS = 64


@dataclass(frozen=True)
class LongMatrix:
    """An orthogonal matrix that is too large to store: a signed permutation, or else a mirror."""

    order: NDArray[np.intp]
    signs: Array
    # Orthonormal columns, whose directions are reversed.
    mirrored: Array

    @property
    def T(self) -> "LongMatrix":
        back = np.argsort(self.order)
        return LongMatrix(back, self.signs[back], self.mirrored)

    def on_rows(self, rows: Array) -> Array:
        if self.mirrored.size:
            return rows - 2 * (rows @ self.mirrored) @ self.mirrored.T
        return rows[..., self.order] * self.signs


Matrix = Array | LongMatrix


def along(matrix: Matrix, array: Array, axis: int) -> Array:
    """The matrix times each fibre of the array along this axis."""
    if isinstance(matrix, LongMatrix):
        return np.moveaxis(matrix.on_rows(np.moveaxis(array, axis, -1)), -1, axis)
    after = math.prod(array.shape[axis + 1 :])
    if after == 1:
        return (array.reshape(-1, len(matrix)) @ matrix.T).reshape(array.shape)
    return (matrix @ array.reshape(-1, len(matrix), after)).reshape(array.shape)


def listed(array: Matrix) -> Any:
    """Nested lists, or None for an array that would swamp the answer."""
    is_short = isinstance(array, np.ndarray) and array.size <= LONGEST_HAAR_SIDE**2
    return np.asarray(array).tolist() if is_short else None


def orthogonal_matrix(size: int, number: int) -> Array:
    """A rotation for an even number and a reflection for an odd one. 0 turns a plane by 45°."""
    if size == 1:
        return -np.eye(1)
    if size > LONGEST_HAAR_SIDE and number >= 2:
        return along(side_matrix("orthogonal", size, number), np.eye(size), 0)
    if number < 2:
        matrix = np.eye(size)
        matrix[:2, :2] = np.array([[1.0, -1.0], [1.0, 1.0]]) / np.sqrt(2)
    else:
        matrix = haar_matrix(size, np.random.default_rng(number))
    if (number >= 2 and np.linalg.det(matrix) < 0) != (number % 2 == 1):
        matrix[:, 0] *= -1
    return matrix


def permutation_matrix(size: int, number: int) -> Array:
    """Number 0 swaps the first two coordinates."""
    order = np.random.default_rng(number).permutation(size) if number else np.arange(size)
    if size > 1 and np.array_equal(order, np.arange(size)):
        order[:2] = 1, 0
    return np.eye(size)[order]


def signed_permutation_matrix(size: int, number: int) -> Array:
    """A permutation with at least one sign flipped. Number 0 is a quarter turn."""
    signs = (
        np.random.default_rng([number, 1]).choice([-1.0, 1.0], size) if number else np.ones(size)
    )
    signs[number % size] = -1.0
    # Adding zero turns −0 into 0, which reads better in a counterexample.
    return np.asarray(signs[:, None] * permutation_matrix(size, number) + 0.0)


def invertible_matrix(size: int, number: int) -> Array:
    """A well-conditioned matrix that is not orthogonal. Number 0 doubles the first coordinate."""
    if number == 0:
        return np.diag([2.0] + [1.0] * (size - 1))
    rng = np.random.default_rng(number)
    stretches = _stretches(size, rng)
    return np.asarray((haar_matrix(size, rng) * stretches) @ haar_matrix(size, rng))


def positive_diagonal_matrix(size: int, number: int) -> Array:
    """Number 0 doubles the first coordinate."""
    rng = np.random.default_rng(number)
    return np.diag(_stretches(size, rng) if number else [2.0] + [1.0] * (size - 1))


def _stretches(size: int, rng: np.random.Generator) -> Array:
    return np.asarray(GREATEST_STRETCH ** (rng.uniform(0.2, 1, size) * rng.choice([-1, 1], size)))


def haar_matrix(size: int, rng: np.random.Generator) -> Array:
    """Uniform over the orthogonal group. SciPy has it too, but takes a second to import."""
    q, r = np.linalg.qr(rng.standard_normal((size, size)))
    return np.asarray(q * np.sign(np.diag(r)), dtype=float)


# Each kind of matrix, after the kinds that it contains, and how a size and a number draw one.
MATRICES: dict[str, Callable[[int, int], Array]] = {
    "permutation": permutation_matrix,
    "signed-permutation": signed_permutation_matrix,
    "orthogonal": orthogonal_matrix,
    "positive-diagonal": positive_diagonal_matrix,
    "invertible": invertible_matrix,
}


def side_matrix(kind: str, size: int, number: int) -> Matrix:
    """For one side of a layer, and of a kind that is orthogonal."""
    if size <= LONGEST_HAAR_SIDE:
        return MATRICES[kind](size, number)
    rng = np.random.default_rng(number)
    if kind == "orthogonal":
        directions = rng.standard_normal((size, MIRRORED_DIRECTIONS + number % 2))
        return LongMatrix(np.arange(size), np.ones(size), np.linalg.qr(directions)[0].astype(float))
    signs = rng.choice([-1.0, 1.0], size) if kind == "signed-permutation" else np.ones(size)
    return LongMatrix(rng.permutation(size), signs, np.empty((size, 0)))
