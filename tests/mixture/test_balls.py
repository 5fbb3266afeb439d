from decimal import Decimal
from fractions import Fraction

import mpmath
import pytest
import sympy
from flint import arb, fmpq
from hypothesis import given
from hypothesis import strategies as st
from sympy import Rational, cos, cot, log, pi, sin, sqrt

from verify.mixture.balls import ball_of, exact_sign, normal_cdf, normal_pdf
from verify.mixture.decimals import certified_decimal
from verify.search.normal import Phi, phi
from verify.terms.precision import precision

FUNCTIONS = "exp log sin cos tan cot sec csc asin acos atan sinh cosh tanh coth erf erfc"
x = Rational(3, 10)


@pytest.mark.parametrize(
    "expr",
    [
        *(getattr(sympy, name)(x) for name in FUNCTIONS.split()),
        Phi(-100 * x) / phi(100 * x),
        x**x + sqrt(x) - x**-3 * sympy.E,
    ],
    ids=str,
)
def test_enclosures_hold_the_value_from_mpmath(expr):
    with precision(128):
        ball = ball_of(expr)
    with precision(400):
        assert ball.contains(arb(str(expr.evalf(80))).mid())
    assert ball.rel_accuracy_bits() > 100


def test_normal_functions_are_tight_on_wide_balls_and_in_tails():
    assert 0.158 < normal_cdf(arb(0, 1)) < 0.842
    assert 0.241 < normal_pdf(arb(0, 1)) < 0.399
    assert normal_pdf(arb(0, 1)).contains(normal_pdf(arb(0)))
    assert certified_decimal(normal_cdf(arb(-40)), 8) == mpmath.nstr(mpmath.ncdf(-40), 8)


@pytest.mark.parametrize(
    ("expr", "expected"),
    [
        (sqrt(3 + 2 * sqrt(2)) - 1 - sqrt(2), 0),
        (sin(1) ** 2 + cos(1) ** 2 - 1, 0),
        (log(6) - log(2) - log(3), 0),
        (cot(pi / 8) - 1 - sqrt(2), 0),
        (Phi(1) + Phi(-1) - 1, 0),
        (Phi(40) - 1, -1),
        (sqrt(3 + 2 * sqrt(2)) - 1 - sqrt(2) + Rational(1, 10**900), 1),
        (Phi(1000) - 1, None),
    ],
    ids=lambda value: str(value)[:30],
)
def test_signs(expr, expected):
    assert exact_sign(expr) == expected


@given(st.fractions().filter(bool), st.integers(-400, 400), st.integers(1, 40))
def test_certified_decimals_are_off_by_at_most_one_unit(fraction, exponent, digits):
    value = fraction * Fraction(10) ** exponent
    with precision(200):
        printed = Decimal(certified_decimal(arb(fmpq(*value.as_integer_ratio())), digits))
    assert len(printed.as_tuple().digits) == digits
    assert abs(Fraction(printed) - value) <= Fraction(10) ** printed.as_tuple().exponent


def test_certified_decimals_at_the_edges():
    assert certified_decimal(arb(0), 5) == "0"
    assert certified_decimal(arb("0.9999999"), 3) == "1.00"
    assert certified_decimal(arb(10) ** -(10**12), 2) == "1.0e-1000000000000"
    for unknown in (arb(1, 0.001), arb(0, 1e-90), arb.nan()):
        assert certified_decimal(unknown, 5) is None
