"""Orthogonal changes of basis, and input frames that turn with a problem.

A rotation acts on a vector, or on each row of a matrix. Its arrays may be NumPy's or PyTorch's.
"""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from verify.engine.arrays import Array

# A row with less than this share of its length outside the frame adds no direction.
_INDEPENDENT = 1e-4


@dataclass(frozen=True, eq=False)
class DenseRotation:
    matrix: Array

    def apply(self, rows: Array) -> Array:
        return rows @ self.matrix.T

    def undo(self, rows: Array) -> Array:
        return rows @ self.matrix


@dataclass(frozen=True, eq=False)
class Reflections:
    """The orthogonal p×p matrix I − Y T Yᵀ, kept in O(pr) memory."""

    normals: Array
    mixing: Array

    def apply(self, rows: Array) -> Array:
        turned: Array = rows - rows @ self.normals @ self.mixing.T @ self.normals.T
        return turned

    def undo(self, rows: Array) -> Array:
        turned: Array = rows - rows @ self.normals @ self.mixing @ self.normals.T
        return turned


Rotation: TypeAlias = DenseRotation | Reflections


def completed(columns: Array) -> Reflections:
    """The Q of these orthonormal columns' Householder factorization.

    Its first columns are ± those given, and it does not depend on their signs.
    """
    packed, _ = np.linalg.qr(columns, mode="raw")
    normals = np.tril(packed.T, -1) + np.eye(*columns.shape)
    overlaps = normals.T @ normals
    return Reflections(normals, np.linalg.inv(np.triu(overlaps) - np.diag(np.diag(overlaps)) / 2))


def frame_along(rows: Array) -> Array:
    """The orthogonal Q, with a positive diagonal in R, of independent rows. It turns with them."""
    frame, triangle = np.linalg.qr(rows.T, mode="complete")
    frame[:, : len(rows)] *= np.where(np.diag(triangle) < 0, -1, 1)
    return frame


def input_frame(rows: Array) -> tuple[Array, int]:
    """The frame along the first rows that are independent, and how many those are."""
    dimension = rows.shape[1]
    lengths = np.linalg.norm(rows, axis=1)
    directions = rows[lengths > 0] / lengths[lengths > 0, None]
    outside = directions.copy()
    chosen: list[int] = []
    while len(chosen) < dimension:
        shares = np.linalg.norm(outside, axis=1)
        if not (shares > _INDEPENDENT).any():
            break
        chosen.append(int(np.argmax(shares > _INDEPENDENT)))
        newest = outside[chosen[-1]] / shares[chosen[-1]]
        outside -= np.outer(outside @ newest, newest)
    return frame_along(directions[chosen]), len(chosen)
