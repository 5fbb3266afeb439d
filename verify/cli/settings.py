"""Typed numbers and `--set` values, as the floats that the engine computes with."""

import math
from collections.abc import Iterable
from typing import Any

from verify.cli.options import split_assignments
from verify.errors import InputError

Setting = bool | int | float | str

_SWITCHES = {"true": True, "false": False}


def parse_float(text: str, name: str) -> float:
    """The float nearest to an exact number such as `pi/32`."""
    from verify.search.exact_numbers import parse_number

    return nearest_float(parse_number(text, name), name)


def nearest_float(exact: Any, name: str) -> float:
    from verify.terms.precision import mpmath_precision

    with mpmath_precision():
        number = float(exact.evalf(30))
    if not math.isfinite(number) or (number == 0 and exact.is_zero is False):
        raise InputError(f"{name} is too large or too small for floating point")
    return number


def parse_settings(assignments: Iterable[str]) -> dict[str, Setting]:
    """The values of `--set`: true or false, a word, a whole number, or any other number."""
    return {key: _parse_setting(text, key) for key, text in split_assignments(assignments).items()}


def _parse_setting(text: str, name: str) -> Setting:
    if text.lower() in _SWITCHES:
        return _SWITCHES[text.lower()]
    if text.isidentifier() and text.isascii() and text != "pi":
        return text
    number = parse_float(text, name)
    return int(number) if text.isdecimal() else number
