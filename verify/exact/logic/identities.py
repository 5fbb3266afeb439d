"""Identities by expansion. No numerical test, and none of `simplify`'s heuristics."""

from functools import lru_cache

import sympy
from sympy import Expr

from verify.exact.logic.formulas import KINKED_FUNCTIONS
from verify.exact.normal import Phi, phi

_OPAQUE = (Phi, phi, *KINKED_FUNCTIONS)


def expands_to_zero(expression: Expr) -> bool:
    """Whether it is zero wherever it is defined. False only means "not shown"."""
    if expression == 0:
        return True
    names: dict[tuple[object, ...], sympy.Dummy] = {}
    opaque = {
        call: names.setdefault((call.func, *map(normal_form, call.args)), sympy.Dummy())
        for call in expression.atoms(*_OPAQUE)
    }
    numerator, _ = normal_form(expression.xreplace(opaque)).as_numer_denom()
    return bool(normal_form(numerator) == 0)


@lru_cache(maxsize=4096)
def normal_form(expression: Expr) -> Expr:
    """Multiplied out, with angle sums opened and no square of a sine left."""
    if expression.has(sympy.sin, sympy.cos):
        expression = sympy.expand_trig(expression)
    expanded = sympy.expand(expression)
    lowered = {
        power: power.base ** (power.exp % 2)
        * (1 - sympy.cos(power.base.args[0]) ** 2) ** (power.exp // 2)
        for power in expanded.atoms(sympy.Pow)
        if isinstance(power.base, sympy.sin) and power.exp.is_Integer and power.exp > 1
    }
    return sympy.expand(expanded.xreplace(lowered)) if lowered else expanded
