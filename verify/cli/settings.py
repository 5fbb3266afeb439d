"""Typed numbers and `--set` values, as the floats that the engine computes with."""

import math
import re
from collections.abc import Iterable
from typing import Any

from verify.cli.options import split_assignments
from verify.errors import InputError

_WORDS = {"true": True, "false": False, "none": None, "null": None, "inf": math.inf}
_NAME = re.compile(r"(?!pi-)[A-Za-z_][\w-]*|.+:[A-Za-z_][\w.]*", re.ASCII)
_WHOLE_NUMBER = re.compile(r"[-+]?\d{1,30}", re.ASCII)
_PLAIN_NUMBER = re.compile(r"[-+]?\d{1,20}(\.\d{1,20})?(e[-+]?\d\d?)?", re.ASCII)


def parse_float(text: str, name: str) -> float:
    """The float nearest to an exact number such as `pi/32`."""
    from verify.search.exact_numbers import parse_number

    return nearest_float(parse_number(text, name), name)


def nearest_float(exact: Any, name: str) -> float:
    from verify.search.precision import mpmath_precision

    with mpmath_precision():
        number = float(exact.evalf(30))
    if not math.isfinite(number) or (number == 0 and exact.is_zero is False):
        raise InputError(f"{name} is too large or too small for floating point")
    return number


def parse_settings(assignments: Iterable[str]) -> dict[str, Any]:
    """The values of `--set`: numbers, words, true, false, none, and tuples such as 0.9,0.99."""
    settings: dict[str, Any] = {}
    for key, text in split_assignments(assignments).items():
        if "," not in text or text.startswith(("min(", "max(")):
            settings[key] = _parse_setting(text, key)
            continue
        inside = text[1:-1] if text[0] + text[-1] in ("()", "[]") else text
        items = inside.strip().removesuffix(",").split(",")
        settings[key] = tuple(_parse_setting(item.strip(), key) for item in items)
    return settings


def _parse_setting(text: str, name: str) -> Any:
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"":
        return text[1:-1]
    if _NAME.fullmatch(text) and text.lower() not in ("pi", "nan"):
        return text
    if _WHOLE_NUMBER.fullmatch(text):
        return int(text)
    # The exact parser gives the same float, but has to import SymPy.
    if _PLAIN_NUMBER.fullmatch(text):
        return float(text)
    return parse_float(text, name)
