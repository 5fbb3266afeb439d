"""Translates formulas to polynomial arithmetic in SMT-LIB, for Z3.

Each part that is no polynomial becomes an unknown. What is stated of that unknown is true of the
part wherever the part is defined, so what follows in the abstraction follows in the reals.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import sympy
from sympy import Basic, Expr, Symbol
from sympy.core.relational import Relational

from verify.exact.logic.formulas import sign_conditions, substitute
from verify.exact.logic.identities import normal_form

# A higher power or root stays an unknown of which nothing is stated.
HIGHEST_DEGREE = 64

_OPERATORS = {
    sympy.And: "and", sympy.Or: "or", sympy.Not: "not", sympy.Implies: "=>",
    sympy.Equivalent: "=", sympy.Add: "+", sympy.Mul: "*",
}  # fmt: skip
_RELATIONS = {"==": "=", "!=": "distinct"}


@dataclass(frozen=True)
class Smt:
    """SMT-LIB text, and the unknowns in it."""

    text: str
    unknowns: frozenset[str] = frozenset()


def fill(template: str, *parts: Smt) -> Smt:
    return Smt(template.format(*(part.text for part in parts)), unknowns_in(parts))


def unknowns_in(parts: Iterable[Smt]) -> frozenset[str]:
    return frozenset().union(*(part.unknowns for part in parts))


class Abstraction:
    """The translation for one proof, in which equal parts get the same unknown.

    `definitions` gives each abbreviation's term, and `unfolded` that term without abbreviations.
    """

    def __init__(self, definitions: Mapping[Symbol, Expr], unfolded: Mapping[Symbol, Expr]) -> None:
        self._definitions = definitions
        self._unfolded = unfolded
        self._translations: dict[Basic, Smt] = {}
        self._unknowns: dict[object, Smt] = {}
        self.abbreviations: set[str] = set()
        self.meanings: dict[str, list[Smt]] = {}
        self.ingredients: dict[str, frozenset[str]] = {}

    def translate(self, node: Basic) -> Smt:
        if node not in self._translations:
            self._translations[node] = self._translate(node)
        return self._translations[node]

    def relate(self, calls: Iterable[Expr], formula: Basic) -> None:
        """Whenever one of these calls matters to a goal, so does the rest of the formula."""
        for call in calls:
            self.ingredients[self.translate(call).text] |= self.translate(formula).unknowns

    def _translate(self, node: Basic) -> Smt:
        if node is sympy.true or node is sympy.false:
            return Smt(str(node).lower())
        if isinstance(node, sympy.Rational):
            size = f"(/ {abs(node.p)}.0 {node.q}.0)"
            return Smt(f"(- {size})" if node.p < 0 else size)
        if isinstance(node, Symbol):
            return self._symbol(node)
        if node is sympy.pi:
            return self._unknown(node, "(< 3.14159265 {0} 3.14159266)")
        parts = [self.translate(part) for part in node.args]
        if isinstance(node, Relational):
            return _apply(_RELATIONS.get(node.rel_op, node.rel_op), parts)
        if node.func in _OPERATORS:
            return _apply(_OPERATORS[node.func], parts)
        if isinstance(node, sympy.Pow) and _is_small_rational(node.exp):
            return self._power(node.base, node.exp)
        return self._call(node, parts)

    def _symbol(self, symbol: Symbol) -> Smt:
        if symbol in self._definitions:
            name = self._unknown(symbol, "(= {0} {1})", self.translate(self._definitions[symbol]))
            self.abbreviations.add(name.text)
            return name
        signs = [_RELATIONS.get(sign.rel_op, sign.rel_op) for sign in sign_conditions(symbol)]
        return self._unknown(symbol, f"({signs[0]} {{0}} 0.0)" if signs else None)

    def _power(self, base: Expr, exponent: sympy.Rational) -> Smt:
        factor = self.translate(base)
        if exponent.q > 1:
            raised = " ".join(["{0}"] * exponent.q)
            root = f"(=> (>= {{1}} 0.0) (and (>= {{0}} 0.0) (= (* {raised}) {{1}})))"
            factor = self._unknown(("root", base, exponent.q), root, factor)
        if exponent.p < 0:
            reciprocal = "(or (= {1} 0.0) (= (* {0} {1}) 1.0))"
            factor = self._unknown(("reciprocal", base, exponent.q), reciprocal, factor)
        return _apply("*", [Smt("1.0"), *[factor] * abs(exponent.p)])

    def _call(self, call: Expr, parts: list[Smt]) -> Smt:
        if isinstance(call, sympy.Abs):
            return self._unknown(call, "(= {0} (ite (< {1} 0.0) (- {1}) {1}))", *parts)
        if isinstance(call, sympy.sign):
            sign = "(= {0} (ite (< {1} 0.0) (- 1.0) (ite (> {1} 0.0) 1.0 0.0)))"
            return self._unknown(call, sign, *parts)
        if isinstance(call, sympy.Min | sympy.Max):
            order = "<=" if isinstance(call, sympy.Min) else ">="
            slots = [f"{{{index + 1}}}" for index in range(len(parts))]
            bounds = " ".join(f"({order} {{0}} {slot})" for slot in slots)
            attained = " ".join(f"(= {{0}} {slot})" for slot in slots)
            return self._unknown(call, f"(and {bounds} (or {attained}))", *parts)
        arguments = (normal_form(substitute(part, self._unfolded)) for part in call.args)
        return self._unknown((call.func, *arguments), None, *parts)

    def _unknown(self, key: object, meaning: str | None, *parts: Smt) -> Smt:
        """The unknown for this key. In `meaning`, {0} is the unknown and {1}, … are its parts."""
        if key not in self._unknowns:
            name = f"u{len(self._unknowns)}"
            unknown = self._unknowns[key] = Smt(name, frozenset({name}))
            self.meanings[name] = [fill(meaning, unknown, *parts)] if meaning else []
            self.ingredients[name] = frozenset()
        unknown = self._unknowns[key]
        self.ingredients[unknown.text] |= unknowns_in(parts)
        return unknown


def _apply(operator: str, parts: list[Smt]) -> Smt:
    return Smt(f"({operator} {' '.join(part.text for part in parts)})", unknowns_in(parts))


def _is_small_rational(exponent: Expr) -> bool:
    return bool(exponent.is_Rational and max(abs(exponent.p), exponent.q) <= HIGHEST_DEGREE)
