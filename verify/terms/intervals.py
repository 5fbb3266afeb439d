"""Interval arithmetic on Arb, at the current precision.

An interval is a pair of exact numbers, which may be infinite. A ball could not say that x² ≥ 0,
or hold [10⁻³⁵⁰, 1] apart from zero. Each result encloses the term's values wherever the term is
defined; whether it is defined is a separate question (`terms.conditions`).
"""

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache

from flint import arb, ctx, fmpq

from verify.terms.deadline import check_time
from verify.terms.term import Term, steps

Interval = tuple[arb, arb]

_0, _1, _INF = arb(0), arb(1), arb.pos_inf()
EVERYTHING: Interval = (-_INF, _INF)
NOTHING_BUT_ZERO: Interval = (_0, _0)


def evaluate(term: Term, known: dict[Term, Interval]) -> Interval:
    """Enclose the term. `known` gives the variables, and collects every part on the way."""
    if term not in known:
        ready = all(arg in known for arg in term.args)
        for part in (term,) if ready else _cached_steps(term):
            if part in known:
                continue
            check_time()
            if part.op == "number":
                known[part] = _number(part, ctx.prec)
            elif part.op == "power":
                known[part] = power(known[part.args[0]], part.value)
            else:
                known[part] = _OPERATIONS[part.op](*[known[arg] for arg in part.args])
    return known[term]


_cached_steps = lru_cache(maxsize=1024)(steps)


@lru_cache(maxsize=4096)
def _number(term: Term, bits: int) -> Interval:
    return from_ball(rational_ball(term.value))


def rational_ball(value: Fraction) -> arb:
    return arb(fmpq(value.numerator, value.denominator))


def from_ball(ball: arb) -> Interval:
    return (ball.lower(), ball.upper()) if ball.is_finite() else EVERYTHING


def to_ball(a: Interval) -> arb:
    return a[0].union(a[1]) if is_bounded(a) else arb.nan()


def is_bounded(a: Interval) -> bool:
    return bool(a[0].is_finite() and a[1].is_finite())


def add(a: Interval, b: Interval) -> Interval:
    return (a[0] + b[0]).lower(), (a[1] + b[1]).upper()


def sub(a: Interval, b: Interval) -> Interval:
    return (a[0] - b[1]).lower(), (a[1] - b[0]).upper()


def neg(a: Interval) -> Interval:
    return (-a[1]).lower(), (-a[0]).upper()


def mul(a: Interval, b: Interval) -> Interval:
    (a0, a1), (b0, b1) = a, b
    if a0 >= _0:
        low, high = _times(a0 if b0 >= _0 else a1, b0), _times(a1 if b1 >= _0 else a0, b1)
    elif a1 <= _0:
        low, high = _times(a0 if b1 >= _0 else a1, b1), _times(a1 if b0 >= _0 else a0, b0)
    elif b0 >= _0 or b1 <= _0:
        return mul(b, a)
    else:
        # Python's min and max are right here, because these numbers are exact.
        return min((a0 * b1).lower(), (a1 * b0).lower()), max((a0 * b0).upper(), (a1 * b1).upper())
    return low.lower(), high.upper()


def _times(x: arb, y: arb) -> arb:
    # An infinite end stands for large finite values, and zero times those is zero.
    return _0 if x.is_zero() or y.is_zero() else x * y


def _inv(a: Interval) -> Interval:
    if a[0] >= _0 and a[1] > _0:
        low = (1 / a[1]).lower() if a[1].is_finite() else _0
        return low, (1 / a[0]).upper() if a[0] > _0 else _INF
    return neg(_inv(neg(a))) if a[1] <= _0 and a[0] < _0 else EVERYTHING


def magnitude(a: Interval) -> Interval:
    if a[0] >= _0:
        return a
    return neg(a) if a[1] <= _0 else (_0, max((-a[0]).upper(), a[1]))


def _rising(
    function: Callable[[arb], arb], floor: arb = -_INF, ceiling: arb = _INF
) -> Callable[[Interval], Interval]:
    """The interval form of an increasing function with values from `floor` to `ceiling`."""

    def apply(a: Interval) -> Interval:
        low, high = function(a[0]), function(a[1])
        return (
            max(floor, low.lower()) if low.is_finite() else floor,
            min(ceiling, high.upper()) if high.is_finite() else ceiling,
        )

    return apply


def power(a: Interval, exponent: int) -> Interval:
    low, high = a if exponent % 2 else magnitude(a)
    if exponent == 2:
        return (low * low).lower(), (high * high).upper()
    return _rising(lambda x: x**exponent, -_INF if exponent % 2 else _0)((low, high))


def _pow(base: Interval, exponent: Interval) -> Interval:
    if base[1] <= _0 and exponent[0] > _0:
        return NOTHING_BUT_ZERO
    return _exp(mul(exponent, _log(base)))


def _wave(function: Callable[[arb], arb], crest: float) -> Callable[[Interval], Interval]:
    """Sine or cosine: 1 at (crest + 2k)·π, −1 at (crest + 2k + 1)·π, and monotone between."""

    def apply(a: Interval) -> Interval:
        if not a[1] - a[0] < 7 or not is_bounded(a):
            return -_1, _1
        first, last = from_ball(function(a[0])), from_ball(function(a[1]))
        turns = (to_ball(a) / arb.pi() - crest) / 2
        low = -_1 if (turns - 0.5).contains_integer() else max(-_1, min(first[0], last[0]))
        high = _1 if turns.contains_integer() else min(_1, max(first[1], last[1]))
        return low, high

    return apply


def _tan(a: Interval) -> Interval:
    return _rising(arb.tan)(a) if magnitude(_cos(a))[0] > _0 else EVERYTHING


def cdf_at(x: arb) -> arb:
    # Through erfc, which keeps its relative accuracy in the lower tail.
    return (-x / arb(2).sqrt()).erfc() / 2


def pdf_at(x: arb) -> arb:
    return (-x * x / 2).exp() / (2 * arb.pi()).sqrt()


_exp = _rising(arb.exp, _0)
_log = _rising(arb.log)
_cos = _wave(arb.cos, 0.0)

_OPERATIONS: dict[str, Callable[..., Interval]] = {
    "pi": lambda: from_ball(arb.pi()),
    "add": add,
    "sub": sub,
    "neg": neg,
    "mul": mul,
    "inv": _inv,
    "pow": _pow,
    "abs": magnitude,
    "min": lambda a, b: (min(a[0], b[0]), min(a[1], b[1])),
    "max": lambda a, b: (max(a[0], b[0]), max(a[1], b[1])),
    "either": lambda a, b: (min(a[0], b[0]), max(a[1], b[1])),
    "sqrt": _rising(arb.sqrt, _0),
    "exp": _exp,
    "log": _log,
    "sin": _wave(arb.sin, 0.5),
    "cos": _cos,
    "tan": _tan,
    "atan": _rising(arb.atan, arb(-2), arb(2)),
    "sinh": _rising(arb.sinh),
    "cosh": lambda a: _rising(arb.cosh, _1)(magnitude(a)),
    "tanh": _rising(arb.tanh, -_1, _1),
    "erf": _rising(arb.erf, -_1, _1),
    "erfc": lambda a: _rising(lambda x: (-x).erfc(), _0, arb(2))(neg(a)),
    "Phi": _rising(cdf_at, _0, _1),
    "phi": lambda a: _rising(pdf_at, _0, _1)(neg(magnitude(a))),
}
