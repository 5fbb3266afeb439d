"""What the report and the notebooks show of a step."""

from dataclasses import dataclass

import sympy

from verify.ledger.printing import plain
from verify.ledger.records import ClaimResult, Step
from verify.report.mathml import typeset

MARKS = {"holds": "✓", "fails": "✗", "undecided": "?"}

_CHECKS_OF_THE_PROOF = ("cases", "example", "use")
_BETWEEN_EQUATIONS = r", \quad "
_PREMISES = ("assume", "run", "at every step")


@dataclass(frozen=True)
class Line:
    """A statement. `latex` is None where it is prose, or where its LaTeX is not sound."""

    text: str
    latex: str | None


def lines_of(step: Step) -> list[Line]:
    """The step's statement, with a line for each part of a conjunction."""
    if isinstance(step.formula, sympy.And):
        parts = [Step(step.kind, plain(part), formula=part) for part in step.formula.args]
        return sorted(map(_line, parts), key=lambda line: line.text)
    line = _line(step)
    equations = (line.latex or "").split(_BETWEEN_EQUATIONS)
    if len(equations) > 1 and all(map(typeset, equations)):
        return [Line(equation, equation) for equation in equations]
    return [line]


def label_of(step: Step) -> str:
    return "check" if step.kind in _CHECKS_OF_THE_PROOF else step.kind


def assumptions_of(result: ClaimResult) -> list[Line]:
    return [line for step in result.steps if step.kind in _PREMISES for line in lines_of(step)]


def conclusions_of(result: ClaimResult) -> list[Line]:
    return [line for step in result.steps if step.kind == "conclude" for line in lines_of(step)]


def unchecked_grounds(result: ClaimResult) -> list[str]:
    """The textbook facts, rules and pen-and-paper steps that the claim takes on trust."""
    return list(result.relies_on[len(result.claims_used) :])


def _line(step: Step) -> Line:
    try:
        # A long numerator goes beside its fraction, where a line can break.
        latex = step.latex if step.formula is None else sympy.latex(step.formula, long_frac_ratio=6)
    except Exception:
        # A user's own SymPy function may bring a printer that raises.
        latex = None
    return Line(step.text, latex if isinstance(latex, str) and typeset(latex) else None)
