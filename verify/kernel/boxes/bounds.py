"""Lower bounds of a goal's term from its first and second derivatives."""

from flint import arb

from verify.kernel.boxes.goals import Goal, Point, enclosure, ranges_at
from verify.kernel.constants import sign
from verify.terms.arithmetic import NOTHING_BUT_ZERO, Interval, add, is_bounded, mul, sub, to_ball
from verify.terms.intervals import evaluate
from verify.terms.term import Term, plug_in, variable


def mean_value_bound(goal: Goal) -> arb:
    """f(x) ≥ f(c) + min ∇f(box)·(x − c), which holds for any point c of the box."""
    centre = ranges_at(goal.corner)
    change = NOTHING_BUT_ZERO
    for name in goal.free:
        slope, x = goal.range_of(goal.slope(name)), variable(name)
        if not is_bounded(slope):
            return arb.nan()
        centre[x] = _best_centre(slope, *map(enclosure, goal.box[name]))
        change = add(change, mul(slope, sub(goal.range_of(x), centre[x])))
    return add(evaluate(goal.term, centre), change)[0]


def _best_centre(slope: Interval, low: Interval, high: Interval) -> Interval:
    """Baumann's centre, which gives the highest bound. It encloses a point of the true range."""
    if slope[0] >= 0 or slope[1] <= 0:
        return low if slope[0] >= 0 else high
    centre = ((slope[1] * low[0] - slope[0] * high[1]) / (slope[1] - slope[0])).mid()
    return (centre, centre) if low[1] < centre < high[0] else low if centre < high[0] else high


def hessian(goal: Goal) -> list[list[arb]] | None:
    """The lower triangle over the whole box, or None unless it is continuous there.

    The diagonal holds least values: a larger one only makes a matrix more positive.
    """
    rows: list[list[arb]] = []
    for i, name in enumerate(goal.free):
        curvatures = [goal.curvature(name, other) for other in goal.free[: i + 1]]
        ranges = [goal.range_of(curvature) for curvature in curvatures if curvature]
        if len(ranges) <= i or not all(map(is_bounded, ranges)):
            return None
        rows.append([*map(to_ball, ranges[:-1]), ranges[-1][0]])
    return rows


def lowering_weights(goal: Goal, lowering: arb) -> list[arb]:
    """Exact αᵢ ≥ 0 such that αᵢ(xᵢ − low)(high − xᵢ) is at most about `lowering`.

    The term less these is lower than the term, and convex if they are large enough.
    """
    ranges = (goal.range_of(variable(name)) for name in goal.free)
    return [abs(4 * lowering / (high - low) ** 2).mid() for low, high in ranges]


def is_convex(triangle: list[list[arb]], weights: list[arb]) -> bool:
    """Whether the Hessian plus 2·diag(weights) is positive definite, by elimination on balls."""
    rows: list[list[arb]] = []
    for i, entries in enumerate(triangle):
        row: list[arb] = []
        rows.append(row)
        for j, entry in enumerate(entries):
            row.append(entry - sum(row[k] * rows[j][k] / rows[k][k] for k in range(j)))
        row[i] += 2 * weights[i]
        if not (row[i] > 0 and row[i].is_finite()):
            return False
    return True


def tangent_bound(goal: Goal, point: Point, weights: list[arb]) -> arb:
    """The lowered term, if convex, lies above its tangent plane at any point of the box."""
    known = ranges_at(point)
    exactly = not goal.strict and all(weight.is_zero() for weight in weights)

    def value_of(term: Term) -> Interval:
        low, high = evaluate(term, known)
        if exactly and low <= 0 <= high and sign(plug_in(term, point)) == 0:
            return NOTHING_BUT_ZERO
        return low, high

    total = value_of(goal.term)
    for name, weight in zip(goal.free, weights, strict=True):
        to_low, to_high = (
            NOTHING_BUT_ZERO if end is point[name] else enclosure(end - point[name])
            for end in goal.box[name]
        )
        alpha = (weight, weight)
        slope = sub(value_of(goal.slope(name)), mul(alpha, add(to_low, to_high)))
        total = add(total, mul(alpha, mul(to_low, to_high)))
        total = add(total, mul(slope, (to_low[0], to_high[1])))
    return total[0]
