"""Identities by expansion. No numerical test shows one, nor any of `simplify`'s heuristics."""

import math
from functools import lru_cache

import sympy
from sympy import Expr

from verify.exact.logic.formulas import KINKED_FUNCTIONS, symbols_in
from verify.kernel.balls import enclose
from verify.terms.normal import Phi, phi

# SymPy cannot be interrupted, so it does not start on a longer sum than this.
MOST_TERMS = 5_000

_OPAQUE = (Phi, phi, *KINKED_FUNCTIONS)


def expands_to_zero(expression: Expr) -> bool:
    """Whether it is zero wherever it is defined. False only means "not shown"."""
    if expression == 0:
        return True
    if _differs_from_zero(expression):
        return False
    names: dict[tuple[object, ...], sympy.Dummy] = {}
    opaque = {
        call: names.setdefault((call.func, *map(normal_form, call.args)), sympy.Dummy())
        for call in expression.atoms(*_OPAQUE)
    }
    numerator, _ = normal_form(expression.xreplace(opaque)).as_numer_denom()
    return bool(normal_form(numerator) == 0)


def _differs_from_zero(expression: Expr) -> bool:
    """Whether Arb sees that at one point, which costs far less than an expansion in vain."""
    point = {}
    for index, symbol in enumerate(symbols_in(expression)):
        size = sympy.Rational(index + 3, 1 if symbol.is_integer else 7)
        point[symbol] = -size if symbol.is_nonpositive else size
    try:
        ball = enclose(expression, point)
    except ValueError:
        return False
    return bool(ball.is_finite() and not ball.contains(0))


@lru_cache(maxsize=4096)
def normal_form(expression: Expr) -> Expr:
    """Multiplied out, with angle sums opened and no square of a sine left, if that is quick."""
    if expression.has(sympy.sin, sympy.cos) and _size(expression, in_waves=True) <= MOST_TERMS:
        expression = sympy.expand_trig(expression)
    if _size(expression) > MOST_TERMS:
        return expression
    expanded = sympy.expand(expression)
    lowered = {
        power: power.base ** (power.exp % 2)
        * (1 - sympy.cos(power.base.args[0]) ** 2) ** (power.exp // 2)
        for power in expanded.atoms(sympy.Pow)
        if isinstance(power.base, sympy.sin) and power.exp.is_Integer and power.exp > 1
    }
    return sympy.expand(expanded.xreplace(lowered)) if lowered else expanded


def _size(expression: Expr, in_waves: bool = False) -> int:
    """About how many terms multiplying out would make, in the sum itself or in some part."""
    sizes: dict[Expr, int] = {}
    for part in sympy.postorder_traversal(expression):
        inner = [min(sizes[argument], MOST_TERMS + 1) for argument in part.args]
        if part.is_Add:
            sizes[part] = sum(inner)
        elif part.is_Mul:
            sizes[part] = math.prod(inner)
        elif part.is_Pow and part.exp.is_Rational:
            degree = min(abs(int(part.exp)), MOST_TERMS)
            sizes[part] = math.comb(inner[0] + degree - 1, degree)
        elif in_waves and isinstance(part, sympy.sin | sympy.cos):
            multiples = (term.as_coeff_Mul()[0] for term in sympy.Add.make_args(part.args[0]))
            sizes[part] = math.prod(2 * abs(m.p) ** 2 for m in multiples) // 2
        else:
            sizes[part] = 1
    return max(sizes.values())
