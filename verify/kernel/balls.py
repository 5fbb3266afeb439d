"""Rigorous enclosures of SymPy expressions as Arb balls, their signs, and their digits."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import reduce
from typing import Any

import sympy
from flint import arb, ctx, fmpq

from verify.terms.deadline import TooHard, call_limit, check_time
from verify.terms.intervals import cdf_at, from_ball, magnitude, pdf_at, power, to_ball
from verify.terms.normal import Phi, phi

SIGN_PRECISIONS = (64, 256, 1024, 4096, 16384)
ALGEBRA_CALLS = 1_000_000

_NARROW = arb(2) ** -20
_LARGEST_EXPANDED_POWER = 200


@contextmanager
def precision(bits: int) -> Iterator[None]:
    """Work with this many bits inside the block."""
    with ctx.workprec(bits):
        yield


def normal_cdf(x: arb) -> arb:
    """Φ(x), with full relative accuracy far into the lower tail."""
    return _monotone(cdf_at, x)


def normal_pdf(x: arb) -> arb:
    """φ(x), the standard normal density."""
    if not x.is_finite():
        return arb.nan()
    if x.rad() < _NARROW:
        return pdf_at(x)
    return pdf_at(x.abs_lower()).union(pdf_at(x.abs_upper()))


def enclose(expr: sympy.Expr, values: Mapping[sympy.Symbol, Any] | None = None) -> arb:
    """A ball around the expression's value, which is not finite unless it is certainly defined.

    `values` gives each symbol a ball or an exact number. A Float stands for its binary value.
    """
    known = {
        symbol: value if isinstance(value, arb) else enclose(sympy.sympify(value, strict=True))
        for symbol, value in (values or {}).items()
    }
    return _enclose(sympy.sympify(expr, strict=True), known)


def sign_of(expr: sympy.Expr) -> int | None:
    """The sign of a constant: −1, 1, 0 if algebra shows that, or None if it stays unknown."""
    for bits in SIGN_PRECISIONS:
        with precision(bits):
            ball = enclose(expr)
        if ball > 0 or ball < 0 or ball.is_zero():
            return int(ball > 0) - int(ball < 0)
    try:
        with call_limit(ALGEBRA_CALLS):
            return 0 if ball.is_finite() and is_identically_zero(expr) else None
    except TooHard:
        return None


def certified_decimal(ball: arb, digits: int) -> str | None:
    """The value to `digits` significant digits, off by at most one unit in the last.

    None if the ball is too wide for that. An exact zero is "0".
    """
    if ball.is_zero():
        return "0"
    if not ball.is_finite() or ball.contains(0):
        return None
    middle, radius, exponent = ball.mid_rad_10exp(digits + 5)
    surplus = len(str(abs(middle))) - digits
    if surplus <= 0:
        return None
    unit = 10**surplus
    rounded = (abs(middle) + unit // 2) // unit
    if abs(rounded * unit - abs(middle)) + radius > unit:
        return None
    # Rounding 99…9 up gives one digit more, which is a zero.
    figures = str(rounded)
    leading = int(exponent) + surplus + len(figures) - 1
    return ("-" if middle < 0 else "") + _place_point(figures[:digits], leading)


def _place_point(figures: str, leading: int) -> str:
    """The number whose first figure stands for 10^leading."""
    if -6 <= leading < 0:
        return f"0.{'0' * (-leading - 1)}{figures}"
    if 0 <= leading < len(figures):
        return f"{figures[: leading + 1]}.{figures[leading + 1 :]}".rstrip(".")
    return f"{figures[0]}.{figures[1:]}".rstrip(".") + f"e{leading:+d}"


def is_identically_zero(expr: sympy.Expr, squarings: int = 3) -> bool:
    """Whether rewriting by identities leaves 0. Call it inside a `call_limit`."""
    if expr == 0:
        return True
    _check_expandable(expr)
    plain = expr.rewrite([Phi, phi, sympy.erfc], sympy.erf)
    if _numerator(plain) == 0 or _numerator(sympy.expand_log(plain, factor=True)) == 0:
        return True
    waves = [sympy.sin, sympy.cos, sympy.tan, sympy.cot, sympy.sinh, sympy.cosh, sympy.tanh]
    if plain.has(*waves) and _numerator(plain.rewrite(waves, sympy.exp)) == 0:
        return True
    if plain.free_symbols or not squarings:
        return False
    # Nested roots: two positive sums are equal if their squares are.
    with precision(SIGN_PRECISIONS[1]):
        parts = [(part, enclose(part)) for part in sympy.Add.make_args(_numerator(plain))]
    above = [part for part, ball in parts if ball > 0]
    below = [part for part, ball in parts if ball < 0]
    if not above or not below or len(above) + len(below) < len(parts):
        return False
    return is_identically_zero(sympy.Add(*above) ** 2 - sympy.Add(*below) ** 2, squarings - 1)


def _check_expandable(expr: sympy.Expr) -> None:
    """SymPy would multiply out huge powers in single steps, which no limit can interrupt."""
    exponents = [part.exp for part in expr.atoms(sympy.Pow)]
    exponents += [part.exp for part in expr.atoms(sympy.exp) if part.has(sympy.log)]
    for exponent in exponents:
        for rational in exponent.atoms(sympy.Rational):
            if max(abs(rational.p), rational.q) > _LARGEST_EXPANDED_POWER:
                raise TooHard


def _numerator(expr: sympy.Expr) -> sympy.Expr:
    return sympy.expand(sympy.expand(expr).as_numer_denom()[0])


def _enclose(expr: sympy.Expr, known: dict[sympy.Expr, arb]) -> arb:
    if expr not in known:
        check_time()
        known[expr] = _enclose_new(expr, known)
    return known[expr]


def _enclose_new(expr: sympy.Expr, known: dict[sympy.Expr, arb]) -> arb:
    if expr.is_Rational:
        return arb(fmpq(expr.p, expr.q))
    if expr.is_Float:
        return _enclose(sympy.Rational(expr), known)
    if expr.is_Symbol:
        raise ValueError(f"no value for {expr}")
    if expr in _CONSTANTS:
        return _CONSTANTS[expr]()
    if not expr.is_Pow and expr.func not in _FUNCTIONS:
        raise ValueError(f"no enclosure for {expr.func.__name__}")
    balls = [_enclose(arg, known) for arg in expr.args]
    # Arb would make sin(NaN) the ball [-1, 1].
    if not all(ball.is_finite() for ball in balls):
        return arb.nan()
    return _power(balls[0], balls[1], expr.exp) if expr.is_Pow else _FUNCTIONS[expr.func](*balls)


def _power(base: arb, ball: arb, exponent: sympy.Expr) -> arb:
    if exponent.is_Integer:
        if not base.contains(0):
            return base ** int(exponent)
        return to_ball(power(from_ball(base), int(exponent))) if exponent > 0 else arb.nan()
    if base > 0:
        return base.sqrt() if exponent is sympy.S.Half else base**ball
    if base >= 0 and ball > 0:
        return base if base.is_zero() else (base.upper() ** ball).union(0)
    return arb.nan()


def _monotone(function: Callable[[arb], arb], x: arb) -> arb:
    """Arb's own bounds are loose on a wide ball, so take the function at both ends."""
    if not x.is_finite():
        return arb.nan()
    return function(x) if x.rad() < _NARROW else function(x.lower()).union(function(x.upper()))


_CONSTANTS: dict[sympy.Expr, Callable[[], arb]] = {
    sympy.pi: arb.pi,
    sympy.E: arb.const_e,
    **dict.fromkeys((sympy.I, sympy.nan, sympy.zoo, sympy.oo, -sympy.oo), arb.nan),
}

_FUNCTIONS: dict[Any, Callable[..., arb]] = {
    sympy.Add: lambda *balls: reduce(lambda a, b: a + b, balls),
    sympy.Mul: lambda *balls: reduce(lambda a, b: a * b, balls),
    sympy.Min: lambda *balls: reduce(arb.min, balls),
    sympy.Max: lambda *balls: reduce(arb.max, balls),
    sympy.Abs: lambda x: to_ball(magnitude(from_ball(x))) if x.contains(0) else abs(x),
    sympy.sign: arb.sgn,
    sympy.atan2: lambda y, x: arb.nan() if x.contains(0) and y.contains(0) else arb.atan2(y, x),
    sympy.acot: lambda x: (1 / x).atan(),
    sympy.erf: lambda x: _monotone(arb.erf, x),
    sympy.erfc: lambda x: _monotone(arb.erfc, x),
    Phi: normal_cdf,
    phi: normal_pdf,
    **{
        getattr(sympy, name): getattr(arb, name)
        for name in (
            "exp", "log", "sin", "cos", "tan", "cot", "sec", "csc", "asin", "acos", "atan",
            "sinh", "cosh", "tanh", "coth", "asinh", "acosh", "atanh",
        )
    },
}  # fmt: skip
