"""Decides whether matrices are equal for every size and every value of their symbols."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from verify.errors import InputError
from verify.exact.logic.formulas import check_names, symbols_in
from verify.exact.matrices.arithmetic import Exact, Floating, NoValueError, Values
from verify.exact.matrices.evaluation import Evaluation, is_constant
from verify.exact.matrices.instances import Instance, matrix_text
from verify.exact.matrices.rewriting import Rewriter
from verify.exact.matrices.rules import Rule
from verify.exact.matrices.terms import Term, common_shape, parts_of, scalars_in
from verify.exact.matrices.words import TooManyWordsError
from verify.kernel.balls import sign_of
from verify.results import Verdict

Equation = tuple[Term, Term]

# The sizes to give the size symbols in turn: unequal ones to test a proof, small ones to refute.
# No proof is tested at size 1, where even the inverse of vvᵀ is defined.
TEST_SIZES = ((3, 2, 4), (2, 3), (4, 2, 3), (2,))
WITNESS_SIZES = ((2,), (2,), (1,), (2, 3), (3, 2))
ROUNDS = 6
AGREEMENT = 1e-9


@dataclass(frozen=True)
class Decision:
    """Without `rules`, a verdict comes from exact arithmetic on particular matrices."""

    verdict: Verdict
    rules: tuple[Rule, ...] = ()
    witness: Mapping[str, str] | None = None
    reason: str = ""


def decide(equations: Sequence[Equation]) -> Decision:
    """Whether the equations hold together, wherever all their sides are defined.

    A proof counts only once the sides have been evaluated somewhere and agree there. So terms
    that are defined nowhere are never called equal.
    """
    sides = [side for equation in equations for side in equation]
    for equation in equations:
        common_shape("compare", *equation)
    _check_names(sides)
    if is_constant(*sides):
        return _by_arithmetic(equations, Instance(sides, [1], seed=0))

    rewriter = Rewriter()
    obstacle = _obstacle(rewriter, equations)
    rewritten = obstacle is None
    for instance in _instances(sides, TEST_SIZES if rewritten else WITNESS_SIZES, not rewritten):
        if rewritten and _agree_in_floats(equations, instance):
            return Decision("holds", tuple(rule for rule in Rule if rule in rewriter.used))
        if (decision := _by_arithmetic(equations, instance)).verdict == "fails":
            return decision
    if rewritten:
        return Decision("undecided", reason="no matrices were found for which it is defined")
    return Decision("undecided", reason=f"{obstacle}, and no small counterexample was found")


def _obstacle(rewriter: Rewriter, equations: Sequence[Equation]) -> str | None:
    """Why rewriting does not prove the equations, unless it does."""
    try:
        differs = any(rewriter.expand(left - right).words for left, right in equations)
    except TooManyWordsError as error:
        return str(error)
    return "the rules do not make the sides equal" if differs else None


def _instances(
    sides: Sequence[Term], sizes: Sequence[Sequence[int]], simple_first: bool
) -> Iterator[Instance]:
    for seed, (turn, chosen) in enumerate(product(range(ROUNDS), sizes)):
        yield Instance(sides, chosen, seed, quadratic=simple_first and turn == 0)


def _agree_in_floats(equations: Sequence[Equation], instance: Instance) -> bool:
    value = Evaluation(instance, Floating())
    try:
        gap = max(np.abs(value(left) - value(right)).max() for left, right in equations)
    except NoValueError:
        return False
    # By luck a general matrix may be drawn symmetric, and have a power that others lack.
    if any(_is_symmetric_by_luck(term, drawn) for term, drawn in value.known.items()):
        return False
    return bool(gap <= AGREEMENT * max(np.abs(part).max() for part in value.known.values()))


def _is_symmetric_by_luck(term: Term, drawn: Values) -> bool:
    unrestricted = term.op == "symbol" and term.data[1] in ("general", "positive", "invertible")
    return unrestricted and drawn.size > 1 and np.array_equal(drawn, drawn.T)


def _by_arithmetic(equations: Sequence[Equation], instance: Instance) -> Decision:
    value = Evaluation(instance, Exact())
    try:
        pairs = [(value(left), value(right)) for left, right in equations]
    except NoValueError:
        return Decision("undecided", reason="a side is undefined, or has no closed form")
    settled = True
    for number, (left, right) in enumerate(pairs, start=1):
        for entry in (left - right).flat:
            sign = sign_of(entry)
            if sign:
                which = f" of equation {number}" if len(pairs) > 1 else ""
                found = {f"left side{which}": left, f"right side{which}": right}
                witness = instance.described() | {k: matrix_text(v) for k, v in found.items()}
                return Decision("fails", witness=witness, reason="the sides differ at the witness")
            settled = settled and sign == 0
    return Decision("holds") if settled else Decision("undecided", reason="it is too close to call")


def _check_names(sides: Sequence[Term]) -> None:
    sizes = (size for part in parts_of(*sides) for size in part.shape)
    check_names(symbols_in(*sizes, *scalars_in(*sides)))
    meanings: dict[str, Term] = {}
    for part in parts_of(*sides):
        if part.op == "symbol" and meanings.setdefault(part.data[0], part) != part:
            raise InputError(f"two different matrices are called {part.data[0]}")
