"""The steps that a claim is written in."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any

import sympy
from sympy import Symbol
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from verify.errors import InputError
from verify.exact.logic.formulas import compare, conjuncts, exact_term
from verify.ledger import conclusion
from verify.ledger.application import apply_claim
from verify.ledger.argument import Argument, Box, Citations, all_of
from verify.ledger.knowledge import Hints, Known
from verify.ledger.points import exact_point
from verify.ledger.printing import plain
from verify.ledger.records import Check, ClaimResult, Step
from verify.ledger.runs import Run

_BECAUSE = ", going back to: "


class Proof:
    """Handed to a claim's function. Every symbol is real, and `why` is a note for the reader."""

    def __init__(self, argument: Argument, result_of: Callable[[str], ClaimResult]) -> None:
        self._argument = argument
        self._result_of = result_of

    def assume(
        self, *conditions: Any, example: Mapping[Symbol, Any] | None = None, why: str = ""
    ) -> None:
        """Add hypotheses. `example` is a point that meets them, if the checker finds none."""
        argument = self._argument
        argument.begin_step(top_level="an assumption")
        argument.example = {**argument.example, **exact_point(example or {})}
        # SymPy turns `x > 0` into true for a positive x, which the checker knows anyway.
        stated = [condition for condition in conditions if condition is not sympy.true]
        for index, condition in enumerate(p for c in stated for p in conjuncts(all_of([c]))):
            if argument.is_moving(condition):
                raise InputError(f"{condition} speaks of the run: pass it to run() as `always`")
            gap = None
            if isinstance(condition, Relational):
                # Where a relation is true, it is defined.
                argument.knowledge.known += map(Known, argument.knowledge.domain(condition))
            else:
                gap = argument.gap_in_domain(condition, Hints())
            argument.record_premise("assume", condition, "" if index else why, gap)
            argument.assumptions.append(condition)
            argument.knowledge.known.append(Known(condition))

    def let(self, name: str, term: Any, why: str = "", shown_as: str = "") -> Symbol:
        """A new symbol that abbreviates the term. The name may be LaTeX, such as `p_+`.

        `shown_as` is a few words to print in place of a term that is too long to read.
        """
        self._argument.begin_step()
        symbol, term = sympy.Dummy(name, real=True), exact_term(term)
        self._argument.knowledge.define(symbol, term)
        if shown_as:
            typeset = rf"{sympy.latex(symbol)} = \text{{{shown_as}}}"
            self._argument.record(
                Step("let", f"{plain(symbol)} = {shown_as}", why, typeset=typeset)
            )
        else:
            self._argument.record(Step("let", why=why, formula=compare(symbol, "==", term)))
        return symbol

    def show(
        self,
        *statements: Boolean | Check,
        using: Citations = (),
        over: Box | None = None,
        why: str = "",
    ) -> Step:
        """Check that statements follow from what is known, and the facts and steps in `using`.

        With `over`, a box that covers the assumptions, the interval prover checks them instead.
        """
        argument = self._argument
        argument.begin_step()
        if checks := _checks_among(statements):
            steps = [
                argument.record_check("show", c, "" if i else why) for i, c in enumerate(checks)
            ]
            # The step that is returned stands for them all.
            return next((step for step in steps if step.verdict != "holds"), steps[-1])
        return argument.derive("show", all_of(statements), argument.hints(using), why, over)

    def case(self, condition: Boolean, why: str = "") -> AbstractContextManager[None]:
        """A `with` block for one case. Cases that follow each other must cover everything."""
        return self._argument.case(condition, why)

    def use(
        self,
        claim_id: str,
        *restated: Boolean,
        where: Mapping[Symbol, Any] | None = None,
        why: str = "",
    ) -> Step:
        """Take over another claim's conclusion, once its assumptions are shown to hold here.

        `where` substitutes for its symbols. `restated` puts the conclusion in this proof's terms.
        """
        result = self._cited(claim_id)
        if result.verdict != "holds":
            return self._record_citation(result, why)
        return apply_claim(self._argument, result, where or {}, restated, why)

    def cite(self, claim_id: str, why: str = "") -> Step:
        """Rest on another claim without taking over a formula. Its evidence counts."""
        return self._record_citation(self._cited(claim_id), why)

    def by_hand(self, text: str) -> None:
        """Name a step that no machine checks. It is listed, and nothing can be derived from it."""
        self._argument.begin_step()
        self._argument.trusted[text] = None
        self._argument.record(Step("by hand", text))

    def run(
        self,
        start: Mapping[Symbol, Any],
        update: Mapping[Symbol, Any],
        inputs: Sequence[Symbol] = (),
        always: Sequence[Boolean] = (),
        why: str = "",
    ) -> Run:
        """Define a sequence. `inputs` may change freely; `always` is assumed at every step."""
        self._argument.begin_step(top_level="a run")
        return Run(self._argument, start, update, inputs, always, why)

    def conclude(
        self,
        *statements: Boolean | Check,
        using: Citations = (),
        over: Box | None = None,
        test_at: Mapping[Symbol, Any] | None = None,
        why: str = "",
    ) -> None:
        """State what the claim says, and check it like `show`.

        If it does not follow, a counterexample is sought. `test_at` is a point to try first.
        """
        argument = self._argument
        argument.begin_step(top_level="the conclusion")
        conclusion.check_assumptions_can_be_met(argument)
        if checks := _checks_among(statements):
            conclusion.conclude_checks(argument, checks, why)
        else:
            goal, hints = all_of(statements), argument.hints(using)
            suspect = exact_point(test_at or {})
            conclusion.conclude_formula(argument, goal, hints, over, suspect, why)
        argument.concluded = True

    def cross_check(self, check: Check, why: str = "") -> None:
        """An independent test of the claim. It can refute the claim, but is not its evidence."""
        if not isinstance(check, Check):
            raise InputError(f"cross_check takes a check, such as sampled(...), not {check}")
        conclusion.record_refuting(self._argument, "cross-check", check, why)

    def _cited(self, claim_id: str) -> ClaimResult:
        self._argument.begin_step()
        self._argument.claims_used[claim_id] = None
        return self._result_of(claim_id)

    def _record_citation(self, result: ClaimResult, why: str) -> Step:
        text = f"{result.id} holds"
        if result.verdict != "holds":
            # Only the cause at the end of a chain of claims is worth repeating.
            cause = result.reason.rpartition(_BECAUSE)[2]
            detail = f"its verdict is “{result.verdict}”{_BECAUSE}{cause}"
            return self._argument.record(Step("cite", text, why, "undecided", detail=detail))
        return self._argument.record(
            Step("cite", text, why, "holds", result.evidence, "the ledger")
        )


def _checks_among(statements: Sequence[Boolean | Check]) -> list[Check]:
    checks = [statement for statement in statements if isinstance(statement, Check)]
    if checks and len(checks) < len(statements):
        raise InputError("one step takes either formulas or finished checks, not both")
    return checks
