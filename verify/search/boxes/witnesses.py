"""Points at which a claim fails. Each is confirmed from the claim as typed, by exact means."""

import itertools
import math
import random
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from verify.kernel.boxes.goals import FIRST_BITS, Box, Point, enclosure, ranges_at
from verify.kernel.boxes.problems import Problem
from verify.kernel.constants import first_unmet, sign
from verify.search.boxes.cuts import as_fraction, cut_between
from verify.terms.intervals import evaluate
from verify.terms.precision import precision
from verify.terms.term import Term, number, plug_in

_BISECTIONS = 150
_BISECTION_BITS = 256
_MOST_CORNERS = 16
_TIDY_DIGITS = (1, 2, 3, 4, 6, 9, 12, 18)


@dataclass(frozen=True)
class Counterexample:
    """`fault` says why the claim is undefined at the point. If None, the claim is false there."""

    point: Point
    fault: str | None = None


def confirm(problem: Problem, point: Point) -> Counterexample | None:
    """The point as a witness, if it lies in the box and the claim certainly fails there."""
    value = plug_in(problem.excess, point)
    if unmet := first_unmet(value):
        condition, certain = unmet
        witness = Counterexample(point, condition.fault) if certain else None
    else:
        witness = (
            Counterexample(point) if sign(value) in ((-1, 0) if problem.strict else (-1,)) else None
        )
    return witness if witness and _contains(problem.box, point) else None


def tidied(problem: Problem, witness: Counterexample) -> Counterexample:
    """The witness with as few decimals as still fail in the same way."""
    for name in problem.box:
        value = witness.point[name]
        if value.op != "number" or value.value.denominator <= 100:
            continue
        above, below = value.value.as_integer_ratio()
        zeros = max(0, int(math.log10(below) - math.log10(abs(above))))
        for digits in (0, *(zeros + extra for extra in _TIDY_DIGITS)):
            if 10**digits >= below:
                break
            found = confirm(problem, {**witness.point, name: number(round(value.value, digits))})
            if found and found.fault == witness.fault:
                witness = found
                break
    return witness


def sample(problem: Problem, count: int, undefined_too: bool = False) -> Counterexample | None:
    """Try the corners and some seeded points, preferring one where the claim is plainly false."""
    undefined = None
    for point in _sample_points(problem.box, count):
        with precision(FIRST_BITS):
            promising = evaluate(problem.excess, ranges_at(point))[1] < 0
        if (promising or undefined_too) and (witness := confirm(problem, point)):
            if witness.fault is None:
                return witness
            undefined = undefined or witness
    return undefined if undefined_too else None


def zero_between(term: Term, above: Point, below: Point) -> tuple[Point | None, Box]:
    """An exact zero between points where the term is > 0 and ≤ 0, and a small box around one."""
    for name in above:
        moved = {**above, name: below[name]}
        if sign(plug_in(term, moved)) != 1:
            break
        above = moved
    ends = [above[name], below[name]]
    if sign(plug_in(term, moved)) == 0:
        return moved, {}
    rising = sign(ends[1] - ends[0]) == 1
    for _ in range(_BISECTIONS):
        with precision(_BISECTION_BITS):
            cut = cut_between(*(ends if rising else ends[::-1]))
        if cut is None or (found := sign(plug_in(term, {**above, name: cut}))) is None:
            break
        if found == 0:
            return {**above, name: cut}, {}
        ends[found < 0] = cut
    low, high = ends if rising else ends[::-1]
    return None, {**{other: (x, x) for other, x in above.items()}, name: (low, high)}


def _contains(box: Box, point: Point) -> bool:
    return all(
        point[name] in (low, high) or {sign(point[name] - low), sign(high - point[name])} <= {0, 1}
        for name, (low, high) in box.items()
    )


def _sample_points(box: Box, count: int) -> Iterator[Point]:
    for corner in itertools.islice(itertools.product(*box.values()), _MOST_CORNERS):
        yield dict(zip(box, corner, strict=True))
    with precision(FIRST_BITS):
        spans = {name: [as_fraction(enclosure(end)[0]) for end in box[name]] for name in box}
    draw = random.Random(0)
    for _ in range(count if box else 0):
        point = {name: low for name, (low, _) in box.items()}
        for name, (low, high) in spans.items():
            if low < high:
                inside = low + (high - low) * Fraction(draw.randrange(1, 1009), 1009)
                point[name] = number(inside.limit_denominator(int(10_000 / (high - low)) + 1))
        yield point
