"""The textbook theorems that the kernel takes without proof. The test suite tries each on numbers.

Each is true for all values of its free symbols, and says nothing of any particular paper.
"""

from dataclasses import dataclass

from verify.kernel.theorem import Ground, Theorem, _derived, require
from verify.terms import analysis
from verify.terms.analysis import TIME, at_point, image, law_sort, mean, normal_mean, tends
from verify.terms.binding import applied, function_symbol
from verify.terms.formulas import all_of, equation, exists, for_all, implies
from verify.terms.matrices import (
    eye,
    inverse,
    is_of_kind,
    matrix_sort,
    plus,
    power,
    product,
    scaled,
    shaped,
    transpose,
)
from verify.terms.reading import read
from verify.terms.term import ONE, REAL, ZERO, Sort, Term, make, variable


@dataclass(frozen=True)
class Axiom:
    name: str
    formula: Term


AXIOMS: dict[str, Axiom] = {}


def by_axiom(axiom: Axiom) -> Theorem:
    require(any(axiom is known for known in AXIOMS.values()), f"“{axiom.name}” is no axiom")
    return _derived("axiom", axiom.formula, grounds=[Ground("axiom", axiom.name)])


_REALS = {name: variable(name) for name in "abcdeKlpqrsuvxy"}
a, b, c, d, e, _, limit, p, q, r, s, u, v, x, y = _REALS.values()
f, g = function_symbol("f", REAL), function_symbol("g", REAL)


def _says(*parts: str | Term, **meanings: Term) -> Term:
    """Text is read with f_x for f(x), and likewise for g and for other names."""
    calls = {
        f"{h.value}_{n}": applied(h, z) for h in (f, g) for n, z in (_REALS | {"t": TIME}).items()
    }
    names = {**_REALS, "t": TIME, **calls, **meanings}
    return all_of(*(read(part, names) if isinstance(part, str) else part for part in parts))


def _axiom(
    key: str, name: str, *conclusions: str | Term, given: tuple[str | Term, ...] = ()
) -> None:
    AXIOMS[key] = Axiom(name, implies(_says(*given), _says(*conclusions)))


def _iff(left: str | Term, right: str | Term) -> Term:
    return equation(_says(left), _says(right))


def _whenever(symbol: Term, condition: str, *results: str | Term) -> Term:
    return for_all(symbol, implies(_says(condition), _says(*results)))


# Elementary functions

_axiom("PHI_BOUNDED", "Φ lies strictly between 0 and 1", "0 < Phi(x) < 1")
_axiom("PHI_SYMMETRIC", "Φ(x) + Φ(−x) = 1", "Phi(x) + Phi(-x) = 1")
_axiom("PHI_INCREASING", "Φ is strictly increasing", _iff("x < y", "Phi(x) < Phi(y)"))
_axiom("PHI_HALF", "Φ passes ½ at 0", _iff("x > 0", "2Phi(x) > 1"), _iff("x < 0", "2Phi(x) < 1"))
_axiom("DENSITY_BOUNDED", "φ is positive and at most 1/√(2π)", "0 < phi(x) <= 1/(sqrt(2)*sqrt(pi))")
_axiom("DENSITY_EVEN", "φ is even", "phi(-x) = phi(x)")
_axiom(
    "DENSITY_DECREASING",
    "φ decreases to the right of 0",
    "phi(y) <= phi(x)",
    given=("0 <= x <= y",),
)
_axiom(
    "DENSITY_LIPSCHITZ",
    "φ's slope is at most ¼ in size",
    "x - y <= 4(phi(x) - phi(y)) <= y - x",
    given=("x <= y",),
)
_axiom(
    "TRUNCATED_MEAN",
    "a truncated normal's mean lies between its ends",
    "phi(x) - phi(y) <= y*(Phi(y) - Phi(x))",
)
_axiom("PYTHAGORAS", "sin² + cos² = 1", "sin(x)^2 + cos(x)^2 = 1")
_axiom(
    "SINE_SIGN",
    "on [−π, 2π] the sine is positive exactly in (0, π)",
    _iff("sin(x) > 0", "0 < x < pi"),
    given=("-pi <= x <= 2pi",),
)
_axiom(
    "COSINE_SIGN",
    "on [−3π/2, 3π/2] the cosine is positive exactly in (−π/2, π/2)",
    _iff("cos(x) > 0", "-pi < 2x < pi"),
    given=("-3pi <= 2x <= 3pi",),
)
_axiom(
    "SINE_BELOW_COSINE",
    "0 ≤ sin ≤ cos on [0, π/4]",
    "0 <= sin(x) <= cos(x)",
    given=("0 <= 4x <= pi",),
)
_axiom("EXP_POSITIVE", "exp is positive", "exp(x) > 0")
_axiom("EXP_INCREASING", "exp is strictly increasing", _iff("x < y", "exp(x) < exp(y)"))
_axiom("EXP_TANGENT", "exp lies above its tangent at 0", "exp(x) >= 1 + x")
_axiom("EXP_ONE", "exp passes 1 at 0", _iff("x > 0", "exp(x) > 1"), _iff("x < 0", "exp(x) < 1"))
_axiom(
    "HYPERBOLIC_GROWTH",
    "cosh x and x sinh x grow with the size of x",
    "exp(x) + exp(-x) <= exp(y) + exp(-y)",
    "x*(exp(x) - exp(-x)) <= y*(exp(y) - exp(-y))",
    given=("x^2 <= y^2",),
)
_axiom(
    "HYPERBOLIC_LEAST",
    "cosh x ≥ 1 and x sinh x ≥ 0",
    "exp(x) + exp(-x) >= 2",
    "x*(exp(x) - exp(-x)) >= 0",
)
_axiom("LOG_TANGENT", "log lies below its tangent at 1", "log(x) <= x - 1", given=("x > 0",))
_axiom(
    "POWER_BELOW_ONE",
    "a positive power of a number in [0, 1) lies in [0, 1)",
    "0 <= x^y < 1",
    given=("0 <= x < 1", "y > 0"),
)
_axiom(
    "POLAR_ANGLE",
    "each point of the unit circle has an angle in (−π, π]",
    exists(x, _says("-pi < x <= pi", "cos(x) = c", "sin(x) = s")),
    given=("c^2 + s^2 = 1",),
)

# Limits, continuity and derivatives

_TENDS = tends(TIME, applied(f, TIME), limit)
_CONTINUOUS = _whenever(x, "a <= x <= b", at_point("continuous", y, applied(f, y), x))
_DIFFERENTIABLE = _whenever(x, "a <= x <= b", at_point("differentiable", y, applied(f, y), x))


def _slope(function: Term, point: Term) -> Term:
    return at_point("derivative", y, applied(function, y), point)


_axiom(
    "LIMIT_SQUEEZE",
    "a sequence within K/(t + 1) of l tends to l",
    _TENDS,
    given=(for_all(TIME, _says("-K <= (t + 1)(f_t - l) <= K")),),
)
_axiom(
    "LIMIT_DEFINITION",
    "a sequence tends to l exactly when it ends within each ε of l",
    _iff(_TENDS, _whenever(e, "e > 0", exists(r, _whenever(TIME, "t >= r", "|f_t - l| < e")))),
)
_axiom(
    "LIMIT_UNIQUE",
    "a sequence has at most one limit",
    "l = a",
    given=(_TENDS, tends(TIME, applied(f, TIME), a)),
)
_axiom(
    "STAYS_POSITIVE",
    "a continuous function that is positive at a point is positive near it",
    exists(d, _says("d > 0", _whenever(x, "a - d <= x <= a + d", "f_x > 0"))),
    given=(at_point("continuous", y, applied(f, y), a), "f_a > 0"),
)
_axiom(
    "INTERMEDIATE_VALUE",
    "the intermediate value theorem",
    exists(c, _says("a <= c <= b", "f_c = 0")),
    given=("a <= b", _CONTINUOUS, "f_a*f_b <= 0"),
)
_axiom(
    "EXTREME_VALUE",
    "a continuous function on [a, b] has a greatest value",
    exists(c, _says("a <= c <= b", _whenever(x, "a <= x <= b", "f_x <= f_c"))),
    given=("a <= b", _CONTINUOUS),
)
_axiom(
    "MEAN_VALUE",
    "the mean value theorem",
    exists(c, _says("a < c < b", "f_b - f_a = (b - a)*slope", slope=_slope(f, c))),
    given=("a < b", _DIFFERENTIABLE),
)
_axiom(
    "RISING",
    "a function whose derivative is not negative does not fall",
    "f_a <= f_b",
    given=(
        "a <= b",
        _DIFFERENTIABLE,
        _whenever(x, "a < x < b", _says("slope >= 0", slope=_slope(f, x))),
    ),
)
_axiom(
    "DERIVATIVE_IS_LOCAL",
    "functions that agree near a point have the same derivative there",
    at_point("differentiable", y, applied(f, y), a),
    equation(_slope(f, a), _slope(g, a)),
    given=(
        "d > 0",
        _whenever(x, "a - d < x < a + d", "f_x = g_x"),
        at_point("differentiable", y, applied(g, y), a),
    ),
)

# Independent standard normal numbers u and v


def _normal(body: Term, op: str = "normal mean") -> Term:
    return normal_mean([u, v], body, op)


def _above(edge: Term) -> Term:
    """1 where u exceeds the edge, and else 0."""
    return make("max", make("sign", u - edge), ZERO)


_F, _G, _TURNED = applied(f, u, v), applied(g, u, v), applied(f, c * u - s * v, s * u + c * v)
_AFFINE = _says("p + q*u + r*v")
_TAIL, _COMBINED = _AFFINE * _above(a), a * _F + b * _G

_axiom(
    "NORMAL_TURNS",
    "turning a standard normal vector keeps its law",
    equation(_normal(_TURNED), _normal(_F)),
    _iff(_normal(_TURNED, "integrable"), _normal(_F, "integrable")),
    given=("c^2 + s^2 = 1",),
)
_axiom(
    "NORMAL_CENTRED",
    "a standard normal has the mass 1 and the mean 0",
    _normal(_AFFINE, "integrable"),
    equation(_normal(_AFFINE), p),
)
_axiom(
    "NORMAL_TAIL",
    "a standard normal's tail above a has the mass Φ(−a) and the moment φ(a)",
    _normal(_TAIL, "integrable"),
    equation(_normal(_TAIL), _says("p*Phi(-a) + q*phi(a)")),
)
_axiom(
    "NORMAL_LINEAR",
    "finite means add",
    _normal(_COMBINED, "integrable"),
    equation(_normal(_COMBINED), a * _normal(_F) + b * _normal(_G)),
    given=(_normal(_F, "integrable"), _normal(_G, "integrable")),
)

# Matrices, gradients and means

n, m, k = (variable(name, Sort(kind="positive", integer=True)) for name in "nmk")
A, B = (variable(name, matrix_sort(n, n)) for name in "AB")
G, z, w = (
    variable("G", matrix_sort(n, m)),
    variable("z", matrix_sort(m, ONE)),
    variable("w", matrix_sort(n, ONE)),
)
LEFT, D = variable("A", matrix_sort(k, k)), variable("D", law_sort(m))
_VALUE, _LOSS = (
    function_symbol("F", matrix_sort(k, variable("j", n.sort))),
    function_symbol("F", matrix_sort(ONE, ONE)),
)
_SEMI, _DEFINITE = "positive-semidefinite", "positive-definite"


def _kind(key: str, name: str, matrix: Term, kind: str, *given: str | tuple[Term, str]) -> None:
    conditions = (each if isinstance(each, str) else is_of_kind(*each) for each in given)
    _axiom(key, name, is_of_kind(matrix, kind), given=tuple(conditions))


_kind("IDENTITY_DEFINITE", "I is positive definite", eye(n), _DEFINITE)
_kind("IDENTITY_PERMUTES", "I is a permutation", eye(n), "permutation")
_kind("ZERO_SEMIDEFINITE", "0 is positive semidefinite", shaped("zeros", n, n), _SEMI)
_kind("ROWS_SEMIDEFINITE", "GGᵀ is positive semidefinite", product(G, transpose(G)), _SEMI)
_kind("COLUMNS_SEMIDEFINITE", "GᵀG is positive semidefinite", product(transpose(G), G), _SEMI)
_kind(
    "SUM_DEFINITE",
    "a positive definite matrix plus a semidefinite one is definite",
    plus(A, B),
    _DEFINITE,
    (A, _DEFINITE),
    (B, _SEMI),
)
_kind(
    "SUM_SEMIDEFINITE",
    "positive semidefinite matrices add to one",
    plus(A, B),
    _SEMI,
    (A, _SEMI),
    (B, _SEMI),
)
_kind(
    "MULTIPLE_DEFINITE",
    "a positive multiple keeps a matrix positive definite",
    scaled(c, A),
    _DEFINITE,
    "c > 0",
    (A, _DEFINITE),
)
_kind(
    "MULTIPLE_SEMIDEFINITE",
    "a multiple that is not negative keeps a matrix semidefinite",
    scaled(c, A),
    _SEMI,
    "c >= 0",
    (A, _SEMI),
)
_kind(
    "CONJUGATE_DEFINITE",
    "BABᵀ is positive definite if A is, for an invertible B",
    product(B, A, transpose(B)),
    _DEFINITE,
    (A, _DEFINITE),
    (B, "invertible"),
)
_kind(
    "POWER_DEFINITE",
    "each power of a positive definite matrix is one",
    power(A, c),
    _DEFINITE,
    (A, _DEFINITE),
)
_kind("INVERSE_INVERTIBLE", "an inverse is invertible", inverse(A), "invertible", (A, "invertible"))
for _key, _group in (
    ("PERMUTATIONS", "permutation"),
    ("SIGNED_PERMUTATIONS", "signed-permutation"),
    ("INVERTIBLES", "invertible"),
):
    _kind(
        f"{_key}_MULTIPLY",
        f"a product of {_group} matrices is one",
        product(A, B),
        _group,
        (A, _group),
        (B, _group),
    )

_axiom(
    "CHANGE_OF_VARIABLES",
    "a mean under the image of a law is the mean at the images",
    equation(mean(w, applied(_VALUE, w), image(G, D)), mean(z, applied(_VALUE, product(G, z)), D)),
)
_BESIDE = variable("B", matrix_sort(_VALUE.shape[1], _VALUE.shape[1]))
_axiom(
    "MEAN_LINEAR",
    "invertible constant factors can be taken out of a mean",
    equation(
        mean(z, product(LEFT, applied(_VALUE, z), _BESIDE), D),
        product(LEFT, mean(z, applied(_VALUE, z), D), _BESIDE),
    ),
    given=(is_of_kind(LEFT, "invertible"), is_of_kind(_BESIDE, "invertible")),
)
_POINT = variable("x", w.sort)
_axiom(
    "CHAIN_RULE",
    "the chain rule, for any function after an invertible linear map",
    equation(
        analysis.gradient(w, applied(_LOSS, product(A, w)), _POINT),
        product(transpose(A), analysis.gradient(w, applied(_LOSS, w), product(A, _POINT))),
    ),
    given=(is_of_kind(A, "invertible"),),
)
