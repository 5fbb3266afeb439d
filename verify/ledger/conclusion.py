"""Ends a proof: the assumptions can be met, and the conclusion follows or is refuted."""

from collections.abc import Sequence
from dataclasses import replace

import sympy
from sympy.logic.boolalg import Boolean

from verify.exact.logic.facts import ALL_FACTS
from verify.exact.logic.formulas import conjuncts, sign_conditions
from verify.exact.logic.truth import Point
from verify.ledger.argument import Argument, Box, Refutation
from verify.ledger.knowledge import Hints
from verify.ledger.points import find_point, satisfies
from verify.ledger.records import Check, Step, Theorem, Witness, weakest

_REFUTED = "false at an exact point that meets the assumptions"


def check_assumptions_can_be_met(argument: Argument) -> None:
    """From contradictory assumptions anything would follow."""
    if not argument.assumptions:
        return
    text = "the assumptions can be met"
    point = find_point(argument.knowledge, argument.assumptions, argument.example)
    if point is not None:
        argument.example = {**argument.example, **point}
        where = ", ".join(f"{name} = {value}" for name, value in _as_witness(point).items())
        argument.record(Step("example", text, verdict="holds", checker="Arb", detail=f"at {where}"))
    elif argument.knowledge.is_contradictory(list(ALL_FACTS.values())):
        argument.record(Step("example", text, "", "fails", detail="they are contradictory"))
    else:
        advice = "no point was found that meets them; give one with assume(..., example=...)"
        argument.record(Step("example", text, "", "undecided", detail=advice))


def conclude_formula(
    argument: Argument, goal: Boolean, hints: Hints, box: Box | None, suspect: Point, why: str
) -> None:
    knowledge = argument.knowledge
    against = [*argument.assumptions, sympy.Not(goal)]
    # A point does not say what a run does at every step.
    testable = not argument.moving
    if suspect and testable and satisfies(knowledge, against, suspect):
        argument.record(Step("conclude", why=why, formula=goal))
        _refute(argument, {v: suspect[v] for v in knowledge.variables_in(*against)})
        return
    step = argument.derive("conclude", goal, hints, why, box)
    if step.verdict == "holds":
        cited = (earlier.evidence for earlier in argument.steps if _is_unlinked(earlier))
        argument.evidence = weakest([step.evidence, *cited])
        argument.theorem = _theorem(argument, goal) if testable else None
    elif testable:
        hint = {**argument.example, **(argument.suspects[-1] if argument.suspects else {})}
        if (point := find_point(knowledge, against, hint)) is not None:
            _refute(argument, point)


def conclude_checks(argument: Argument, checks: Sequence[Check], why: str) -> None:
    """Nothing tells which earlier steps such a conclusion needs, so all count."""
    for index, check in enumerate(checks):
        argument.record_check("conclude", check, "" if index else why)
        refute_by(argument, check)
    needed = (step for step in argument.steps if step.kind != "cross-check")
    argument.evidence = weakest(step.evidence for step in needed)


def refute_by(argument: Argument, check: Check) -> None:
    """Keep a failed check as the claim's refutation, unless there is as strong a one."""
    if check.verdict != "fails" or not check.witness:
        return
    earlier = argument.refutation
    if earlier is None or weakest([earlier.evidence, check.evidence]) != check.evidence:
        reason = f"it is not so that {check.text}" + (f": {check.detail}" if check.detail else "")
        argument.refutation = Refutation(check.witness, check.evidence, reason)


def _is_unlinked(step: Step) -> bool:
    """Whether a step gave no formula, so that nothing tells if the conclusion needs it."""
    return step.kind in ("cite", "show") and step.formula is None


def _refute(argument: Argument, point: Point) -> None:
    argument.steps[-1] = replace(
        argument.steps[-1], verdict="fails", evidence="certified", checker="Arb", detail=_REFUTED
    )
    argument.refutation = Refutation(_as_witness(point), "certified", _REFUTED)


def _theorem(argument: Argument, goal: Boolean) -> Theorem:
    knowledge = argument.knowledge
    variables = knowledge.variables_in(goal, *argument.assumptions)
    conditions = [condition for v in variables for condition in sign_conditions(v)]
    for assumption in argument.assumptions:
        conditions += [*knowledge.domain(assumption), assumption]
    unfolded = dict.fromkeys(knowledge.unfold(condition) for condition in conditions)
    return Theorem(tuple(unfolded), tuple(map(knowledge.unfold, conjuncts(goal))))


def _as_witness(point: Point) -> Witness:
    return {str(symbol): str(value) for symbol, value in point.items()}
