"""The engine's array types, and moving between a list of arrays and one vector."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from verify.errors import InputError

Array: TypeAlias = NDArray[Any]
Params: TypeAlias = list[Array]


def flatten(params: Sequence[Array]) -> Array:
    """All entries, array after array and row after row."""
    return np.concatenate([array.ravel() for array in params])


def unflatten(vector: Array, like: Sequence[Array]) -> Params:
    params, start = [], 0
    for array in like:
        params.append(vector[start : start + array.size].reshape(array.shape))
        start += array.size
    return params


def squared_norm(array: Array) -> float:
    """Not finite if an entry is not. It is the quickest such test, and runs at every step."""
    entries = array.ravel()
    total: float = entries.dot(entries)
    return total


def real_array(value: object, name: str, dimensions: int) -> Array:
    """A float64 copy of what a user passed, which must be real, finite and not empty."""
    if np.ma.is_masked(value):
        raise InputError(f"{name} has masked entries")
    try:
        array = np.asarray(value)
        if array.dtype.kind == "O":
            array = np.array(array.tolist())
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"{name} is not a rectangular array of numbers: {error}") from None
    if array.dtype.kind == "c":
        raise InputError(f"{name} is complex; it must be real")
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} must be an array of numbers")
    if array.ndim != dimensions:
        kind = "a vector" if dimensions == 1 else "a matrix"
        raise InputError(f"{name} must be {kind}, but its shape is {array.shape}")
    if array.size == 0:
        raise InputError(f"{name} is empty: its shape is {array.shape}")
    with np.errstate(over="ignore"):
        array = array.astype(np.float64, order="C")
    if not np.isfinite(array).all():
        where = np.argwhere(~np.isfinite(array))[0]
        raise InputError(f"{name}{where.tolist()} is {array[tuple(where)]}; it must be finite")
    return array
