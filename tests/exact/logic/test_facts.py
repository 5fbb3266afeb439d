"""The textbook facts, evaluated by mpmath, which the ledger's own tests of them do not use."""

import mpmath
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from verify.exact.logic.facts import ALL_FACTS, Fact, refutation, x, y
from verify.terms.normal import Phi, phi

FUNCTIONS = {"Phi": mpmath.ncdf, "phi": mpmath.npdf}
numbers = st.integers(-1200, 1200).map(lambda n: mpmath.mpf(n) / 128)


def evaluator(formula):
    """The formula as a function of x and y, in which equal means equal to 50 digits."""
    close = formula.replace(
        sympy.Eq, lambda left, right: abs(left - right) < sympy.Rational(1, 10**50)
    )
    return sympy.lambdify((x, y), close.to_nnf(simplify=False), [FUNCTIONS, "mpmath"])


@pytest.mark.parametrize("name", ALL_FACTS)
def test_fact(name):
    holds = evaluator(ALL_FACTS[name].formula)

    @settings(max_examples=60)
    @given(numbers, numbers)
    def check(first, second):
        with mpmath.workdps(80):
            assert holds(first, second)

    check()
    assert refutation(ALL_FACTS[name]) is None


@pytest.mark.parametrize(
    "formula",
    [sympy.Eq(Phi(-x), Phi(x)), sympy.Implies(x <= y, 5 * (phi(x) - phi(y)) <= y - x)],
)
def test_a_false_fact_is_refuted_by_both_tests(formula):
    point = refutation(Fact("false", formula))
    assert not evaluator(formula)(float(point[x]), float(point.get(y, 0)))
