"""The textbook facts that proofs may cite. No machine proves them; each is tested at points."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import permutations, product

import sympy
from sympy import And, Basic, Eq, Equivalent, Expr, Implies, Rational, cos, exp, log, pi, sin
from sympy.logic.boolalg import Boolean

from verify.exact.logic.formulas import compare, substitute, symbols_in
from verify.exact.logic.truth import Point, truth_at
from verify.terms.normal import Phi, phi

x, y = sympy.symbols("x y", real=True)

_TEST_VALUES = (
    -9, -pi, -Rational(9, 8), -Rational(7, 8), 0, Rational(1, 3), pi / 4, Rational(3, 2), 3, 7,
)  # fmt: skip


@dataclass(frozen=True)
class Fact:
    """A statement for all real x and y. It applies to the arguments of its functions."""

    name: str
    formula: Boolean

    def instances(self, calls: Iterable[Expr]) -> Iterator[Boolean]:
        """The fact at each argument, or pair of arguments, that its functions have in `calls`."""
        functions = tuple({type(call) for call in self.formula.atoms(sympy.Function)})
        arguments = dict.fromkeys(call.args[0] for call in calls if isinstance(call, functions))
        variables = symbols_in(self.formula)
        for chosen in permutations(arguments, len(variables)):
            yield substitute(self.formula, dict(zip(variables, chosen, strict=True)))


def calls_in(nodes: Iterable[Basic]) -> list[Expr]:
    """The functions' calls that a fact could be about, in the order they appear."""
    parts = (part for node in nodes for part in sympy.preorder_traversal(node))
    kinked = (sympy.Abs, sympy.sign)
    calls = (p for p in parts if isinstance(p, sympy.Function) and not isinstance(p, kinked))
    return list(dict.fromkeys(calls))


@cache
def refutation(fact: Fact) -> Point | None:
    """A test point at which Arb finds the fact false."""
    variables = symbols_in(fact.formula)
    for values in product(map(sympy.S, _TEST_VALUES), repeat=len(variables)):
        point = dict(zip(variables, values, strict=True))
        if truth_at(fact.formula, point) is False:
            return point
    return None


PHI_BOUNDED = Fact("Φ lies strictly between 0 and 1", And(Phi(x) > 0, Phi(x) < 1))
PHI_SYMMETRIC = Fact("Φ(x) + Φ(−x) = 1", Eq(Phi(x) + Phi(-x), 1))
PHI_INCREASING = Fact("Φ is strictly increasing", Equivalent(x < y, Phi(x) < Phi(y)))
PHI_HALF = Fact(
    "Φ passes ½ at 0",
    And(Equivalent(x > 0, 2 * Phi(x) > 1), Equivalent(x < 0, 2 * Phi(x) < 1)),
)
DENSITY_BOUNDED = Fact(
    "φ is positive and at most 1/√(2π)", And(phi(x) > 0, phi(x) <= 1 / sympy.sqrt(2 * pi))
)
DENSITY_EVEN = Fact("φ is even", Eq(phi(-x), phi(x)))
DENSITY_DECREASING = Fact(
    "φ decreases to the right of 0", Implies(And(x >= 0, x <= y), phi(y) <= phi(x))
)
DENSITY_LIPSCHITZ = Fact(
    "φ's slope is at most ¼ in size",
    Implies(x <= y, And(4 * (phi(x) - phi(y)) <= y - x, 4 * (phi(y) - phi(x)) <= y - x)),
)
TRUNCATED_MEAN = Fact(
    "a truncated normal's mean lies between its ends", phi(x) - phi(y) <= y * (Phi(y) - Phi(x))
)
PYTHAGORAS = Fact("sin² + cos² = 1", Eq(sin(x) ** 2 + cos(x) ** 2, 1))
SINE_SIGN = Fact(
    "on [−π, 2π] the sine is positive exactly in (0, π)",
    Implies(And(x >= -pi, x <= 2 * pi), Equivalent(sin(x) > 0, And(x > 0, x < pi))),
)
COSINE_SIGN = Fact(
    "on [−3π/2, 3π/2] the cosine is positive exactly in (−π/2, π/2)",
    Implies(
        And(2 * x >= -3 * pi, 2 * x <= 3 * pi), Equivalent(cos(x) > 0, And(2 * x > -pi, 2 * x < pi))
    ),
)
SINE_BELOW_COSINE = Fact(
    "0 ≤ sin ≤ cos on [0, π/4]",
    Implies(And(x >= 0, 4 * x <= pi), And(sin(x) >= 0, sin(x) <= cos(x))),
)
EXP_POSITIVE = Fact("exp is positive", compare(exp(x), ">", 0))
EXP_INCREASING = Fact("exp is strictly increasing", Equivalent(x < y, exp(x) < exp(y)))
EXP_TANGENT = Fact("exp lies above its tangent at 0", exp(x) >= 1 + x)
EXP_ONE = Fact(
    "exp passes 1 at 0", And(Equivalent(x > 0, exp(x) > 1), Equivalent(x < 0, exp(x) < 1))
)
HYPERBOLIC_GROWTH = Fact(
    "cosh x and x sinh x grow with the size of x",
    Implies(
        x**2 <= y**2,
        And(exp(x) + exp(-x) <= exp(y) + exp(-y), x * (exp(x) - exp(-x)) <= y * (exp(y) - exp(-y))),
    ),
)
HYPERBOLIC_LEAST = Fact(
    "cosh x ≥ 1 and x sinh x ≥ 0", And(exp(x) + exp(-x) >= 2, x * (exp(x) - exp(-x)) >= 0)
)
LOG_TANGENT = Fact("log lies below its tangent at 1", Implies(x > 0, log(x) <= x - 1))

ALL_FACTS = {name: value for name, value in dict(globals()).items() if isinstance(value, Fact)}
