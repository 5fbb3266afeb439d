"""Prove an inequality on a box, or find where it fails."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from verify.errors import InputError
from verify.kernel.boxes.problems import compare, ends_as_text, ordered_ends, read_problem
from verify.kernel.constants import as_text, first_unmet, read_constant
from verify.results import OnProgress, ignore_progress
from verify.search.boxes.certificates import certificate_text
from verify.search.boxes.prover import Certification, decide
from verify.terms.deadline import OutOfTime, time_limit
from verify.terms.grammar import RELATIONS
from verify.terms.term import Term

if TYPE_CHECKING:
    import sympy

DEFAULT_TIMEOUT = 60

_NO_TIME_TO_READ = Certification("undecided", None, "time ran out while reading the claim")


def certify(claim: str, /, timeout: Any = DEFAULT_TIMEOUT, **box: Any) -> Certification:
    """Decide an inequality at every point of a box, within `timeout` seconds.

    Each keyword gives a variable's two ends, as text or numbers:

        certify("Phi(-x) < phi(x)/x", x=("0.1", "30")).verdict == "holds"

    Pass a name that Python reserves as `**{"lambda": (0, 1)}`. A pair given as `timeout` is the
    range of a variable of that name.
    """
    if isinstance(timeout, tuple | list):
        timeout, box = DEFAULT_TIMEOUT, {**box, "timeout": timeout}
    ranges = {name: ends_as_text(name, ends) for name, ends in box.items()}
    return certify_text(claim, ranges, timeout)


def certify_text(
    claim: str,
    ranges: Mapping[str, tuple[str, str]],
    timeout: float,
    on_progress: OnProgress = ignore_progress,
) -> Certification:
    try:
        with time_limit(timeout):
            result, proof = decide(read_problem(claim, ranges), on_progress)
    except OutOfTime:
        return _NO_TIME_TO_READ
    if result.verdict != "holds":
        return result
    return replace(result, certificate=certificate_text(claim, ranges, proof))


def certify_relation(
    relation: "sympy.Rel",
    box: "Mapping[sympy.Symbol, tuple[sympy.Expr, sympy.Expr]]",
    timeout: float = DEFAULT_TIMEOUT,
) -> Certification:
    """`certify` for a SymPy inequality. The witness is keyed by the symbols' names."""
    from verify.kernel.symbolic import from_sympy

    if getattr(relation, "rel_op", None) not in RELATIONS:
        raise InputError(
            f"expected an inequality with <, <=, > or >=, not {relation}; "
            "build one between numbers with evaluate=False, or SymPy decides it by rounding"
        )
    names = {symbol: str(symbol) for symbol in box}
    if len(set(names.values())) < len(names):
        raise InputError("two variables of the box have the same name")
    try:
        with time_limit(timeout):
            ranges = {
                name: ordered_ends(name, *(_exact_end(end, name) for end in box[symbol]))
                for symbol, name in names.items()
            }
            left, right = from_sympy(relation.lhs, names), from_sympy(relation.rhs, names)
            return decide(compare(left, relation.rel_op, right, ranges))[0]
    except OutOfTime:
        return _NO_TIME_TO_READ


def _exact_end(end: Any, name: str) -> Term:
    from verify.kernel.symbolic import from_sympy

    label = f"an end of the range of {name}"
    if not hasattr(end, "free_symbols"):
        return read_constant(as_text(end, label), label)
    if end.free_symbols or first_unmet(constant := from_sympy(end, {})):
        raise InputError(f"{label} must be a real number, not {end}")
    return constant
