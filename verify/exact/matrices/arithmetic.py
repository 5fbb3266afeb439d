"""The steps that differ between exact numbers and floating point. Both work on NumPy arrays."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import sympy
from numpy.typing import NDArray
from sympy import Expr

from verify.exact.logic.formulas import compare
from verify.exact.logic.truth import truth_at
from verify.exact.matrices.terms import entry_symbols
from verify.kernel.balls import sign_of
from verify.terms.normal import Phi, phi

Values = NDArray[Any]

# In floating point, a matrix that is conditioned worse than this counts as singular.
WORST_CONDITION = 1e8
LARGEST_IRRATIONAL_INVERSE = 3


class NoValueError(ArithmeticError):
    """The term is undefined at these values, or cannot be shown to be defined."""


class Exact:
    """Entries are SymPy numbers, and Arb settles every sign."""

    def array(self, values: Any) -> Values:
        return np.array(np.frompyfunc(sympy.S, 1, 1)(np.array(values, dtype=object)))

    def number(self, formula: Expr, point: dict[Any, Expr]) -> Any:
        if truth_at(compare(formula, "==", formula), point) is None:
            raise NoValueError
        # SymPy would settle a sign, an absolute value or an extreme in floating point.
        return _settled(formula, point)

    def inverse(self, matrix: Values) -> Values:
        square = sympy.Matrix(matrix.tolist())
        if all(entry.is_Rational for entry in square):
            rational = square.to_DM().to_field()
            if rational.det() == 0:
                raise NoValueError
            return self.array(rational.inv().to_Matrix().tolist())
        if len(matrix) > LARGEST_IRRATIONAL_INVERSE:
            raise NoValueError
        determinant = sympy.expand(square.det(method="berkowitz"))
        if not sign_of(determinant):
            raise NoValueError
        return self.array((square.adjugate(method="berkowitz") / determinant).tolist())

    def power(self, matrix: Values, exponent: Expr) -> Values:
        """For a diagonal or 2×2 matrix, whose eigenvalues have a closed form."""
        diagonal = np.diag(matrix)
        if all(sign_of(entry) == 0 for entry in (matrix - np.diag(diagonal)).flat):
            return self.array(np.diag([_positive(entry) ** exponent for entry in diagonal]))
        if len(matrix) != 2 or sign_of(matrix[0, 1] - matrix[1, 0]) != 0:
            raise NoValueError
        (a, b), (_, d) = matrix
        gap = sympy.sqrt(_positive(sympy.expand((a - d) ** 2 + 4 * b**2)))
        low, high = _positive((a + d - gap) / 2), (a + d + gap) / 2
        slope, one = (high**exponent - low**exponent) / gap, self.array(np.eye(2, dtype=int))
        return self.array(one * low**exponent + (matrix - one * low) * slope)

    def entrywise(self, formula: Expr, point: dict[Any, Expr], args: Sequence[Values]) -> Values:
        def at(*entries: Expr) -> Any:
            values = zip(entry_symbols(len(args)), entries, strict=True)
            return self.number(formula, {**point, **dict(values)})

        return np.array(np.frompyfunc(at, len(args), 1)(*args))


class Floating:
    def array(self, values: Any) -> Values:
        return np.array(values, dtype=float)

    def number(self, formula: Expr, point: dict[Any, Expr]) -> Any:
        return _as_float(formula.xreplace(point))

    def inverse(self, matrix: Values) -> Values:
        if not np.linalg.cond(matrix) < WORST_CONDITION:
            raise NoValueError
        return np.linalg.inv(matrix)

    def power(self, matrix: Values, exponent: float) -> Values:
        values, vectors = np.linalg.eigh(matrix)
        noise = abs(values[-1]) / WORST_CONDITION
        if values[0] <= noise or np.abs(matrix - matrix.T).max() > noise:
            raise NoValueError
        return self.array((vectors * values**exponent) @ vectors.T)

    def entrywise(self, formula: Expr, point: dict[Any, Expr], args: Sequence[Values]) -> Values:
        compiled = _compiled(formula.xreplace(point), len(args))
        return self.array(np.broadcast_to(compiled(*args), args[0].shape))


Arithmetic = Exact | Floating


def _settled(formula: Expr, point: dict[Any, Expr]) -> Expr:
    if not formula.args:
        return point.get(formula, formula)
    parts = [_settled(part, point) for part in formula.args]
    if isinstance(formula, sympy.sign | sympy.Abs):
        return _sign(parts[0]) * (parts[0] if isinstance(formula, sympy.Abs) else sympy.S.One)
    if isinstance(formula, sympy.Min | sympy.Max):
        best, better = parts[0], 1 if isinstance(formula, sympy.Max) else -1
        for part in parts[1:]:
            best = part if _sign(part - best) == better else best
        return best
    return formula.func(*parts)


def _sign(number: Expr) -> int:
    sign = sign_of(number)
    if sign is None:
        raise NoValueError
    return sign


def _positive(number: Expr) -> Expr:
    if _sign(number) != 1:
        raise NoValueError
    return number


@lru_cache(maxsize=1024)
def _as_float(number: Expr) -> float:
    try:
        return float(number)
    except TypeError:
        raise NoValueError from None


@lru_cache(maxsize=256)
def _compiled(formula: Expr, count: int) -> Callable[..., Values]:
    if formula.has(sympy.zoo, sympy.nan, sympy.I):
        raise NoValueError
    special = formula.has(sympy.erf, sympy.erfc, Phi, phi)
    written = formula.rewrite(sympy.erf) if special else formula
    modules = ["scipy", "numpy"] if special else [np]
    compiled: Callable[..., Values] = sympy.lambdify(
        entry_symbols(count), written, modules, dummify=True, docstring_limit=0
    )
    return compiled
