"""Find a goal's lowest point near a start. This only guides the search, and is not trusted."""

from collections.abc import Iterable

from flint import arb, arb_mat

from verify.kernel.boxes.goals import Goal, Point, enclosure, ranges_at
from verify.search.boxes.cuts import as_fraction, simplest_between
from verify.search.printing import show
from verify.terms.derivatives import derivative
from verify.terms.intervals import evaluate
from verify.terms.term import Term, number, variable

_MOST_STEPS = 30
_ROUGH = arb(2) ** -12

_Vector = dict[str, arb]


def lowest_point(goal: Goal, start: Point, weights: list[arb] | None = None) -> dict[str, Term]:
    """Newton's method within the box, on the term sagged by `weights` (see `lowering_weights`)."""
    lowering = dict(zip(goal.free, weights or [arb(0)] * len(goal.free), strict=True))
    low, high = ({name: enclosure(goal.box[name][end])[0] for name in lowering} for end in (0, 1))
    place = {name: enclosure(start[name])[0] for name in lowering}
    noise = {
        name: (abs(low[name]) + abs(high[name])) * arb(2) ** (16 - goal.bits) for name in lowering
    }
    # The lowering costs more than a rough point does, and each step squares the error.
    enough = {
        n: noise[n] if lowering[n].is_zero() else (high[n] - low[n]) * _ROUGH for n in lowering
    }
    for _ in range(_MOST_STEPS):
        direction = _direction(goal, place, low, high, lowering)
        room = {n: ((high if d > 0 else low)[n] - place[n]) / d for n, d in direction.items()}
        length = min([arb(1), *(share.mid() for share in room.values())])
        for name, d in direction.items():
            stopped = room[name].mid() <= length
            moved = (high if d > 0 else low)[name] if stopped else (place[name] + length * d).mid()
            place[name] = max(low[name], min(high[name], moved))
        if all(abs(d) < enough[name] for name, d in direction.items()):
            break
    point = dict(goal.corner)
    for name, x in place.items():
        if x + 2 * noise[name] > high[name]:
            point[name] = goal.box[name][1]
        elif x - 2 * noise[name] > low[name]:
            near = (as_fraction((x + side * noise[name]).mid()) for side in (-1, 1))
            point[name] = number(simplest_between(*near))
    return point


def coordinates(goal: Goal, point: Point, names: Iterable[str]) -> dict[str, str]:
    """The point as a step gives it."""
    ends = {name: dict(zip(goal.box[name], ("low", "high"), strict=True)) for name in names}
    return {name: labels.get(point[name]) or show(point[name]) for name, labels in ends.items()}


def _direction(
    goal: Goal, place: _Vector, low: _Vector, high: _Vector, lowering: _Vector
) -> _Vector:
    """The nonzero entries of Newton's step, with the variables that an end holds back left out."""
    known = ranges_at(goal.corner) | {variable(name): (x, x) for name, x in place.items()}

    def is_held(name: str, towards: arb) -> bool:
        return bool(place[name] == (high if towards > 0 else low)[name])

    def curvature(a: str, b: str) -> arb:
        value = evaluate(derivative(goal.slope(a), variable(b)), known)[0]
        return value + 2 * lowering[a] if a == b else value

    downhill = {
        name: lowering[name] * (low[name] + high[name] - 2 * x)
        - evaluate(goal.slope(name), known)[0]
        for name, x in place.items()
    }
    moving = [name for name in place if not is_held(name, downhill[name])]
    while moving:
        matrix = arb_mat([[curvature(a, b) for b in moving] for a in moving])
        solved = matrix.solve(arb_mat([[downhill[name]] for name in moving]), nonstop=True)
        if not all(entry.is_finite() for entry in solved.entries()):
            break
        step = {name: entry.mid() for name, entry in zip(moving, solved.entries(), strict=True)}
        moving = [name for name in moving if not is_held(name, step[name])]
        if len(moving) == len(step):
            return {name: d for name, d in step.items() if not d.is_zero()}
    return {}
