"""Where to cut a range. Simple numbers come first: a claim is often tight at one of them."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache

from flint import arb

from verify.kernel.boxes.goals import enclosure
from verify.terms.arithmetic import rational_ball
from verify.terms.precision import current_bits
from verify.terms.term import LARGEST, PI, Term, height, make, number

_NEGLIGIBLE = arb(2) ** -20_000
_NARROW = Fraction(1, 2**18)
_SURPRISE = 256

# Families of irrational points: how to find the fraction in one, and how to build it.
_FAMILIES: tuple[tuple[Callable[[arb], arb], Callable[[Term], Term]], ...] = (
    (lambda x: x / arb.pi(), lambda q: PI if q.value == 1 else q * PI),
    (lambda x: x * x, lambda q: make("sqrt", q)),
    (arb.log, lambda q: make("exp", q)),
    (arb.exp, lambda q: make("log", q)),
)


def as_fraction(exact: arb) -> Fraction:
    """The same number, or 0 if it is too large or too small for a fraction."""
    if not _NEGLIGIBLE < abs(exact) < 1 / _NEGLIGIBLE:
        return Fraction(0)
    mantissa, exponent = exact.man_exp()
    return int(mantissa) * Fraction(2) ** int(exponent)


def simplest_between(low: Fraction, high: Fraction) -> Fraction:
    """The fraction with the least denominator in [low, high], by continued fractions."""
    if low <= 0 <= high:
        return Fraction(0)
    if high < 0:
        return -simplest_between(-high, -low)
    a, b, c, d = low.numerator, low.denominator, high.numerator, high.denominator
    p, q, p_before, q_before = 1, 0, 0, 1
    while True:
        whole = -(-a // b)
        if whole * d <= c:
            return Fraction(whole * p + p_before, whole * q + q_before)
        whole -= 1
        p, q, p_before, q_before = whole * p + p_before, whole * q + q_before, p, q
        a, b, c, d = d, c - whole * d, b, a - whole * b


def cut_between(low: Term, high: Term) -> Term | None:
    """A point strictly inside the range, or None if the precision or the limits allow none."""
    return _cut(low, high, current_bits())


@lru_cache(maxsize=8192)
def _cut(low: Term, high: Term, bits: int) -> Term | None:
    first, last = enclosure(low)[1], enclosure(high)[0]
    if not (last - first) * 2 ** (bits - 24) > abs(first) + abs(last):
        return None
    a, b = as_fraction(first), as_fraction(last)
    if a < 0 < b:
        return number(0)
    if a >= b:
        return None
    cut = _cut_positive(a, b) if a >= 0 else _cut_positive(-b, -a)
    if cut is None:
        return None
    return cut if a >= 0 else -cut


def _cut_positive(a: Fraction, b: Fraction) -> Term | None:
    width = b - a
    if a > 0 and b > 256 * a:
        cut = Fraction(2) ** ((_log2(a) + _log2(b)) // 2)
    elif a == 0 and b > 2**16:
        cut = Fraction(1)
    elif a == 0 and b < Fraction(1, 2**16):
        cut = max(Fraction(2) ** (2 * _log2(b)), Fraction(1, LARGEST))
    elif special := _special_point(a + width / 1024, b - width / 1024):
        return special
    else:
        unit = Fraction(2) ** (_log2(width) - 3)
        cut = (
            _roundest(math.ceil((a + width / 3) / unit), math.floor((b - width / 3) / unit)) * unit
        )
    return number(cut) if height(cut) <= LARGEST and a < cut < b else None


def _special_point(a: Fraction, b: Fraction) -> Term | None:
    """A number far simpler than a range this narrow would hold by chance."""
    if fraction := _surprising(a, b):
        return number(fraction)
    if b - a < b * _NARROW and _NARROW < b < 1000:
        for inverse, build in _FAMILIES:
            ends = (as_fraction(inverse(rational_ball(end)).mid()) for end in (a, b))
            if (fraction := _surprising(*ends)) and height(fraction) < 10_000:
                return build(number(fraction))
    return None


def _surprising(a: Fraction, b: Fraction) -> Fraction | None:
    if not 0 < (b - a) * _SURPRISE < 1:
        return None
    fraction = simplest_between(a, b)
    return fraction if fraction.denominator**2 * (b - a) * _SURPRISE < 1 else None


def _roundest(first: int, last: int) -> int:
    """The whole number from first to last with the most factors of two."""
    return max(range(first, last + 1), key=lambda n: n & -n)


def _log2(value: Fraction) -> int:
    """Within one of the binary logarithm."""
    return value.numerator.bit_length() - value.denominator.bit_length()
