"""The standard normal distribution Φ and density φ as SymPy functions."""

from typing import Any

import mpmath
import sympy

_LATEX = {"Phi": r"\Phi", "phi": r"\varphi"}


class _Normal(sympy.Function):  # type: ignore[misc]
    nargs = 1

    def _eval_is_real(self) -> bool | None:
        return True if self.args[0].is_real else None

    def _eval_mpmath(self) -> tuple[Any, Any]:
        return mpmath.ncdf if isinstance(self, Phi) else mpmath.npdf, self.args

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        call = rf"{_LATEX[type(self).__name__]}\left({printer.doprint(self.args[0])}\right)"
        return call if exp is None else f"{call}^{{{exp}}}"


class phi(_Normal):
    """The standard normal density."""

    def fdiff(self, argindex: int = 1) -> sympy.Expr:
        return -self.args[0] * self

    def _eval_rewrite_as_erf(self, x: sympy.Expr, **hints: Any) -> sympy.Expr:
        return sympy.exp(-(x**2) / 2) / sympy.sqrt(2 * sympy.pi)


class Phi(_Normal):
    """The standard normal distribution function."""

    @classmethod
    def eval(cls, x: sympy.Expr) -> sympy.Expr | None:
        return sympy.S.Half if x.is_zero else None

    def fdiff(self, argindex: int = 1) -> sympy.Expr:
        return phi(self.args[0])

    def _eval_rewrite_as_erf(self, x: sympy.Expr, **hints: Any) -> sympy.Expr:
        return (1 + sympy.erf(x / sympy.sqrt(2))) / 2
