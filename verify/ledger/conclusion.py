"""Ends a proof: the assumptions can be met, and the conclusion follows or is refuted."""

from collections.abc import Sequence
from dataclasses import replace

import sympy
from sympy.logic.boolalg import Boolean

from verify.errors import InputError
from verify.exact.logic.facts import ALL_FACTS
from verify.exact.logic.formulas import check_names, compare, conjuncts, sign_conditions
from verify.exact.logic.truth import Point
from verify.ledger.argument import Argument, Box, Refutation
from verify.ledger.knowledge import Hints
from verify.ledger.points import exact_point, find_point, satisfies
from verify.ledger.records import Check, Step, Theorem, Witness, weakest

_REFUTED = "false at an exact point that meets the assumptions"
_BESIDE_THE_POINT = (
    "it fails at a point that was not shown to meet the assumptions and abbreviations, which a "
    "check does not see"
)
_LATE_STEP = 10**30


def check_assumptions_can_be_met(argument: Argument) -> None:
    """From contradictory assumptions anything would follow."""
    if not argument.assumptions:
        return
    text = "the assumptions can be met"
    time = argument.constrained_time
    if time is not None and (
        argument.knowledge.plainly_implies(compare(time, "<", _LATE_STEP))
        or argument.knowledge.plainly_implies(sympy.Not(sympy.And(*argument.first_steps)), tries=2)
    ):
        detail = "no run meets `always` at every step"
        argument.record(Step("example", text, "", "fails", detail=detail))
        return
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
    check_names(knowledge.variables_in(*against))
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
        record_refuting(argument, "conclude", check, "" if index else why)
    needed = (step for step in argument.steps if step.kind != "cross-check")
    argument.evidence = weakest(step.evidence for step in needed)


def record_refuting(argument: Argument, kind: str, check: Check, why: str) -> None:
    """Record a check. If it fails it is the refutation, unless there is as strong a one."""
    if check.witness and not _meets_assumptions(argument, check.witness):
        check = replace(check, verdict="undecided", witness=None, detail=_BESIDE_THE_POINT)
        if kind == "cross-check":
            argument.flaws.append(f"the cross-check that {check.text}: {_BESIDE_THE_POINT}")
    argument.record_check(kind, check, why)
    if check.verdict != "fails" or not check.witness:
        return
    earlier = argument.refutation
    if earlier is None or weakest([earlier.evidence, check.evidence]) != check.evidence:
        reason = f"it is not so that {check.text}" + (f": {check.detail}" if check.detail else "")
        argument.refutation = Refutation(check.witness, check.evidence, reason)


def _meets_assumptions(argument: Argument, witness: Witness) -> bool:
    """Whether the values that the witness gives to the proof's symbols are possible ones."""
    if any(str(symbol) in witness for symbol in argument.moving):
        return False
    named = [name for name in argument.knowledge.abbreviations if str(name) in witness]
    symbols = (*named, *argument.knowledge.variables_in(*argument.assumptions, *named))
    try:
        given = exact_point({s: witness[str(s)] for s in symbols if str(s) in witness})
    except InputError:
        return False
    if not given:
        return True
    formulas = [*argument.assumptions, *(compare(v, "==", x) for v, x in given.items())]
    return find_point(argument.knowledge, formulas, {**argument.example, **given}) is not None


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
    domain = tuple(map(knowledge.unfold, knowledge.domain(goal)))
    return Theorem(tuple(unfolded), tuple(map(knowledge.unfold, conjuncts(goal))), domain)


def _as_witness(point: Point) -> Witness:
    return {str(symbol): str(value) for symbol, value in point.items()}
