"""Raising the precision until an answer is certain, and enclosing roots."""

from collections.abc import Callable
from typing import TypeVar

import mpmath
from flint import arb

from verify.errors import InputError
from verify.mixture.decimals import certified_decimal
from verify.results import Verdict
from verify.search.precision import mpmath_precision
from verify.terms.precision import current_bits, precision

DEFAULT_DIGITS = 30
MOST_DIGITS = 1000
MOST_BITS = 16384

# Stands in for a number whose digits the highest precision does not settle.
UNDECIDED = "undecided"

_WIDENINGS = 16
_BISECTIONS = 40

Answer = TypeVar("Answer")


def check_digits(digits: int) -> None:
    if isinstance(digits, bool) or not isinstance(digits, int) or not 1 <= digits <= MOST_DIGITS:
        raise InputError(f"digits must be a whole number from 1 to {MOST_DIGITS}, not {digits!r}")


def refine(attempt: Callable[[], Answer | None], digits: int = DEFAULT_DIGITS) -> Answer | None:
    """The first answer that `attempt` gives as the precision rises, or None at the cap."""
    bits = 64 + 5 * digits
    while True:
        with precision(bits):
            answer = attempt()
        if answer is not None or bits >= MOST_BITS:
            return answer
        bits = min(3 * bits, MOST_BITS)


def certain_sign(value: Callable[[], arb]) -> int | None:
    """The sign of a number that is not exactly zero."""

    def attempt() -> int | None:
        ball = value()
        return 1 if ball > 0 else -1 if ball < 0 else None

    return refine(attempt)


def certain_digits(value: Callable[[], arb], digits: int) -> str:
    return refine(lambda: certified_decimal(value(), digits), digits) or UNDECIDED


def without_trailing_zeros(decimal: str) -> str:
    mantissa, mark, exponent = decimal.partition("e")
    if "." in mantissa:
        mantissa = mantissa.rstrip("0").rstrip(".")
    return mantissa + mark + exponent


def verdict_on_sign(sign: int | None) -> Verdict:
    return "undecided" if sign is None else "holds" if sign > 0 else "fails"


def enclose_root(function: Callable[[arb], arb]) -> arb:
    """The positive number below which the function is negative and above which it is positive.

    The caller knows that there is one. The ball is NaN if the precision cannot place it.
    """
    low, high = _certain_end(function, -1), _certain_end(function, 1)
    if low is None or high is None:
        return arb.nan()
    for _ in range(_BISECTIONS):
        middle = (low * high).sqrt().mid()
        value = function(middle)
        if value < 0:
            low = middle
        elif value > 0:
            high = middle
        else:
            return _narrowed(function, middle, low.union(high))
    return _narrowed(function, _polished(function, low, high), low.union(high))


def _certain_end(function: Callable[[arb], arb], side: int) -> arb | None:
    end = arb(2) ** side
    for _ in range(_WIDENINGS):
        if side * function(end) > 0:
            return end
        end *= end
    return None


def _polished(function: Callable[[arb], arb], low: arb, high: arb) -> arb:
    """The root by mpmath's secant method, in units of `low` as its tolerance is absolute."""

    def scaled(ratio: mpmath.mpf) -> mpmath.mpf:
        value = function((low * arb(ratio)).mid())
        return mpmath.mpf(value.mid() if value > 0 or value < 0 else 0)

    with mpmath_precision(current_bits()):
        start = (mpmath.mpf(1), mpmath.mpf((high / low).mid()))
        tolerance = mpmath.ldexp(1, -current_bits() * 3 // 4)
        ratio = mpmath.findroot(scaled, start, tol=tolerance, verify=False)
    return (low * arb(ratio)).mid()


def _narrowed(function: Callable[[arb], arb], guess: arb, known: arb) -> arb:
    """A ball around the guess across which the function certainly changes sign, else `known`."""
    for bits in (current_bits() * 3 // 4, current_bits() // 2, current_bits() // 4):
        step = guess * arb(2) ** -bits
        low, high = (guess - step).mid(), (guess + step).mid()
        if low > 0 and function(low) < 0 and function(high) > 0:
            return low.union(high)
    return known
