"""Integrals against the normal density, found by SymPy and checked by differentiating."""

from functools import cache

import sympy
from sympy import Expr

from verify.search.normal import Phi, phi

_z = sympy.Dummy("z", real=True)


def normal_integral(polynomial: Expr, z: sympy.Symbol, lower: Expr, upper: Expr) -> Expr:
    """The integral of polynomial(z)·φ(z) between two ends, either of which may be infinite."""
    return sympy.Add(
        *(
            coefficient * (_antiderivative_at(power, upper) - _antiderivative_at(power, lower))
            for (power,), coefficient in sympy.Poly(polynomial, z).terms()
        )
    )


def _antiderivative_at(power: int, end: Expr) -> Expr:
    if end in (sympy.oo, -sympy.oo):
        return _antiderivative_limit(power, end)
    return _antiderivative(power).xreplace({_z: end})


@cache
def _antiderivative_limit(power: int, infinity: Expr) -> Expr:
    return sympy.limit(_antiderivative(power).rewrite(sympy.erf), _z, infinity)


@cache
def _antiderivative(power: int) -> Expr:
    integrand = _z**power * phi(_z)
    found = sympy.integrate(integrand.rewrite(sympy.erf), _z)
    in_normal_terms = sympy.expand(
        found.subs(sympy.erf(_z / sympy.sqrt(2)), 2 * Phi(_z) - 1).subs(
            sympy.exp(-(_z**2) / 2), sympy.sqrt(2 * sympy.pi) * phi(_z)
        )
    )
    # SymPy's integrals are sometimes wrong; its derivatives are not.
    if sympy.expand(in_normal_terms.diff(_z) - integrand) != 0:
        raise ArithmeticError(f"SymPy's integral of {integrand} does not differentiate back")
    return in_normal_terms
