"""Checks on matrices, and refutations that are put together from exact steps."""

from collections.abc import Sequence

from verify.errors import InputError
from verify.exact.matrices.evaluation import exact_value, is_constant
from verify.exact.matrices.identities import Equation, decide
from verify.exact.matrices.printing import as_latex, as_text
from verify.exact.matrices.terms import Term, checked, parts_of
from verify.ledger.records import Check, Step, Witness, weakest

_PARTIAL_OPERATIONS = ("inverse", "power", "entrywise")
LONGEST_NOTE = 120


def equal(left: Term | Sequence[Term], right: Term | Sequence[Term]) -> Check:
    """Whether two matrices, or two tuples of them, are equal wherever both are defined."""
    lefts, rights = (side if isinstance(side, tuple | list) else [side] for side in (left, right))
    if len(lefts) != len(rights) or not lefts:
        raise InputError(f"cannot compare {len(lefts)} matrices with {len(rights)}")
    return all_equal([(checked(a), checked(b)) for a, b in zip(lefts, rights, strict=True)])


def all_equal(equations: Sequence[Equation]) -> Check:
    decision = decide(equations)
    parts = list(parts_of(*(side for equation in equations for side in equation)))
    notes = [f"{part} = {part.args[0]}" for part in parts if part.op == "named"]
    notes = [note for note in notes if len(note) <= LONGEST_NOTE]
    if decision.rules and any(part.op in _PARTIAL_OPERATIONS for part in parts):
        notes.append("wherever both sides are defined")
    return Check(
        " and ".join(f"{as_text(left)} = {as_text(right)}" for left, right in equations),
        decision.verdict,
        "symbolic" if decision.rules or decision.verdict == "undecided" else "certified",
        "matrix rules" if decision.rules else "exact arithmetic",
        decision.witness,
        decision.reason or "; ".join(notes),
        r", \quad ".join(f"{as_latex(left)} = {as_latex(right)}" for left, right in equations),
        relies_on=tuple(map(str, decision.rules)),
    )


def unequal(left: Term, right: Term) -> Check:
    """Whether two particular matrices differ."""
    if not is_constant(checked(left), checked(right)):
        raise InputError("only explicit matrices can be shown to differ")
    decision = decide([(left, right)])
    text, latex = f"{left} ≠ {right}", rf"{as_latex(left)} \neq {as_latex(right)}"
    if decision.verdict == "undecided":
        return Check(text, "undecided", "certified", "Arb", None, decision.reason, latex)
    if decision.verdict == "holds":
        return Check(text, "fails", "certified", "Arb", {"both sides": str(left)}, "", latex)
    roughly = " and ".join(str(exact_value(side).evalf(6).tolist()) for side in (left, right))
    return Check(text, "holds", "certified", "Arb", None, f"they are about {roughly}", latex)


def refuted(text: str, by: Sequence[Step], witness: Witness) -> Check:
    """The statement fails at the witness, provided that all the steps which show it hold."""
    evidence = weakest(["certified", *(step.evidence for step in by)])
    if by and all(step.verdict == "holds" for step in by):
        return Check(text, "fails", evidence, "the steps above", witness)
    return Check(
        text, "undecided", evidence, "the steps above", None, "no counterexample was shown"
    )
