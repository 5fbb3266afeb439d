"""Looks for exact points: one that meets the assumptions, or one that refutes a conclusion."""

import random
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import sympy
from sympy import Symbol
from sympy.logic.boolalg import Boolean

from verify.errors import InputError
from verify.exact.logic.formulas import exact_term, sign_conditions
from verify.exact.logic.solver import GIVE_UP_CPU_SECONDS, suggest_values
from verify.exact.logic.truth import Point, truth_at
from verify.kernel.parser import parse_number
from verify.ledger.knowledge import Knowledge

RANDOM_TRIES = 150

_SIZES = [
    sympy.Rational(n, 100) for n in (0, 1, 20, 50, 60, 80, 100, 100, 150, 200, 300, 500, 4000)
]


def exact_point(values: Mapping[Symbol, Any]) -> Point:
    """A point whose entries were given as SymPy numbers, integers or text."""
    point = {}
    for symbol, value in values.items():
        number = parse_number(value, str(symbol)) if isinstance(value, str) else exact_term(value)
        if not isinstance(symbol, Symbol) or number.free_symbols:
            raise InputError(f"a point maps symbols to numbers, not {symbol!r} to {value}")
        point[symbol] = number
    return point


def satisfies(knowledge: Knowledge, formulas: Sequence[Boolean], point: Point) -> bool:
    """Whether every formula is, for certain, defined and true at the point."""
    return _first_satisfying(knowledge, formulas, [point]) is not None


def find_point(knowledge: Knowledge, formulas: Sequence[Boolean], hint: Point) -> Point | None:
    """A point that satisfies the formulas, trying those that agree with the hint first."""
    return _first_satisfying(knowledge, formulas, _candidates(knowledge, formulas, hint))


def _first_satisfying(
    knowledge: Knowledge, formulas: Sequence[Boolean], points: Iterable[Point]
) -> Point | None:
    variables = knowledge.variables_in(*formulas)
    conditions = [c for variable in variables for c in sign_conditions(variable)]
    for formula in formulas:
        conditions += [*knowledge.domain(formula), formula]
    unfolded = [knowledge.unfold(condition) for condition in dict.fromkeys(conditions)]
    for point in points:
        complete = all(v in point and (point[v].is_Integer or not v.is_integer) for v in variables)
        if complete and all(truth_at(condition, point) for condition in unfolded):
            return point
    return None


def _candidates(knowledge: Knowledge, formulas: Sequence[Boolean], hint: Point) -> Iterator[Point]:
    variables = knowledge.variables_in(*formulas)
    yield {variable: hint.get(variable, sympy.S.One) for variable in variables}
    translate = knowledge.abstraction.translate
    defined = [condition for formula in formulas for condition in knowledge.domain(formula)]
    values = suggest_values(
        [translate(formula) for formula in (*formulas, *defined)],
        [translate(variable) for variable in variables],
        knowledge.abstraction,
    )
    if values is not None:
        yield dict(zip(variables, values, strict=True))
    draws = random.Random(0)

    def draw(variable: Symbol) -> sympy.Expr:
        if variable in hint and draws.random() < 0.5:
            return hint[variable]
        return draws.choice(_SIZES) * (1 if variable.is_nonnegative else draws.choice((1, -1)))

    # A point at which two sides are equal takes long to settle, and a true identity has no others.
    deadline = time.process_time() + GIVE_UP_CPU_SECONDS
    for _ in range(RANDOM_TRIES):
        if time.process_time() > deadline:
            return
        yield {variable: draw(variable) for variable in variables}
