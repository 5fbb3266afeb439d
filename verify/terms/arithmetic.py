"""Interval arithmetic on Arb. Call it inside a `precision` block.

An interval is a pair of exact numbers, which may be infinite. A ball could not say that x² ≥ 0,
or hold [10⁻³⁵⁰, 1] apart from zero.
"""

import math
from collections.abc import Callable
from fractions import Fraction

from flint import arb, fmpq

Interval = tuple[arb, arb]
Enclosure = Callable[..., Interval]

_0, _1, _INF = arb(0), arb(1), arb.pos_inf()
EVERYTHING: Interval = (-_INF, _INF)
NOTHING_BUT_ZERO: Interval = (_0, _0)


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
    product = x * y
    return product if product.is_finite() or not (x.is_zero() or y.is_zero()) else _0


def inv(a: Interval) -> Interval:
    if a[0] >= _0 and a[1] > _0:
        low = (1 / a[1]).lower() if a[1].is_finite() else _0
        return low, (1 / a[0]).upper() if a[0] > _0 else _INF
    return neg(inv(neg(a))) if a[1] <= _0 and a[0] < _0 else EVERYTHING


def magnitude(a: Interval) -> Interval:
    if a[0] >= _0:
        return a
    return neg(a) if a[1] <= _0 else (_0, max((-a[0]).upper(), a[1]))


def rising(
    function: Callable[[arb], arb], floor: float = -math.inf, ceiling: float = math.inf
) -> Enclosure:
    """The interval form of an increasing function with values from `floor` to `ceiling`."""
    least, most = arb(floor), arb(ceiling)

    def apply(a: Interval) -> Interval:
        low, high = function(a[0]), function(a[1])
        lower = max(least, low.lower()) if low.is_finite() else least
        return lower, min(most, high.upper()) if high.is_finite() else most

    return apply


def power(a: Interval, exponent: int) -> Interval:
    low, high = a if exponent % 2 else magnitude(a)
    if exponent == 2:
        return (low * low).lower(), (high * high).upper()
    return rising(lambda x: x**exponent, -math.inf if exponent % 2 else 0)((low, high))


def wave(function: Callable[[arb], arb], crest: float) -> Enclosure:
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


def cdf_at(x: arb) -> arb:
    # Through erfc, which keeps its relative accuracy in the lower tail.
    return (-x / arb(2).sqrt()).erfc() / 2


def pdf_at(x: arb) -> arb:
    return (-x * x / 2).exp() / (2 * arb.pi()).sqrt()
