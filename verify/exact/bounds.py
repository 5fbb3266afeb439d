"""Lower bounds of a goal's term from its first and second derivatives."""

from flint import arb

from verify.exact.constants import sign
from verify.exact.goals import Goal, Point, enclosure, ranges_at
from verify.exact.intervals import (
    NOTHING_BUT_ZERO,
    Interval,
    add,
    evaluate,
    is_bounded,
    mul,
    sub,
    to_ball,
)
from verify.exact.terms import Term, substitute, variable


def mean_value_bound(goal: Goal) -> arb:
    """f(x) ≥ f(c) + min ∇f(box)·(x − c), which holds for any point c of the box."""
    centre = ranges_at({name: low for name, (low, _) in goal.box.items()})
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


def is_convex(goal: Goal) -> bool:
    """Whether the Hessian is positive definite on the whole box, by elimination on balls."""
    rows: list[list[arb]] = []
    for i, name in enumerate(goal.free):
        row: list[arb] = []
        rows.append(row)
        for j, other in enumerate(goal.free[: i + 1]):
            curvature = goal.curvature(name, other)
            if curvature is None:
                return False
            values = goal.range_of(curvature)
            # A larger diagonal only makes a matrix more positive.
            entry = values[0] if i == j else to_ball(values)
            row.append(entry - sum(row[k] * rows[j][k] / rows[k][k] for k in range(j)))
        if not (row[i] > 0 and row[i].is_finite()):
            return False
    return True


def tangent_bound(goal: Goal, point: Point) -> arb:
    """A convex function lies above its tangent plane at any point of the box."""
    known = ranges_at(point)

    def value_of(term: Term) -> Interval:
        low, high = evaluate(term, known)
        if low <= 0 <= high and not goal.strict and sign(substitute(term, point)) == 0:
            return NOTHING_BUT_ZERO
        return low, high

    total = value_of(goal.term)
    for name in goal.free:
        reach = [enclosure(end - point[name]) for end in goal.box[name]]
        step = [
            NOTHING_BUT_ZERO if end is point[name] else r
            for end, r in zip(goal.box[name], reach, strict=True)
        ]
        total = add(total, mul(value_of(goal.slope(name)), (step[0][0], step[1][1])))
    return total[0]
