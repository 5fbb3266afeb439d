"""The one evaluator. It encloses a term's values wherever the term is defined."""

from functools import lru_cache
from itertools import filterfalse

from flint import arb

from verify.deadline import check_time
from verify.terms import arithmetic
from verify.terms.arithmetic import EVERYTHING, Enclosure, Interval, is_bounded, magnitude, to_ball
from verify.terms.functions import FUNCTIONS
from verify.terms.precision import current_bits
from verify.terms.term import Term, steps

__all__ = ["EVERYTHING", "Interval", "evaluate", "is_bounded", "magnitude", "to_ball"]

_cached_steps = lru_cache(maxsize=1024)(steps)


def evaluate(term: Term, known: dict[Term, Interval]) -> Interval:
    """Call it inside a `precision` block. `known` gives the variables, and collects every part.

    A variable that is not given, an unknown operation and what is no real number are EVERYTHING.
    """
    if term not in known:
        value_of = known.__getitem__
        ready = all(map(known.__contains__, term.args))
        for part in (term,) if ready else filterfalse(known.__contains__, _cached_steps(term)):
            op = part.op if part.sort.base == "real" else ""
            if op in _OPERATIONS:
                known[part] = _OPERATIONS[op](*map(value_of, part.args))
            elif op == "number":
                known[part] = _number(part, current_bits())
            else:
                check_time()
                if op == "power":
                    known[part] = arithmetic.power(known[part.args[0]], part.value)
                elif op in FUNCTIONS:
                    known[part] = FUNCTIONS[op].enclosure(*map(value_of, part.args))
                else:
                    known[part] = EVERYTHING
    return known[term]


@lru_cache(maxsize=4096)
def _number(term: Term, bits: int) -> Interval:
    return arithmetic.from_ball(arithmetic.rational_ball(term.value))


def _pow(base: Interval, exponent: Interval) -> Interval:
    check_time()
    if base[1] <= 0 and exponent[0] > 0:
        return arithmetic.NOTHING_BUT_ZERO
    return FUNCTIONS["exp"].enclosure(arithmetic.mul(exponent, FUNCTIONS["log"].enclosure(base)))


_OPERATIONS: dict[str, Enclosure] = {
    **{op: getattr(arithmetic, op) for op in ("add", "sub", "neg", "mul", "inv")},
    "pi": lambda: arithmetic.from_ball(arb.pi()),
    "pow": _pow,
    "either": lambda a, b: (min(a[0], b[0]), max(a[1], b[1])),
    "named": lambda a, *shown: a,
}
