"""The evenly spaced, exact axes of a grid."""

from dataclasses import dataclass

import sympy
from flint import arb
from sympy import Expr

from verify.errors import InputError
from verify.mixture.boxes import accurately
from verify.mixture.parameters import parse_ends
from verify.search.precision import mpmath_precision
from verify.terms.precision import precision

MOST_VALUES = 100_000


@dataclass(frozen=True)
class Axis:
    low: Expr
    high: Expr
    count: int

    def value(self, index: int) -> Expr:
        return self.low + (self.high - self.low) * sympy.Rational(index, max(self.count - 1, 1))

    @mpmath_precision()
    def balls(self, bits: int = 96) -> list[arb]:
        """Every value. The error is about 2^−bits, and as small a share of a small positive end."""
        low, high = (accurately(end) if end != 0 else arb(0) for end in (self.low, self.high))
        size = max(0, int(float((abs(low) + abs(high) + 1).log_base(2))))
        steps = max(self.count - 1, 1)
        with precision(bits + size):
            low, high = (accurately(end) if end != 0 else arb(0) for end in (self.low, self.high))
            return [(low * (steps - n) + high * n) / steps for n in range(self.count)]


@mpmath_precision()
def parse_axis(text: str, name: str) -> Axis:
    """LO:HI:N, or a single value."""
    parts = text.split(":")
    if len(parts) == 1:
        return Axis(*parse_ends(text, text, name), 1)
    if len(parts) != 3:
        raise InputError(f"{name} must be LO:HI:N, such as 1:2:50, or one value, not {text!r}")
    low, high = parse_ends(parts[0], parts[1], name)
    typed = parts[2].strip()
    if not (typed.isascii() and typed.isdigit()) or not typed.strip("0"):
        raise InputError(f"the count of {name} must be a positive whole number, not {typed!r}")
    if len(typed) > 20 or int(typed) > MOST_VALUES:
        raise InputError(f"{name} has more values than the limit of {MOST_VALUES:,} for an axis")
    if int(typed) == 1 and low != high:
        raise InputError(f"{name} includes both ends, so it needs 2 values or more")
    return Axis(low, high, int(typed))
