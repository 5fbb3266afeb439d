"""What a claim says, and the two rules that settle it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from verify.kernel.logic import obligations, restate
from verify.kernel.theorem import Theorem, _derived, require
from verify.terms.binding import substitute
from verify.terms.definedness import defined
from verify.terms.formulas import all_of, implies, negation
from verify.terms.notation import Notation
from verify.terms.term import FORMULA, Term, make, symbols_in


@dataclass(frozen=True)
class Statement:
    """Wherever the assumptions are defined and true, so are the conclusions."""

    assumptions: tuple[Term, ...]
    conclusions: tuple[Term, ...]

    @cached_property
    def hypotheses(self) -> tuple[Term, ...]:
        return _with_conditions(self.assumptions)

    @cached_property
    def goal(self) -> Term:
        return all_of(*_with_conditions(self.conclusions))

    def contrary(self, values: Mapping[Term, Term]) -> list[Term]:
        """What makes the values a counterexample. It is true for any symbols that they leave."""
        parts = *self.hypotheses, negation(self.goal)
        return [*obligations(values), *(substitute(part, values) for part in parts)]

    def __str__(self) -> str:
        notation = Notation(*self.assumptions, *self.conclusions)
        text = notation.write(all_of(*self.conclusions))
        if self.assumptions:
            text = f"if {notation.write(all_of(*self.assumptions))}, then {text}"
        if symbols := symbols_in(*self.assumptions, *self.conclusions):
            text = f"for all {', '.join(map(notation.declared, symbols))}: {text}"
        return "; where ".join(filter(None, [text, "; ".join(notation.definitions())]))


def _with_conditions(formulas: tuple[Term, ...]) -> tuple[Term, ...]:
    return tuple(dict.fromkeys(part for each in formulas for part in (*defined(each), each)))


def establish(statement: Statement, theorem: Theorem) -> Theorem:
    require(statement.conclusions, "nothing is concluded")
    require(set(theorem.hypotheses) <= set(statement.hypotheses), "it needs more than is assumed")
    proved = restate(statement.goal, theorem)
    return _derived("claim", statement.goal, proved, hypotheses=statement.hypotheses)


def refute(statement: Statement, values: Mapping[Term, Term], theorem: Theorem) -> Theorem:
    """That the statement is false, from a theorem that the values are a counterexample."""
    require(not theorem.hypotheses, "a counterexample cannot rest on an assumption")
    proved = restate(all_of(*statement.contrary(values)), theorem)
    # As a value and not an argument, the formula is closed: no substitution reaches it.
    formula = implies(all_of(*statement.hypotheses), statement.goal)
    return _derived("claim", make("refuted", value=formula, sort=FORMULA), proved)
