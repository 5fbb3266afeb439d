"""Which SymPy formulas a proof may state, and where they are defined."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache, lru_cache
from itertools import combinations, islice, product
from typing import Any

import sympy
from sympy import Basic, Expr, Symbol
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean, BooleanAtom

from verify.errors import InputError
from verify.kernel.balls import sign_of
from verify.terms.normal import Phi, phi

SMOOTH_FUNCTIONS = (
    sympy.exp, sympy.log, sympy.sin, sympy.cos, sympy.tan, sympy.atan, sympy.sinh, sympy.cosh,
    sympy.tanh, sympy.erf, sympy.erfc, Phi, phi,
)  # fmt: skip
KINKED_FUNCTIONS = (sympy.Abs, sympy.sign, sympy.Min, sympy.Max)
CONNECTIVES = (sympy.And, sympy.Or, sympy.Not, sympy.Implies, sympy.Equivalent)

# The strongest come first.
_SIGNS = {
    "positive": ">", "negative": "<", "nonnegative": ">=", "nonpositive": "<=", "nonzero": "!=",
}  # fmt: skip
_GUESSES = {
    "positive": {1}, "negative": {-1}, "nonnegative": {0, 1}, "nonpositive": {-1, 0}, "zero": {0},
}  # fmt: skip


def check_formula(formula: Any) -> None:
    """Refuse anything but relations between exact real terms, joined by connectives."""
    if isinstance(formula, bool | BooleanAtom):
        raise InputError(
            f"a statement became {formula} before the checker saw it: write equations as "
            "Eq(a, b), and pass evaluate=False to Eq, Ge, Gt, Le or Lt if SymPy decides it early"
        )
    if isinstance(formula, CONNECTIVES):
        for part in formula.args:
            check_formula(part)
    elif isinstance(formula, Relational):
        check_term(formula.lhs)
        check_term(formula.rhs)
    else:
        raise InputError(f"{formula} is not an equation, an inequality or a combination of them")


def check_term(term: Any) -> None:
    compound = (sympy.Add, sympy.Mul, sympy.Pow, *SMOOTH_FUNCTIONS, *KINKED_FUNCTIONS)
    for part in sympy.preorder_traversal(term):
        if isinstance(part, sympy.Float):
            raise InputError(f"the float {part} is not exact: write it as sympy.Rational('1.15')")
        if isinstance(part, Symbol):
            if part.assumptions0 not in _understood_assumptions():
                raise InputError(f"the symbol {part} may only be real, an integer or of one sign")
        elif not (isinstance(part, (sympy.Rational, *compound)) or part in (sympy.pi, sympy.E)):
            raise InputError(f"a proof cannot reason about {part}")


@cache
def _understood_assumptions() -> list[dict[str, bool]]:
    kinds = product(("commutative", "real", "integer"), ("commutative", *_SIGNS))
    return [Symbol("x", **dict.fromkeys(kind, True)).assumptions0 for kind in kinds]


def compare(left: Any, operator: str, right: Any) -> Relational:
    """A relation that SymPy leaves alone. It would settle constants in floating point."""
    return sympy.Rel(left, right, operator, evaluate=False)


def sign_conditions(symbol: Symbol) -> list[Relational]:
    """What a symbol's own assumptions, such as `positive=True`, say of its sign."""
    signs = (operator for name, operator in _SIGNS.items() if getattr(symbol, f"is_{name}"))
    return [compare(symbol, operator, 0) for operator in islice(signs, 1)]


def domain_conditions(node: Basic, interior: bool = False) -> Iterator[Relational]:
    """What must hold for every part to be a real number, the innermost part first."""
    for part in sympy.postorder_traversal(node):
        if isinstance(part, sympy.log):
            yield compare(part.args[0], ">", 0)
        elif isinstance(part, sympy.tan):
            yield compare(sympy.cos(part.args[0]), "!=", 0)
        elif isinstance(part, sympy.Pow):
            if not part.exp.is_Integer:
                closed = part.exp.is_Rational and part.exp > 0 and not interior
                yield compare(part.base, ">=" if closed else ">", 0)
            elif part.exp < 0:
                yield compare(part.base, "!=", 0)


def substitute(node: Basic, values: Mapping[Any, Any]) -> Basic:
    """Replace all at once, without letting SymPy decide any relation."""
    if isinstance(node, Relational):
        return compare(substitute(node.lhs, values), node.rel_op, substitute(node.rhs, values))
    if isinstance(node, CONNECTIVES):
        return node.func(*(substitute(part, values) for part in node.args))
    if node in values:
        return values[node]
    parts = tuple(substitute(part, values) for part in node.args)
    if parts == node.args:
        return node
    if not (node.is_Add or node.is_Mul):
        ordered = combinations(parts, 2) if isinstance(node, sympy.Min | sympy.Max) else ()
        for part in (*parts, *(left - right for left, right in ordered)):
            _check_guessed_signs(part)
    return node.func(*parts)


@lru_cache(maxsize=4096)
def _check_guessed_signs(term: Expr) -> None:
    """SymPy simplifies on the signs that floating point gives to constants. Arb must agree."""
    for part in term.args:
        _check_guessed_signs(part)
    constant = term.as_independent(*term.free_symbols)[0] if term.free_symbols else term
    if constant.is_Atom:
        return
    guesses = [signs for name, signs in _GUESSES.items() if getattr(constant, f"is_{name}")]
    if guesses and sign_of(constant) not in set.intersection(*guesses):
        raise InputError(f"SymPy may misjudge the sign of {constant}, so it cannot be substituted")


def conjuncts(formula: Boolean) -> tuple[Boolean, ...]:
    return tuple(formula.args) if isinstance(formula, sympy.And) else (formula,)


def symbols_in(*nodes: Basic) -> list[Symbol]:
    """The free symbols, in an order that is the same in every process."""
    return sorted(set().union(*(node.free_symbols for node in nodes)), key=sympy.default_sort_key)


def check_names(symbols: Iterable[Symbol]) -> None:
    """SymPy tells `Symbol("x")` from `Symbol("x", real=True)`. A reader or a witness cannot."""
    meanings: dict[str, Symbol] = {}
    for symbol in symbols:
        if meanings.setdefault(str(symbol), symbol) != symbol:
            raise InputError(
                f"two different symbols are called {symbol}: declare it once, with one set of "
                "assumptions such as real=True"
            )


def exact_term(value: Any) -> Expr:
    """A SymPy term from a term or an integer. Unlike `sympify`, it never evaluates text."""
    try:
        term = sympy.sympify(value, strict=True)
    except sympy.SympifyError:
        raise InputError(f"{value!r} is not a SymPy expression") from None
    check_term(term)
    return term
