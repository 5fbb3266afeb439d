"""The state of a proof in progress. `Proof` and `Run` are the author's ways to change it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import sympy
from sympy import Basic, Symbol
from sympy.logic.boolalg import Boolean

from verify.errors import InputError
from verify.exact.logic.facts import Fact, refutation
from verify.exact.logic.formulas import check_formula, compare, conjuncts
from verify.exact.logic.truth import Point
from verify.ledger.knowledge import Grounds, Hints, Knowledge, Known
from verify.ledger.points import exact_point
from verify.ledger.printing import plain
from verify.ledger.records import Check, Evidence, Step, Theorem, Witness, weakest

PROVER_SECONDS = 60.0
# Once a step is unproved the claim cannot hold, and the steps built on it would fail slowly.
_SKIPPED = "not checked, because an earlier step is unproved"

Citations = Iterable[Fact | Step]
Box = Mapping[Symbol, tuple[Any, Any]]


@dataclass(frozen=True)
class Refutation:
    witness: Witness
    evidence: Evidence
    reason: str


class Argument:
    def __init__(self) -> None:
        self.knowledge = Knowledge()
        self.steps: list[Step] = []
        self.assumptions: list[Boolean] = []
        # Points worth trying: the author's example, then where the prover met a false statement.
        self.example: Point = {}
        self.suspects: list[Point] = []
        # The time and state of a run, which stand for every step at once.
        self.moving: set[Symbol] = set()
        # The time of a run of which something is assumed at every step.
        self.constrained_time: Symbol | None = None
        # What that assumption and the update say of the run's first steps.
        self.first_steps: list[Boolean] = []
        self.claims_used: dict[str, None] = {}
        self.trusted: dict[str, None] = {}
        self.flaws: list[str] = []
        self.refutation: Refutation | None = None
        self.concluded = False
        self.evidence: Evidence | None = None
        self.theorem: Theorem | None = None
        self.depth = 0
        self._open_cases: list[Boolean] = []

    def record(self, step: Step) -> Step:
        step = replace(step, depth=self.depth, text=step.text or plain(step.formula))
        self.steps.append(step)
        if step.verdict not in (None, "holds") and step.kind != "cross-check":
            trouble = step.detail or step.verdict
            self.flaws.append(f"step {len(self.steps)}, {_shortened(step.text)}: {trouble}")
        return step

    def record_check(self, kind: str, check: Check, why: str = "") -> Step:
        if kind != "cross-check":
            self.trusted.update(dict.fromkeys(check.relies_on))
        outcome = (check.verdict, check.evidence, check.checker, check.detail)
        return self.record(Step(kind, check.text, why, *outcome, typeset=check.latex))

    def record_premise(self, kind: str, premise: Boolean, why: str, gap: str | None) -> None:
        self.record(
            Step(kind, "", why, "undecided" if gap else None, detail=gap or "", formula=premise)
        )

    def begin_step(self, top_level: str | None = None) -> None:
        """Checks that a step may stand here. `top_level` names one that no block may hold."""
        if self.concluded:
            raise InputError("a proof ends with its conclusion; only cross-checks may follow")
        if top_level and self.depth:
            raise InputError(f"{top_level} cannot stand inside a case or an induction")
        self._close_cases()

    def hints(self, citations: Citations) -> Hints:
        facts, statements = [], []
        for cited in citations:
            if isinstance(cited, Fact):
                facts.append(self._tested(cited))
            elif isinstance(cited, Step):
                # A step from a finished case is known only under that case's condition.
                statements += [k for k in self.knowledge.known if k.formula == cited.formula]
            else:
                raise InputError(f"`using` takes facts and earlier steps, not {cited!r}")
        return Hints(facts, statements)

    def gap_in_domain(self, node: Basic, hints: Hints) -> str | None:
        """Why the term or formula might be undefined here, if it might."""
        for condition in self.knowledge.domain(node):
            if Known(condition) not in self.knowledge.known:
                grounds = self.knowledge.grounds_for(condition, hints)
                if grounds is None:
                    return f"it may be undefined: {plain(condition)} was not shown"
                self.knowledge.known.append(Known(condition, grounds.evidence))
        return None

    def derive(
        self, kind: str, goal: Boolean, hints: Hints, why: str = "", box: Box | None = None
    ) -> Step:
        """Check a statement, record the step, and know the statement if it follows."""
        check_formula(goal)
        outcome: Grounds | str | None = _SKIPPED if self.flaws else self.gap_in_domain(goal, hints)
        if outcome is None:
            outcome = self._on_box(goal, box, hints) if box else self._from_knowledge(goal, hints)
        if isinstance(outcome, str):
            return self.record(Step(kind, "", why, "undecided", detail=outcome, formula=goal))
        evidence = weakest([outcome.evidence, self.knowledge.evidence_of_domain(goal)])
        self.knowledge.known.append(Known(goal, evidence))
        facts = "; ".join(fact.name for fact in hints.facts)
        found = (evidence, outcome.checker, facts and f"using: {facts}")
        return self.record(Step(kind, "", why, "holds", *found, formula=goal))

    @contextmanager
    def supposing(self, kind: str, condition: Boolean, why: str) -> Iterator[None]:
        """A block in which the condition is known. What it shows is kept as an implication."""
        check_formula(condition)
        self.record_premise(kind, condition, why, self.gap_in_domain(condition, Hints()))
        known, outer_cases = self.knowledge.known, self._open_cases
        start = len(known)
        known.append(Known(condition))
        self._open_cases = []
        self.depth += 1
        try:
            yield
            self._close_cases()
        finally:
            self.depth -= 1
            self._open_cases = outer_cases
            known[start:] = [
                Known(sympy.Implies(condition, part), inner.evidence)
                for inner in known[start + 1 :]
                for part in conjuncts(inner.formula)
            ]

    @contextmanager
    def case(self, condition: Boolean, why: str) -> Iterator[None]:
        if self.concluded:
            self.begin_step()
        with self.supposing("case", condition, why):
            yield
        self._open_cases.append(condition)

    def is_moving(self, *nodes: Basic) -> bool:
        return not self.moving.isdisjoint(self.knowledge.variables_in(*nodes))

    def _close_cases(self) -> None:
        if not self._open_cases:
            return
        cases, self._open_cases = self._open_cases, []
        grounds = self.knowledge.grounds_for(sympy.Or(*cases), Hints())
        text = "the cases cover everything"
        if grounds is None:
            self.record(Step("cases", text, verdict="undecided", detail="the cases leave a gap"))
        else:
            self.record(Step("cases", text, "", "holds", grounds.evidence, grounds.checker))

    def _tested(self, fact: Fact) -> Fact:
        if fact.name not in self.trusted and (point := refutation(fact)) is not None:
            self.flaws.append(f"the fact “{fact.name}” is false at {point}")
        self.trusted[fact.name] = None
        return fact

    def _from_knowledge(self, goal: Boolean, hints: Hints) -> Grounds | str:
        return self.knowledge.grounds_for(goal, hints) or "it was not shown to follow"

    def _on_box(self, goal: Boolean, box: Box, hints: Hints) -> Grounds | str:
        from verify.search.boxes.api import certify_relation

        lows, highs = (exact_point({v: pair[end] for v, pair in box.items()}) for end in (0, 1))
        ends = {variable: (lows[variable], highs[variable]) for variable in box}
        evidence: list[Evidence] = ["certified"]
        for variable, (low, high) in ends.items():
            for bound in (compare(variable, ">=", low), compare(variable, "<=", high)):
                if (grounds := self.knowledge.grounds_for(bound, hints)) is None:
                    return f"the box may not cover the assumptions: {plain(bound)} was not shown"
                evidence.append(grounds.evidence)
        for part in conjuncts(self.knowledge.unfold(goal)):
            result = certify_relation(part, ends, PROVER_SECONDS)
            if result.verdict != "holds":
                by_name = {str(variable): variable for variable in ends}
                found = {by_name[name]: value for name, value in (result.witness or {}).items()}
                self.suspects.append(exact_point(found))
                return str(result.reason)
        return Grounds(weakest(evidence), "Arb")


def all_of(formulas: Sequence[Boolean]) -> Boolean:
    if not formulas:
        raise InputError("a step needs a statement")
    for formula in formulas:
        check_formula(formula)
    return sympy.And(*formulas)


def _shortened(text: str, length: int = 80) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"
