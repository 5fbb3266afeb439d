"""Find the lowest point of a convex goal. This only guides the search, and is not trusted."""

from flint import arb, arb_mat

from verify.exact.calculus import derivative
from verify.exact.cuts import as_fraction, simplest_between
from verify.exact.goals import Goal, enclosure
from verify.exact.intervals import evaluate
from verify.exact.terms import Term, number, variable

_MOST_STEPS = 30


def lowest_point(goal: Goal) -> dict[str, Term]:
    """Newton's method on the variables that no end holds back."""
    ends = {name: [enclosure(end)[0] for end in goal.box[name]] for name in goal.free}
    place = {name: ((low + high) / 2).mid() for name, (low, high) in ends.items()}
    noise = {
        name: ((abs(low) + abs(high)) * arb(2) ** (16 - goal.bits)).mid()
        for name, (low, high) in ends.items()
    }
    for _ in range(_MOST_STEPS):
        before, place = place, _step(goal, place, ends)
        if all(abs(place[name] - before[name]) < noise[name] for name in place):
            break
    point = {name: low for name, (low, _) in goal.box.items()}
    for name, (low, high) in ends.items():
        x, slack = place[name], noise[name]
        if x + 2 * slack > high:
            point[name] = goal.box[name][1]
        elif x - 2 * slack > low:
            near = as_fraction((x - slack).mid()), as_fraction((x + slack).mid())
            point[name] = number(simplest_between(*near))
    return point


def _step(goal: Goal, place: dict[str, arb], ends: dict[str, list[arb]]) -> dict[str, arb]:
    known = {variable(name): enclosure(low) for name, (low, _) in goal.box.items()}
    known.update({variable(name): (x, x) for name, x in place.items()})
    slopes = {name: evaluate(goal.slope(name), known)[0] for name in place}
    moving = [name for name in place if place[name] != ends[name][int(slopes[name] < 0)]]
    if not moving:
        return place
    hessian = arb_mat(
        [
            [evaluate(derivative(goal.slope(a), variable(b)), known)[0] for b in moving]
            for a in moving
        ]
    )
    change = hessian.solve(arb_mat([[slopes[name]] for name in moving]), nonstop=True)
    moved = dict(place)
    for row, name in enumerate(moving):
        if change[row, 0].is_finite():
            low, high = ends[name]
            moved[name] = max(low, min(high, (place[name] - change[row, 0]).mid()))
    return moved
