"""What the terminal, the report and the notebooks show of a claim and its steps."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from verify.ledger.records import ClaimResult, Step
from verify.report.latex import Latex
from verify.report.mathml import typeset
from verify.terms.term import Term

MARKS = {"holds": "✓", "fails": "✗", "undecided": "?"}

_CHECKS_OF_THE_PROOF = ("cases", "example", "use")
# Their text names a symbol, which their formula does not single out.
_SAID_IN_WORDS = ("obtain",)
_PREMISES = ("assume", "run", "at every step")


@dataclass(frozen=True)
class Row:
    """A step, with a line of LaTeX for each part of a conjunction.

    It has no lines where it is prose, or where its LaTeX is not sound. Its text is shown instead.
    """

    step: Step
    lines: tuple[str, ...]

    @property
    def label(self) -> str:
        return "check" if self.step.kind in _CHECKS_OF_THE_PROOF else self.step.kind

    @property
    def is_formula(self) -> bool:
        return _is_formula(self.step)

    @property
    def is_premise(self) -> bool:
        return self.step.kind in _PREMISES

    @property
    def is_conclusion(self) -> bool:
        return self.step.kind == "conclude"


def rows_of(result: ClaimResult) -> list[Row]:
    latex = Latex(step.formula for step in result.steps if step.formula)
    return [Row(step, _lines(step, latex)) for step in result.steps]


def listed(values: Mapping[str, str]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in values.items())


def _is_formula(step: Step) -> bool:
    return bool(step.formula and step.formula.op != "prose" and step.kind not in _SAID_IN_WORDS)


def _lines(step: Step, latex: Latex) -> tuple[str, ...]:
    if step.formula and _is_formula(step):
        with suppress(ValueError, RecursionError):
            parts = [latex.write(part) for part in _parts(step.formula)]
            if all(map(typeset, parts)):
                return tuple(parts)
    return ()


def _parts(formula: Term) -> list[Term]:
    if formula.op == "and" and formula.args:
        return [part for argument in formula.args for part in _parts(argument)]
    return [formula]
