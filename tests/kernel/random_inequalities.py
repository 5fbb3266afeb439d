"""Random expressions, each as text for the prover and as an mpmath function to judge it by."""

import operator
from fractions import Fraction

import mpmath
import sympy

DIGITS = 60


class Undefined(Exception):
    pass


def _only_if(allowed, function):
    def guarded(*values):
        if not allowed(*values):
            raise Undefined
        return function(*values)

    return guarded


UNARY = {
    "sqrt({})": _only_if(lambda x: x >= 0, mpmath.sqrt),
    "log({})": _only_if(lambda x: x > 0, mpmath.log),
    "({})^(3/2)": _only_if(lambda x: x >= 0, lambda x: x * mpmath.sqrt(x)),
    "({})^-2": _only_if(lambda x: x != 0, lambda x: x**-2),
    "tan({})": _only_if(lambda x: abs(mpmath.cos(x)) > 1e-50, mpmath.tan),
    "({})^2": lambda x: x**2,
    "({})^3": lambda x: x**3,
    "(-{})": operator.neg,
    "abs({})": abs,
    "Phi({})": mpmath.ncdf,
    "phi({})": mpmath.npdf,
    **{
        name + "({})": getattr(mpmath, name)
        for name in ("exp", "sin", "cos", "atan", "sinh", "cosh", "tanh", "erf", "erfc")
    },
}
BINARY = {
    "({} + {})": operator.add,
    "({} - {})": operator.sub,
    "({} * {})": operator.mul,
    "({} / {})": _only_if(lambda x, y: y != 0, operator.truediv),
    "({})^({} + pi)": _only_if(
        lambda x, y: x > 0 or (x == 0 and y + mpmath.pi > 0), lambda x, y: x ** (y + mpmath.pi)
    ),
    "min({}, {})": min,
    "max({}, {})": max,
}
_BINARY_WEIGHTS = (4, 4, 5, 2, 1, 1, 1)


def real(value):
    value = Fraction(value)
    return mpmath.mpf(value.numerator) / value.denominator


def exact_value(text):
    """A witness's entry, read by SymPy and not by the parser under test."""
    return mpmath.mpf(sympy.sympify(text).evalf(DIGITS + 10))


def expression(draw, names, depth):
    """(text, function of a dict of values). The function raises OverflowError on huge values."""
    if depth == 0:
        if draw.random() < 0.8:
            name = draw.choice(names)
            return name, lambda point: point[name]
        value = Fraction(draw.randint(1, 30), draw.choice((1, 3, 4, 10)))
        return f"({value})", lambda point: real(value)
    if draw.random() < 0.45:
        template = draw.choice(list(UNARY))
        function, count = UNARY[template], 1
    else:
        (template,) = draw.choices(list(BINARY), _BINARY_WEIGHTS)
        function, count = BINARY[template], 2
    parts = [expression(draw, names, draw.randint(depth // 2, depth - 1)) for _ in range(count)]

    def evaluate(point):
        value = function(*(part(point) for _, part in parts))
        if abs(value) > 1e6 or 0 < abs(value) < 1e-25:
            raise OverflowError
        return value

    return template.format(*(text for text, _ in parts)), evaluate


def box(draw, names, widths=(1, 2, 5, 10, 20)):
    lows = {name: Fraction(draw.randint(-12, 16), 8) for name in names}
    return {name: (low, low + Fraction(draw.choice(widths), 8)) for name, low in lows.items()}


def points(draw, ranges, count):
    """Points of the box, many of them on its faces."""
    for _ in range(count):
        shares = (draw.choice((0, 64, draw.randint(0, 64), draw.randint(0, 64))) for _ in ranges)
        yield {
            name: real(low + (high - low) * Fraction(share, 64))
            for (name, (low, high)), share in zip(ranges.items(), shares, strict=True)
        }


def as_typed(ranges):
    return {name: (str(low), str(high)) for name, (low, high) in ranges.items()}
