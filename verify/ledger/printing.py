"""Formulas as text for a terminal."""

from typing import Any

from sympy import Basic
from sympy.printing.str import StrPrinter


class _PlainPrinter(StrPrinter):  # type: ignore[misc]
    def _print_Relational(self, relation: Any) -> str:
        operator = "=" if relation.rel_op == "==" else relation.rel_op
        return f"{self._print(relation.lhs)} {operator} {self._print(relation.rhs)}"

    def _print_Dummy(self, symbol: Any) -> str:
        return "".join(character for character in symbol.name if character not in "\\{}")

    def _print_And(self, formula: Any) -> str:
        return self._joined(formula, "and")

    def _print_Or(self, formula: Any) -> str:
        return self._joined(formula, "or")

    def _print_Implies(self, formula: Any) -> str:
        return self._joined(formula, "implies")

    def _print_Equivalent(self, formula: Any) -> str:
        return self._joined(formula, "exactly when")

    def _joined(self, formula: Any, word: str) -> str:
        parts = (self._print(p) if p.is_Relational else f"({self._print(p)})" for p in formula.args)
        return f" {word} ".join(parts)


def plain(node: Basic) -> str:
    return str(_PlainPrinter().doprint(node)).replace("**", "^")
