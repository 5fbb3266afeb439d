"""Formulas: relations between terms, joined by connectives and quantifiers."""

from collections.abc import Sequence

from verify.errors import InputError
from verify.terms.binding import function_of
from verify.terms.term import FORMULA, ZERO, Sort, Term, free, make

RELATIONS = ("<", "<=", ">", ">=", "=", "!=")
SIGN_RELATIONS = {
    "positive": ">", "negative": "<", "nonnegative": ">=", "nonpositive": "<=", "nonzero": "!=",
}  # fmt: skip

TRUE, FALSE = make("and", sort=FORMULA), make("or", sort=FORMULA)


def compare(left: Term, relation: str, right: Term) -> Term:
    ordered = relation not in ("=", "!=")
    if left.sort[:2] != right.sort[:2] or (ordered and left.sort.base != "real"):
        raise InputError(f"the two sides of {relation} differ in shape or sort")
    if left.sort.base == "formula":
        raise InputError(f"{relation} compares values, not statements")
    return make(relation, left, right, sort=FORMULA)


def equation(left: Term, right: Term) -> Term:
    """That two values are equal, or two formulas equivalent."""
    return _joined("iff", left, right) if left.sort.base == "formula" else compare(left, "=", right)


def all_of(*formulas: Term) -> Term:
    return formulas[0] if len(formulas) == 1 else _joined("and", *formulas)


def any_of(*formulas: Term) -> Term:
    return formulas[0] if len(formulas) == 1 else _joined("or", *formulas)


def negation(formula: Term) -> Term:
    return _joined("not", formula)


def implies(condition: Term, result: Term) -> Term:
    return result if condition is TRUE else _joined("implies", condition, result)


def for_all(symbol: Term, formula: Term) -> Term:
    """For every value of the symbol's kind."""
    return make("forall", function_of([symbol], checked_formula(formula)), sort=FORMULA)


def for_all_of(symbols: Sequence[Term], formula: Term) -> Term:
    """For every value of those of the symbols that it speaks of."""
    for symbol in reversed(symbols):
        formula = for_all(symbol, formula) if symbol in free(formula) else formula
    return formula


def exists(symbol: Term, formula: Term) -> Term:
    return negation(for_all(symbol, negation(formula)))


def prose(text: str) -> Term:
    """A statement in words. Nothing else follows from it."""
    return make("prose", value=text, sort=FORMULA)


def conjuncts(formula: Term) -> list[Term]:
    if formula.op == "named":
        return conjuncts(formula.args[0])
    return [p for arg in formula.args for p in conjuncts(arg)] if formula.op == "and" else [formula]


def membership(sort: Sort, term: Term) -> list[Term]:
    """What a term must meet to be a value for a symbol of that sort."""
    whole = [make("integer", term, sort=FORMULA)] if sort.integer else []
    if sort.base == "real" and sort.kind in SIGN_RELATIONS:
        return [*whole, compare(term, SIGN_RELATIONS[sort.kind], ZERO)]
    if sort.base == "matrix" and sort.kind != "general":
        return [make("is", term, value=sort.kind, sort=FORMULA)]
    return whole


def declared_sort(term: Term) -> Sort:
    """A variable's sort, or that of a function symbol's values."""
    return term.args[0].sort if term.op == "call" else term.sort


def checked_formula(term: Term) -> Term:
    if term.sort.base != "formula":
        raise InputError("a value stands where a statement must: write an equation or inequality")
    return term


def _joined(connective: str, *formulas: Term) -> Term:
    return make(connective, *map(checked_formula, formulas), sort=FORMULA)
