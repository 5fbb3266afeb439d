import contextlib
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import E, Rational, exp, log, pi, sqrt

from verify import InputError
from verify.kernel.constants import read_constant
from verify.mixture.balls import ball_of
from verify.search.exact_numbers import parse_number
from verify.search.normal import Phi, phi
from verify.search.printing import show
from verify.terms.precision import precision

SPELLINGS = [
    *((text, pi / 32) for text in ("pi/32", "π/32", "5.625deg", "5.625°", "5.625 deg", "5.625º")),
    *((text, 2 + 2 * sqrt(2)) for text in ("2(1+sqrt(2))", "2(1+√2)", "2·[1 + √(2)]", "2+2√2")),
    *((text, Rational(1, 10**8)) for text in ("1e-8", "1E−8", "10^-8", "10**{-8}", "1×10⁻⁸")),
    *((text, Rational(-1, 2)) for text in ("−0.5", "–.5", "-½", "\u00a0-1 ÷ 2\u200b", "-０.５")),
    *((value, Rational(23, 20)) for value in ("1.15", 1.15, np.float32(1.15), Decimal("1.150"))),
    (Fraction(23, 20), Rational(23, 20)),
    (np.int64(3), 3),
    (E * pi / 4, E * pi / 4),
    ("-pi/4", -pi / 4),
    ("2π".encode().decode("ascii", "surrogateescape"), 2 * pi),
    ("2pi", 2 * pi),
    ("(1+1)(2+1)", 6),
    ("-2^2", -4),
    ("2^3^2", 512),
    ("8/4/2", 1),
    ("1-2-3", -4),
    ("3²", 9),
    ("√2/2", sqrt(2) / 2),
    ("45°/2", pi / 8),
    ("|1 - |1 - pi||", pi - 2),
    ("max(1, pi, 3) - min(2, exp(1))", pi - 2),
    ("ln(2)/(3 - 1/(2pi))", log(2) / (3 - 1 / (2 * pi))),
    ("Φ(-40) + φ(1)", Phi(-40) + phi(1)),
    ("exp(-1)^-2", exp(2)),
    ("sqrt(sin(pi))", 0),
    ("1e-300", Rational(1, 10**300)),
    ("0." + "3" * 100, Rational(10**100 // 3, 10**100)),
]


@pytest.mark.parametrize(("value", "expected"), SPELLINGS)
def test_numbers_are_exact(value, expected):
    assert parse_number(value, "omega") == expected


@pytest.mark.parametrize(("text", "expected"), [s for s in SPELLINGS if isinstance(s[0], str)])
def test_printed_terms_read_back(text, expected):
    assert parse_number(show(read_constant(text, "x")), "x") == expected


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        *((value, "not a finite") for value in ("nan", "-inf", float("nan"), Decimal("Infinity"))),
        *((value, "real number") for value in (1j, None, True, [1], b"1")),
        *((text, "division by zero") for text in ("1/0", "0^-1", "0/(sin(1)^2 + cos(1)^2 - 1)")),
        *((text, "ambiguous") for text in ("1/2pi", "pi/2(3)", "√2pi", "2^3pi", "90/2°", "√2^2")),
        *((text, "limit") for text in ("9^9^9^9", "9^9^9", "exp(exp(exp(99)))", "1e999999999")),
        *((text, "limit") for text in ("(" * 10_000, "√" * 99 + "2", "2^" * 99 + "1", "1" * 5000)),
        *((text, "limit") for text in ("1" * 10_001, "exp(-1e900)", "exp(1e900)", "1e-1001")),
        *((text, "too large") for text in ("1.0001^999999", "12^0.623456789", "1+0.5^99999")),
        ("sqrt(1e999 + 7)", "too large"),
        pytest.param(10**5000, "limit", id="10^5000"),
        ("sqrt(-1)", "square root of a negative"),
        ("sqrt(-1)^2", "square root of a negative"),
        ("0*log(0)", "logarithm"),
        ("tan(pi/2)", "pole"),
        ("0^0", "zero to the power zero"),
        ("(-8)^(1/3)", "fractional power"),
        ("2i", "complex"),
        ("e", r"exp\(1\)"),
        ("S", "not the name 'S'"),
        ("1,5", "with a point"),
        ("1 000", "expected an operator"),
        ("2₁", "subscript"),
        ("sin 1", "needs brackets"),
        ("sin(1, 2)", "one value"),
        ("(1 + 2", "never closed"),
        (" ", "empty"),
        ("print(1)", "unknown function"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_numbers_are_refused_by_name(value, cause):
    with pytest.raises(InputError, match=f"^omega: .*{cause}"):
        parse_number(value, "omega")


def test_a_mistake_is_shown_with_its_position():
    with pytest.raises(InputError) as refusal:
        parse_number("2 + log(1-1)", "omega")
    message, text, mark = str(refusal.value).split("\n")
    assert message.endswith("(position 5)")
    assert text[mark.index("^") :] == "log(1-1)"


FRAGMENTS = [
    *"0123456789.()+-*/^,|√°²⁻π e½", "**", "1e", "99", "pi", "deg", "sqrt(", "exp(", "log(",
    "tan(", "Phi(", "max(", "))",
]  # fmt: skip
WELL_FORMED = st.recursive(
    st.sampled_from(["0", "1", "2", "-3", "0.1", "99", "1e30", "1e-300", "pi", "1/3"]),
    lambda inner: (
        st.builds("({}){}({})".format, inner, st.sampled_from("+-*/^"), inner)
        | st.builds(
            "{}({})".format,
            st.sampled_from(
                ["sqrt", "exp", "log", "tan", "cos", "atan", "cosh", "erfc", "Phi", "abs"]
            ),
            inner,
        )
    ),
    max_leaves=5,
)


@settings(max_examples=300)
@given(st.text() | st.lists(st.sampled_from(FRAGMENTS), max_size=12).map("".join) | WELL_FORMED)
def test_any_text_gives_a_finite_number_or_a_refusal(text):
    with contextlib.suppress(InputError), precision(8192):
        assert ball_of(parse_number(text, "x")).is_finite()
