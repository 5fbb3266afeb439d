"""The standard normal distribution Φ and density φ as SymPy functions."""

from typing import Any

import mpmath
import sympy


class phi(sympy.Function):  # type: ignore[misc]
    """The standard normal density."""

    nargs = 1

    def fdiff(self, argindex: int = 1) -> sympy.Expr:
        return -self.args[0] * self

    def _eval_is_real(self) -> bool | None:
        return True if self.args[0].is_real else None

    def _eval_mpmath(self) -> tuple[Any, Any]:
        return mpmath.npdf, self.args

    def _eval_rewrite_as_erf(self, x: sympy.Expr, **hints: Any) -> sympy.Expr:
        return sympy.exp(-(x**2) / 2) / sympy.sqrt(2 * sympy.pi)

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        return _latex_call(r"\varphi", printer.doprint(self.args[0]), exp)


class Phi(sympy.Function):  # type: ignore[misc]
    """The standard normal distribution function."""

    nargs = 1

    @classmethod
    def eval(cls, x: sympy.Expr) -> sympy.Expr | None:
        return sympy.S.Half if x.is_zero else None

    def fdiff(self, argindex: int = 1) -> sympy.Expr:
        return phi(self.args[0])

    def _eval_is_real(self) -> bool | None:
        return True if self.args[0].is_real else None

    def _eval_mpmath(self) -> tuple[Any, Any]:
        return mpmath.ncdf, self.args

    def _eval_rewrite_as_erf(self, x: sympy.Expr, **hints: Any) -> sympy.Expr:
        return (1 + sympy.erf(x / sympy.sqrt(2))) / 2

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        return _latex_call(r"\Phi", printer.doprint(self.args[0]), exp)


def _latex_call(name: str, argument: str, power: str | None) -> str:
    call = rf"{name}\left({argument}\right)"
    return call if power is None else f"{call}^{{{power}}}"
