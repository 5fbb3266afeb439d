"""Where a real term is defined."""

from dataclasses import dataclass
from functools import lru_cache

from verify.terms.functions import FUNCTIONS, Sign
from verify.terms.term import Term, make, steps

ALLOWED_SIGNS = {"positive": (1,), "nonnegative": (0, 1), "nonzero": (-1, 1)}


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
    found = ((part, need) for part in steps(term) for need in needs(part))
    return tuple(Condition(needed, sign, part, fault) for part, (needed, sign, fault) in found)


def needs(part: Term) -> list[tuple[Term, Sign, str]]:
    """For one real operation: each term that must have a sign, the sign, and the fault if not."""
    match part.op if part.sort.base == "real" else "", part.args:
        case "inv", (u,):
            return [(u, "nonzero", "a division by zero")]
        case "power", (u,) if part.value == 0:
            return [(u, "nonzero", "zero to the power zero")]
        case "pow", (u, v):
            return [
                (u, "nonnegative", "a fractional power of a negative number"),
                (make("max", u, v), "positive", "zero to a power that is not positive"),
            ]
        case op, (u,) if op in FUNCTIONS and (domain := FUNCTIONS[op].domain):
            return [(domain[0](u), *domain[1:])]
    return []
