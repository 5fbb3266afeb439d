"""An inequality on a box, from steps that the interval checker accepts."""

from collections.abc import Mapping, Sequence
from typing import Any

from verify.kernel.algebra import OPAQUE
from verify.kernel.boxes import checker, problems
from verify.kernel.constants import first_unmet
from verify.kernel.theorem import CERTIFIED, Theorem, _derived, require
from verify.terms.definedness import defined
from verify.terms.formulas import all_of, compare
from verify.terms.term import Term, free, steps, unnamed

Ranges = Mapping[Term, tuple[Term, Term]]


def box_problem(formula: Term, ranges: Ranges) -> problems.Problem:
    """The inequality as the checker takes it."""
    require(formula.op in ("<", "<=", ">", ">="), "a box takes an inequality")
    names = [symbol.value for symbol in ranges]
    require(len({*names}) == len(names), "two variables have the same name")
    require(free(formula) <= set(ranges), "a variable has no range")
    sides = [unnamed(side) for side in formula.args]
    ends = [unnamed(end) for pair in ranges.values() for end in pair]
    parts = (part for term in (*sides, *ends) for part in steps(term))
    require(not any(part in OPAQUE for part in parts), "it is not elementary")
    require(not any(end.variables or first_unmet(end) for end in ends), "an end is no real number")
    box = dict(zip(names, map(problems.ordered_ends, names, ends[::2], ends[1::2]), strict=True))
    return problems.compare(sides[0], formula.op, sides[1], box)


def on_box(formula: Term, ranges: Ranges, proof: Sequence[Any]) -> Theorem:
    """That it is defined and true. That each variable lies in its range becomes a hypothesis."""
    checker.replay(box_problem(formula, ranges), proof)
    bounds = []
    for x, (low, high) in ranges.items():
        bounds += [compare(x, ">=", low), compare(x, "<=", high)]
    # Abbreviations may show arguments that the checker has not seen.
    shown = all_of(*defined(unnamed(formula)), formula)
    return _derived("Arb", shown, hypotheses=bounds, grounds=[CERTIFIED])
