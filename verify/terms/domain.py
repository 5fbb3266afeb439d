"""Where a real term is defined."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from verify.terms.term import Term, make, steps

Sign = Literal["positive", "nonnegative", "nonzero"]
ALLOWED_SIGNS: dict[Sign, tuple[int, ...]] = {
    "positive": (1,),
    "nonnegative": (0, 1),
    "nonzero": (-1, 1),
}


@dataclass(frozen=True)
class Condition:
    """`term` must have this sign, or else `source` is undefined, for the reason `fault`."""

    term: Term
    sign: Sign
    source: Term
    fault: str


@lru_cache(maxsize=1024)
def conditions(term: Term) -> tuple[Condition, ...]:
    """What makes the term defined. Each condition is itself defined if the earlier ones hold."""
    return tuple(
        Condition(needed, sign, part, fault)
        for part in steps(term)
        for needed, sign, fault in _needs(part)
    )


def _needs(part: Term) -> list[tuple[Term, Sign, str]]:
    match part.op, part.args:
        case "inv", (u,):
            return [(u, "nonzero", "a division by zero")]
        case "sqrt", (u,):
            return [(u, "nonnegative", "the square root of a negative number")]
        case "log", (u,):
            return [(u, "positive", "the logarithm of a number that is not positive")]
        case "tan", (u,):
            return [(make("cos", u), "nonzero", "a pole of tan")]
        case "power", (u,) if part.value == 0:
            return [(u, "nonzero", "zero to the power zero")]
        case "pow", (u, v):
            return [
                (u, "nonnegative", "a fractional power of a negative number"),
                (make("max", u, v), "positive", "zero to a power that is not positive"),
            ]
    return []
