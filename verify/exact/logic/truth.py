"""The truth of a formula at an exact point, decided by Arb."""

from collections.abc import Mapping
from functools import cmp_to_key

import sympy
from sympy import Expr, Symbol
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from verify.exact.logic.formulas import domain_conditions
from verify.kernel.balls import enclose, precision, sign_of

Point = Mapping[Symbol, Expr]

_TRUE_FOR_SIGNS = {
    "<": {-1}, "<=": {-1, 0}, "==": {0}, "!=": {-1, 1}, ">=": {0, 1}, ">": {1},
}  # fmt: skip
_PRECISIONS = (64, 2048)
# SymPy would write out a higher power digit by digit, and nothing can interrupt it.
_LARGEST_EXPONENT = 10_000


class _UnknownSignError(Exception):
    pass


def truth_at(formula: Boolean, point: Point) -> bool | None:
    """True or False for certain. None where it is undefined or too close to call."""
    if isinstance(formula, Relational):
        # Most points are settled by one ball, which is finite only where both sides are defined.
        # SymPy comes last, because it simplifies constants on guesses about their signs.
        for bits in _PRECISIONS:
            with precision(bits):
                gap = enclose(formula.lhs, point) - enclose(formula.rhs, point)
            if gap.is_finite() and (gap.is_zero() or formula.lhs == formula.rhs):
                return 0 in _TRUE_FOR_SIGNS[formula.rel_op]
            if gap.is_finite() and not gap.contains(0):
                return (1 if gap > 0 else -1) in _TRUE_FOR_SIGNS[formula.rel_op]
        try:
            defined = all(_holds(condition, point) for condition in domain_conditions(formula))
            return _holds(formula, point) if defined else None
        except _UnknownSignError:
            return None
    if formula in (sympy.true, sympy.false):
        return bool(formula)
    unknown_or_known = [truth_at(part, point) for part in formula.args]
    outcome = formula.func(*(sympy.Dummy() if t is None else t for t in unknown_or_known))
    return bool(outcome) if outcome in (sympy.true, sympy.false) else None


def _holds(relation: Relational, point: Point) -> bool:
    difference = _value(relation.lhs, point) - _value(relation.rhs, point)
    return _sign(difference) in _TRUE_FOR_SIGNS[relation.rel_op]


def _sign(constant: Expr) -> int:
    sign = sign_of(constant)
    if sign is None:
        raise _UnknownSignError
    return sign


def _order(left: Expr, right: Expr) -> int:
    return _sign(left - right)


def _value(term: Expr, point: Point) -> Expr:
    if not term.args:
        return point.get(term, term)
    parts = [_value(part, point) for part in term.args]
    if term.is_Pow and abs(enclose(parts[1])) > _LARGEST_EXPONENT:
        raise _UnknownSignError
    # SymPy would settle these four in floating point.
    if isinstance(term, sympy.sign):
        return sympy.Integer(_sign(parts[0]))
    if isinstance(term, sympy.Abs):
        return parts[0] * _sign(parts[0])
    if isinstance(term, sympy.Min | sympy.Max):
        parts.sort(key=cmp_to_key(_order))
        return parts[0 if isinstance(term, sympy.Min) else -1]
    return term.func(*parts)
