"""Checks of single settings, each with a message that names the setting."""

import math
import numbers
from collections.abc import Collection
from typing import Any

import numpy as np

from verify.errors import InputError

MEMORY_LIMIT = 4 * 2**30


def real(value: Any, name: str) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise InputError(f"{name} must be a real number, not {value!r}")
    try:
        number = float(value)
    except OverflowError:
        number = math.inf
    if not math.isfinite(number):
        raise InputError(f"{name} must be finite, not {number}")
    return number


def positive(value: Any, name: str) -> float:
    if (number := real(value, name)) <= 0:
        raise InputError(f"{name} must be positive, not {number:g}")
    return number


def not_negative(value: Any, name: str) -> float:
    if (number := real(value, name)) < 0:
        raise InputError(f"{name} must be 0 or more, not {number:g}")
    return number


def decay(value: Any, name: str) -> float:
    if not 0 <= (number := real(value, name)) < 1:
        raise InputError(f"{name} must be at least 0 and below 1, not {number:g}")
    return number


def count(value: Any, name: str, least: int = 1, most: float = math.inf) -> int:
    if not real(value, name).is_integer() or value < least:
        raise InputError(f"{name} must be a whole number, {least} or more, not {value}")
    if value > most:
        raise InputError(f"{name} must be at most {most:,}, not {value}")
    return int(value)


def switch(value: Any, name: str) -> bool:
    if not isinstance(value, int | np.bool_) or value not in (0, 1):
        raise InputError(f"{name} must be true or false, not {value!r}")
    return bool(value)


def choice(value: Any, name: str, valid: Collection[str]) -> str:
    if not isinstance(value, str) or value not in valid:
        raise InputError(f"unknown {name} {value!r}; the valid ones are {', '.join(valid)}")
    return value


def fits_in_memory(floats: int, what: str, advice: str) -> None:
    if 8 * floats > MEMORY_LIMIT:
        raise InputError(
            f"{what} would need {8 * floats / 2**30:,.1f} GiB of memory, and the limit is "
            f"{MEMORY_LIMIT // 2**30} GiB: {advice}"
        )


def dwarfs(eps: float, mean_square: float) -> bool:
    """Whether √(g² + eps) is within 2% of √eps, so that the gradients hardly matter in it."""
    return eps > 30 * mean_square > 0
