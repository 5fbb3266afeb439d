"""Orthogonal changes of basis in the space of parameters."""

from dataclasses import dataclass

import numpy as np

from verify.engine.arrays import Array

# A row with less than this share of its length outside the frame adds no direction.
_INDEPENDENT = 1e-4


@dataclass(frozen=True, eq=False)
class DenseRotation:
    matrix: Array

    def apply(self, vector: Array) -> Array:
        return self.matrix @ vector

    def undo(self, vector: Array) -> Array:
        return vector @ self.matrix


class Reflections:
    """An orthogonal p×p matrix whose first r columns are ± those given, in O(pr) memory.

    It is the Q of their Householder factorization, kept as I − Y T Yᵀ. It does not depend on the
    signs of the given columns.
    """

    def __init__(self, columns: Array) -> None:
        packed, _ = np.linalg.qr(columns, mode="raw")
        self._normals = np.tril(packed.T, -1) + np.eye(*columns.shape)
        overlaps = self._normals.T @ self._normals
        self._mixing = np.linalg.inv(np.triu(overlaps) - np.diag(np.diag(overlaps)) / 2)

    def apply(self, vector: Array) -> Array:
        turned: Array = vector - self._normals @ (self._mixing @ (vector @ self._normals))
        return turned

    def undo(self, vector: Array) -> Array:
        turned: Array = vector - self._normals @ (vector @ self._normals @ self._mixing)
        return turned


def input_frame(rows: Array) -> tuple[Array, int]:
    """An orthogonal matrix that turns with the rows, and how many of its columns they decide.

    It is the Q, with a positive diagonal in R, of the first rows that are independent.
    """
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
    frame, triangle = np.linalg.qr(directions[chosen].T, mode="complete")
    frame[:, : len(chosen)] *= np.sign(np.diag(triangle))
    return frame, len(chosen)
