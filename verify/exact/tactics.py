"""Choose the next step for one goal. A wrong choice costs time, never soundness."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from flint import arb, ctx

from verify.exact.bounds import is_convex
from verify.exact.calculus import derivative
from verify.exact.checker import MAX_BITS, Rejected, Step, apply
from verify.exact.constants import sign
from verify.exact.cuts import cut_between
from verify.exact.goals import Box, Goal, Point, ranges_at
from verify.exact.intervals import Interval, evaluate, is_bounded, magnitude
from verify.exact.newton import lowest_point
from verify.exact.printing import show
from verify.exact.terms import ZERO, Term, kinks, substitute, switch, variable

MOST_SPLITS = 200

_TAYLOR_ORDERS = {1: 14, 2: 6, 3: 4}
_LEMMA_GOALS = 48
_FACTOR_CALLS = 500_000
_SPLITS_BEFORE_FACTORING = 30
_GOALS_BEFORE_FACTORING = 1500
_ENDS = ("low", "high")


class Refuted(Exception):
    """The goal is false at this point."""

    def __init__(self, point: Point) -> None:
        self.point = point


@dataclass
class Memory:
    """What the goals of one search share."""

    box: Box
    goals_seen: int = 0
    worth_factoring: bool = False
    lemma_goals_left: int = 0


@dataclass
class Move:
    """Steps to record, and the goals that they leave."""

    steps: list[Step]
    subgoals: list[Goal] = field(default_factory=list)


@dataclass
class Tactician:
    """Looks at one goal. `splits` counts the cuts that led to it, by variable.

    A lemma is a side goal that must be proved at once, without cuts, or be given up.
    """

    goal: Goal
    splits: dict[str, int]
    memory: Memory
    is_lemma: bool = False
    value: arb = field(default_factory=arb)

    def move(self) -> Move | None:
        """The next move, or None if the goal is stuck. Raises Refuted if it is false."""
        self.memory.goals_seen += 1
        with ctx.workprec(self.goal.bits):
            for choice in self._choices():
                if isinstance(choice, Move):
                    return choice
                try:
                    return Move([choice], apply(self.goal, choice))
                except Rejected:
                    continue
        return None

    def _choices(self) -> Iterator[Step | Move]:
        goal = self.goal
        yield ["range"]
        if not goal.free:
            yield ["point"]
            self._probe(self._centre)
            return
        for name, (low, high) in self._slopes.items():
            if low >= 0 or high <= 0:
                yield ["monotone", name, "low" if low >= 0 else "high"]
        if self._lacks_precision():
            yield ["bits", min(2 * goal.bits, MAX_BITS)] if goal.bits < MAX_BITS else ["range"]
        yield ["mean-value"]
        yield from self._at_kinks()
        if len(goal.free) > 1:
            yield from (["concave", name] for name in goal.free)
            yield from self._by_convexity()
        if len(goal.free) in _TAYLOR_ORDERS:
            yield ["taylor", _TAYLOR_ORDERS[len(goal.free)]]
        yield from self._from_tight_faces()
        yield from self._by_factoring()
        if not self.is_lemma:
            yield from self._cuts()

    @cached_property
    def _slopes(self) -> dict[str, Interval]:
        return {name: self.goal.range_of(self.goal.slope(name)) for name in self.goal.free}

    @cached_property
    def _cut_points(self) -> dict[str, Term]:
        cuts = {name: cut_between(*self.goal.box[name]) for name in self.goal.free}
        return {name: cut for name, cut in cuts.items() if cut}

    @cached_property
    def _centre(self) -> Point:
        return {name: low for name, (low, _) in self.goal.box.items()} | self._cut_points

    def _probe(self, point: Point) -> Interval:
        """The term's value at the point, which must not refute the goal."""
        low, high = evaluate(self.goal.term, ranges_at(point))
        if not low > 0:
            found = -1 if high < 0 else sign(substitute(self.goal.term, point))
            if found == -1 or (found == 0 and self.goal.strict):
                raise Refuted(point)
            if found != 1:
                return arb(0), arb(0)
        return low, high

    def _lacks_precision(self) -> bool:
        low, high = self._probe(self._centre)
        self.value = high
        if high.is_zero():
            self.memory.worth_factoring |= self._centre_is_never_clear()
        return len(self._cut_points) < len(self.goal.free) or not high <= low * 1.01

    def _centre_is_never_clear(self) -> bool:
        """Whether the term vanishes on more than the centre, so that no cut will help."""
        corners = ({name: ends[side] for name, ends in self.goal.box.items()} for side in (0, 1))
        return len(self.goal.free) > 1 or all(self._probe(c)[1].is_zero() for c in corners)

    def _at_kinks(self) -> Iterator[Step | Move]:
        goal = self.goal
        helpful = []
        for index, kink in reversed(list(enumerate(kinks(goal.term)))):
            low, high = goal.range_of(derivative(goal.term, kink))
            lowers, raises = (high <= 0, low >= 0) if kink.op != "min" else (low >= 0, high <= 0)
            if lowers and not raises:
                yield ["cases", index]  # the term is the lesser of its two cases
            elif raises:
                helpful.append((index, kink))
        for index, kink in helpful[:3]:
            second = evaluate(switch(kink), ranges_at(self._centre))[1] < 0
            yield from self._with_lemma(["branch", index, int(second)])

    def _by_convexity(self) -> Iterator[Step]:
        goal = self.goal
        if is_convex(goal):
            point = lowest_point(goal)
            low, high = self._probe(point)
            ends = {name: dict(zip(goal.box[name], _ENDS, strict=True)) for name in goal.free}
            yield ["convex", [ends[name].get(point[name], show(point[name])) for name in goal.free]]
            if not high.is_zero() and low < self.value * arb(2) ** (24 - goal.bits):
                yield ["bits", 2 * goal.bits]

    def _from_tight_faces(self) -> Iterator[Move]:
        """Where the term all but vanishes on a face, show that it rises from there."""
        for name in self.goal.free:
            for end, which in zip(self.goal.box[name], _ENDS, strict=True):
                point = {**self._centre, name: end}
                low, high = evaluate(self.goal.term, ranges_at(point))
                if high < 0 or (len(self.goal.free) == 1 and not low > 0):
                    self._probe(point)
                nearly = end in self.memory.box[name] and low * 1000 <= self.value
                if (nearly or not low > 0) and len(self.goal.free) <= 3:
                    yield from self._with_lemma(["derivative", name, which])

    def _by_factoring(self) -> Iterator[Move]:
        memory = self.memory
        memory.worth_factoring |= memory.goals_seen > _GOALS_BEFORE_FACTORING or sum(
            self.splits.values()
        ) > _SPLITS_BEFORE_FACTORING * len(self.goal.box)
        if not memory.worth_factoring or (self.is_lemma and not self.value.is_zero()):
            return
        if any(low is high for low, high in self.goal.box.values()) and not self._is_tight():
            return  # each face would be factored anew
        from verify.exact.algebra import factored  # SymPy is slow to import, and seldom needed

        term = self.goal.with_fixed_values()
        product = factored(term, _FACTOR_CALLS)
        if product is not None and (product is ZERO or self.goal.range_of(product)[0] >= 0):
            yield from self._with_lemma(["equals", show(product)])

    def _is_tight(self) -> bool:
        deep = max(self.splits.values(), default=0) > _SPLITS_BEFORE_FACTORING
        return bool(deep or self.value.is_zero())

    def _with_lemma(self, step: Step) -> Iterator[Move]:
        """The step, if the first goal that it leaves can be proved at once."""
        try:
            lemma, *others = apply(self.goal, step)
        except Rejected:
            return
        if not self.is_lemma:
            self.memory.lemma_goals_left = _LEMMA_GOALS
        steps, pending = [step], [lemma]
        while pending:
            self.memory.lemma_goals_left -= 1
            if self.memory.lemma_goals_left < 0:
                return
            try:
                move = Tactician(pending.pop(), self.splits, self.memory, is_lemma=True).move()
            except Refuted:
                return
            if move is None:
                return
            steps += move.steps
            pending += reversed(move.subgoals)
        yield Move(steps, others)

    def _cuts(self) -> Iterator[Step]:
        """Cut the variable that moves the term most; where that is unknown, take turns."""
        names = [name for name in self._cut_points if self.splits.get(name, 0) < MOST_SPLITS]
        if all(map(is_bounded, self._slopes.values())):
            names.sort(key=self._spread, reverse=True)
        else:
            names.sort(key=lambda name: self.splits.get(name, 0))
        for name in names:
            yield ["split", name, show(self._cut_points[name])]

    def _spread(self, name: str) -> arb:
        low, high = self.goal.range_of(variable(name))
        return (magnitude(self._slopes[name])[1] * (high - low)).mid()
