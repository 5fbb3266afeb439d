"""Terms as text for a terminal, and as LaTeX."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import sympy
from sympy import Expr, Symbol
from sympy.printing.latex import LatexPrinter
from sympy.printing.pretty.pretty_symbology import pretty_symbol

from verify.exact.matrices.terms import Term, entry_symbols

# How tightly an operation binds. All others bind tightest.
_SUM, _PRODUCT, _TIGHTEST = range(3)
_BINDING = {"sum": _SUM, "kron": _SUM, "scale": _PRODUCT, "product": _PRODUCT}


@dataclass(frozen=True)
class _Notation:
    name: Callable[[str], str]
    scalar: Callable[[Expr], str]
    forms: Mapping[str, str]

    def write(self, term: Term, binding: int = _SUM) -> str:
        text = self._bare(term)
        return self._form("()", text) if _BINDING.get(term.op, _TIGHTEST) < binding else text

    def _form(self, key: str, *parts: str) -> str:
        return self.forms[key] % parts

    def _bare(self, term: Term) -> str:
        args, data = term.args, term.data
        match term.op:
            case "symbol":
                return self.name(data[0])
            case "named":
                return self.name(data)
            case "explicit":
                rows = (self.forms[","].join(map(self.scalar, row)) for row in data)
                return self._form("explicit", self.forms[";"].join(rows))
            case "eye" | "zeros":
                return self.forms[term.op]
            case "embedding":
                return self.name(f"E_{data[0]}")
            case "sum":
                left, right = (self.write(a, _PRODUCT if a.op == "kron" else _SUM) for a in args)
                return f"{left} - {right[1:]}" if right.startswith("-") else f"{left} + {right}"
            case "scale":
                return self._scaled(data, args[0])
            case "product" | "kron":
                left, right = (
                    self.write(arg, _TIGHTEST if arg.op == "scale" else _PRODUCT) for arg in args
                )
                return self._form(term.op, left, right)
            case "transpose" | "inverse":
                return self._form(term.op, self._base(args[0]))
            case "power":
                return self._form("power", self._base(args[0]), str(data))
            case "rows":
                return self._form(("top", "bottom")[data[0]], self.write(args[0]))
            case "entrywise":
                names = (Symbol(self._base(arg)) for arg in args)
                entries = dict(zip(entry_symbols(len(args)), names, strict=True))
                return self._form("entrywise", self.scalar(data.xreplace(entries)))
            case "call":
                return self.name(data) + self._form("()", ", ".join(map(self.write, args)))
            case "loss":
                maps = [self.name(data[0]), *(self.write(arg, _TIGHTEST) for arg in args[1:])]
                loss = self.forms["after"].join(maps)
                head = self._form(f"order {data[1]}", self._form("()", loss) if args[1:] else loss)
                return head + self._form("()", self.write(args[0]))
        return self._form(term.op, *map(self.write, args))

    def _scaled(self, factor: Expr, matrix: Term) -> str:
        sign = "-" if factor.as_coeff_Mul()[0] < 0 else ""
        numerator, denominator = sympy.fraction(-factor if sign else factor)
        text = self._unsigned_start(self.write(matrix, _PRODUCT))
        if numerator != 1:
            text = self._form("product", self._factor(numerator), text)
        return sign + (text if denominator == 1 else f"{text}/{self._factor(denominator, True)}")

    def _factor(self, number: Expr, divides: bool = False) -> str:
        loose = number.is_Add or (divides and number.is_Mul)
        return self._form("()", self.scalar(number)) if loose else self.scalar(number)

    def _unsigned_start(self, text: str) -> str:
        return self._form("()", text) if text.startswith("-") else text

    def _base(self, term: Term) -> str:
        """What an exponent can be attached to."""
        if term.op in ("transpose", "inverse", "power"):
            return self._form("()", self.write(term))
        return self.write(term, _TIGHTEST)


class _TextPrinter(sympy.StrPrinter):  # type: ignore[misc]
    def _print_Symbol(self, symbol: Symbol) -> str:
        return _text_name(symbol.name)


class _LatexPrinter(LatexPrinter):  # type: ignore[misc]
    def _print_Symbol(self, symbol: Symbol, style: str = "plain") -> str:
        return _latex_name(symbol.name)


def _is_name(text: str) -> bool:
    """An entrywise formula's symbols are matrices that have been written already."""
    return text.replace("_", "").isalnum()


def _text_name(name: str) -> str:
    return str(pretty_symbol(name)) if _is_name(name) else name


def _latex_name(name: str) -> str:
    return str(sympy.latex(Symbol(name))) if _is_name(name) else name


_TEXT = _Notation(
    _text_name,
    lambda formula: _TextPrinter().doprint(formula).replace("**", "^"),
    {
        "()": "(%s)", ",": ", ", ";": "; ", "explicit": "[%s]", "eye": "I", "zeros": "0",
        "product": "%s %s", "kron": "%s ⊗ %s", "transpose": "%sᵀ", "inverse": "%s⁻¹",
        "power": "%s^(%s)", "vec": "vec(%s)", "mat": "mat(%s)", "stack": "[%s; %s]",
        "top": "top(%s)", "bottom": "bottom(%s)", "blocks": "diag(%s, %s)", "unsigned": "|%s|",
        "entrywise": "each(%s)", "after": "∘", "order 0": "%s", "order 1": "∇%s", "order 2": "∇²%s",
    },
)  # fmt: skip
_LATEX = _Notation(
    _latex_name,
    lambda formula: _LatexPrinter().doprint(formula),
    {
        "()": r"\left(%s\right)", ",": " & ", ";": r" \\ ", "eye": "I", "zeros": "0",
        "explicit": r"\begin{pmatrix} %s \end{pmatrix}", "product": r"%s \, %s",
        "kron": r"%s \otimes %s", "transpose": r"{%s}^{\mathsf{T}}", "inverse": "{%s}^{-1}",
        "power": "{%s}^{%s}", "vec": r"\operatorname{vec}\left(%s\right)",
        "mat": r"\operatorname{mat}\left(%s\right)",
        "stack": r"\begin{pmatrix} %s \\ %s \end{pmatrix}",
        "top": r"\operatorname{top}\left(%s\right)",
        "bottom": r"\operatorname{bottom}\left(%s\right)",
        "blocks": r"\begin{pmatrix} %s & 0 \\ 0 & %s \end{pmatrix}", "unsigned": r"\left|%s\right|",
        "entrywise": r"\left[%s\right]_{\text{entrywise}}", "after": r" \circ ", "order 0": "%s",
        "order 1": r"\nabla %s", "order 2": r"\nabla^2 %s",
    },
)  # fmt: skip


def as_text(term: Term) -> str:
    return _TEXT.write(term)


def as_latex(term: Term) -> str:
    return _LATEX.write(term)
