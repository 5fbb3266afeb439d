"""The eigenvectors of an EGOP from its sampled gradients, and how far rounding can be trusted."""

import math

import numpy as np

from verify.engine.arrays import Array, squared_norm
from verify.errors import InputError

# Singular values closer than this share of the largest count as equal.
RESOLUTION = 1e-9
SAMPLES_PER_RANK = 4
DOUBLE = float(np.finfo(np.float64).eps)


def sample_count(width: int, rank: int | None) -> int:
    """How many gradients one basis over `width` parameters takes by default."""
    return width if rank is None else SAMPLES_PER_RANK * min(rank, width)


def rounding_share(precision: float) -> float:
    """A direction holds only rounding if it has less than this share of the average direction.

    `precision` is the machine epsilon of the numbers.
    """
    return max(RESOLUTION, 300 * precision)


def decompose(rows: Array, precision: float = DOUBLE) -> tuple[Array, Array]:
    """The singular values of float64 rows, largest first, and their directions as columns."""
    if not math.isfinite(squared_norm(rows)):
        raise InputError("the gradients sampled for the EGOP overflowed: scale the data down")
    if _gram_suffices(rows, precision):
        values, vectors = np.linalg.eigh(rows.T @ rows)
        return np.sqrt(np.maximum(values[::-1], 0)), np.ascontiguousarray(vectors[:, ::-1])
    _, singular, directions = np.linalg.svd(rows, full_matrices=False)
    return singular, directions.T


def singular_values(rows: Array, precision: float) -> Array:
    if _gram_suffices(rows, precision):
        return np.asarray(np.sqrt(np.maximum(np.linalg.eigvalsh(rows.T @ rows)[::-1], 0)))
    return np.linalg.svd(rows, compute_uv=False)


def _gram_suffices(rows: Array, precision: float) -> bool:
    # Forming GᵀG is much quicker than the SVD, but loses half of float64's digits.
    return precision > math.sqrt(DOUBLE) and len(rows) >= rows.shape[1]


def repetition_doubts(singular: Array, name: str, precision: float = DOUBLE) -> list[str]:
    """A warning if two of these singular values are equal up to rounding."""
    if len(singular) < 2:
        return []
    if (-np.diff(singular) >= RESOLUTION * singular[0] + 10 * precision * singular[1:]).all():
        return []
    return [
        f"{name} has repeated eigenvalues: rounding decides their eigenvectors, so "
        "equivariance is not promised"
    ]
