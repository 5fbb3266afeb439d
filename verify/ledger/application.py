"""Applies a proved claim inside another proof."""

from collections.abc import Mapping, Sequence
from typing import Any

from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean

from verify.errors import InputError
from verify.exact.logic.formulas import exact_term, substitute, symbols_in
from verify.ledger.argument import Argument, all_of
from verify.ledger.knowledge import Hints, Known
from verify.ledger.printing import plain
from verify.ledger.records import ClaimResult, Step, Theorem, weakest


def apply_claim(
    argument: Argument,
    result: ClaimResult,
    where: Mapping[Symbol, Any],
    restated: Sequence[Boolean],
    why: str,
) -> Step:
    if result.theorem is None:
        raise InputError(f"{result.id} concludes no formula to use; cite() it instead")
    values = _checked_values(result.id, result.theorem, where)
    text = f"the assumptions of {result.id} hold"
    evidence = [result.evidence]
    for term in values.values():
        if gap := argument.gap_in_domain(term, Hints()):
            return argument.record(Step("use", text, why, "undecided", detail=gap))
        evidence.append(argument.knowledge.evidence_of_domain(term))
    for assumption in (substitute(formula, values) for formula in result.theorem.assumptions):
        grounds = argument.knowledge.grounds_for(assumption, Hints())
        if grounds is None:
            gap = f"{plain(assumption)} was not shown"
            return argument.record(Step("use", text, why, "undecided", detail=gap))
        evidence.append(grounds.evidence)
    argument.record(Step("use", text, why, "holds", weakest(evidence), "SymPy, Z3"))
    taken = [Known(substitute(c, values), weakest(evidence)) for c in result.theorem.conclusions]
    defined = [Known(substitute(c, values), weakest(evidence)) for c in result.theorem.domain]
    argument.knowledge.known += [*defined, *taken]
    goal = all_of(restated or [known.formula for known in taken])
    return argument.derive(f"by {result.id}", goal, Hints(statements=taken))


def _checked_values(
    claim_id: str, theorem: Theorem, where: Mapping[Symbol, Any]
) -> dict[Symbol, Expr]:
    values = {symbol: exact_term(term) for symbol, term in where.items()}
    for symbol, term in values.items():
        if symbol not in symbols_in(*theorem.assumptions, *theorem.conclusions):
            raise InputError(f"{claim_id} has no symbol {symbol}")
        if symbol.is_integer and not term.is_integer:
            raise InputError(f"{claim_id} needs an integer for {symbol}, not {term}")
    return values
