"""Random statements: whatever the logic accepts must be true in plain floating point."""

import itertools
import math
import operator

import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from verify.exact.logic.facts import ALL_FACTS
from verify.exact.logic.formulas import compare
from verify.ledger.knowledge import Hints, Knowledge
from verify.terms.normal import Phi, phi

x, y = sympy.symbols("x y", real=True)
UNARY = [
    sympy.Abs, sympy.sign, sympy.sin, sympy.cos, Phi, phi, operator.neg,
    lambda t: t**2, lambda t: sympy.sqrt(t**2 + 1), lambda t: 1 / (t**2 + 1),
]  # fmt: skip
BINARY = [operator.add, operator.sub, operator.mul, sympy.Max, sympy.Min]
terms = st.recursive(
    st.sampled_from([x, y, x + 1, y / 2]),
    lambda inner: (
        st.builds(lambda f, t: f(t), st.sampled_from(UNARY), inner)
        | st.builds(lambda f, s, t: f(s, t), st.sampled_from(BINARY), inner, inner)
    ),
    max_leaves=3,
)
FLOATS = {
    "Phi": lambda t: math.erfc(-t / math.sqrt(2)) / 2,
    "phi": lambda t: math.exp(-t * t / 2) / math.sqrt(2 * math.pi),
}


def test_what_is_accepted_is_true():
    accepted = []

    @settings(max_examples=60)
    @given(terms, terms, st.sampled_from([0, 1, 2]))
    def check(left, right, margin):
        goal = compare(sympy.Abs(left) + margin, ">=", right)
        if Knowledge().grounds_for(goal, Hints(list(ALL_FACTS.values()))):
            accepted.append(goal)
            gap = sympy.lambdify((x, y), goal.lhs - goal.rhs, [FLOATS, "math"])
            for point in itertools.product([-9, -2, -1, -0.3, 0, 0.5, 1, 3, 20], repeat=2):
                assert gap(*point) > -1e-9, (goal, point)

    check()
    assert 10 < len(accepted) < 60
