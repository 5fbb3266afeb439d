"""Counterexamples: found by search, and confirmed by the kernel."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from verify.errors import InputError
from verify.kernel import logic
from verify.kernel.arithmetic import Exact, NoValueError
from verify.kernel.evaluation import Evaluation, by_arithmetic
from verify.kernel.statements import Statement, refute
from verify.kernel.theorem import NotShown, Theorem, require
from verify.search.knowledge import Knowledge
from verify.search.matching import Values
from verify.search.points import TRIES, has_matrices, satisfying
from verify.search.printing import show
from verify.search.prover import Prover
from verify.terms.analysis import WHOLE
from verify.terms.binding import substitute
from verify.terms.formulas import RELATIONS, all_of, negation
from verify.terms.intervals import evaluate, to_ball
from verify.terms.notation import Notation, written
from verify.terms.precision import precision
from verify.terms.term import ONE, ZERO, Term, everywhere_in, free, unnamed

MOST_CONFIRMATIONS = 6
LONGEST_EXACT = 40
DIGITS = 15


@dataclass(frozen=True)
class Counterexample:
    """`theorem` says that the statement is false. Symbols without a value may have any."""

    statement: Statement
    values: Mapping[Term, Term]
    theorem: Theorem

    def witness(self) -> dict[str, str]:
        return as_witness(self.values)

    def sides(self, known: Iterable[Theorem] = ()) -> dict[str, str]:
        """Both sides of the first relation that is false at the values.

        Equations among the `known` theorems give values to means and derivatives.
        """
        formula = substitute(all_of(*self.statement.conclusions), self.values)
        if closed_forms := [each for each in known if _gives_a_value(each.conclusion)]:
            formula = logic.replace(formula, *closed_forms).conclusion.args[1]
        while formula.op in ("and", "or", "not", "implies", "named") and formula.args:
            false = (p for p in formula.args if formula.op == "and" and truth(p) is not True)
            formula = next(false, formula.args[formula.op == "implies"])
        if formula.op not in (*RELATIONS, "iff"):
            return {"left": written(formula), "right": "true"}
        return dict(zip(("left", "right"), map(_value_text, formula.args), strict=True))


def _gives_a_value(formula: Term) -> bool:
    return formula.op == "=" and unnamed(formula.args[0]).op in ("derivative", "normal mean")


def find_counterexample(
    statement: Statement, hint: Mapping[Term, Term], tries: int = TRIES
) -> Counterexample | None:
    against = [*statement.hypotheses, negation(all_of(*statement.conclusions))]
    suspects: Iterator[Values] = islice(satisfying(against, hint, True, tries), MOST_CONFIRMATIONS)
    if tries > 1 and has_matrices(against) and all(p.op != "run" for p in everywhere_in(*against)):
        # Floating point misses a difference in the fortieth digit.
        suspects = chain(
            suspects, satisfying(against, hint, True, MOST_CONFIRMATIONS, exactly=True)
        )
    for values in suspects:
        if found := confirmed(statement, values):
            return found
    return None


def confirmed(statement: Statement, values: Mapping[Term, Term]) -> Counterexample | None:
    try:
        proofs = [_by_evaluation(each) for each in statement.contrary(values)]
        return Counterexample(statement, values, refute(statement, values, logic.together(*proofs)))
    except (NotShown, InputError):
        return None


def _by_evaluation(formula: Term) -> Theorem:
    """What is said of all steps of a run cannot be evaluated, and is proved instead."""
    with suppress(NotShown):
        return by_arithmetic(formula)
    require(not free(formula) and truth(formula) is None and formula.op != "not", "it is false")
    prover = Prover(Knowledge()).quick
    with suppress(NotShown):
        return prover.prove(formula)
    require(formula.op == "forall" and formula.args[0].value[0][0].sort[:4] == WHOLE[:4], "no run")
    (time,), body = formula.args[0].value
    first = prover.prove(substitute(body, {time: ZERO}))
    onward = logic.discharge(
        prover.supposing(body).prove(substitute(body, {time: time + ONE})), body
    )
    return logic.generalize(logic.induction(body, time, first, onward), time)


def as_witness(values: Mapping[Term, Term]) -> dict[str, str]:
    return {
        symbol.value: exact_text(values[symbol]) for symbol in sorted(values, key=lambda s: s.value)
    }


def exact_text(term: Term) -> str:
    """A column is written as a flat list."""
    term = unnamed(term)
    if term.op == "explicit":
        entries, width = [*map(exact_text, term.args)], int(term.shape[1].value)
        rows = [f"[{', '.join(entries[i : i + width])}]" for i in range(0, len(entries), width)]
        return f"[{', '.join(entries if width == 1 else rows)}]"
    if term.sort.base == "real" and not term.variables:
        return show(term)
    notation = Notation(term)
    return "; ".join([notation.write(term), *notation.definitions()])


def truth(formula: Term) -> bool | None:
    try:
        return Evaluation(Exact()).truth(formula)
    except NoValueError:
        return None


def _value_text(side: Term) -> str:
    if side.sort.base == "formula":
        return {True: "true", False: "false", None: written(side)}[truth(side)]
    try:
        value = Evaluation(Exact())(side)
    except NoValueError:
        return written(side)
    if side.sort.base == "real":
        return _number_text(value)
    rows = [[*map(_number_text, row)] for row in value]
    return str([row[0] for row in rows] if value.shape[1] == 1 else rows).replace("'", "")


def _number_text(value: Any) -> str:
    """A short fraction as it is, and any other number to digits that Arb certifies."""
    if value.op == "number" and len(show(value)) <= LONGEST_EXACT:
        return show(value)
    for bits in (128, 1024, 8192):
        with precision(bits):
            ball = to_ball(evaluate(value, {}))
            if ball.rel_accuracy_bits() > 4 * DIGITS:
                return str(ball.str(DIGITS, radius=False))
    return "0" if Exact().order(value, ZERO) == 0 else written(value)
