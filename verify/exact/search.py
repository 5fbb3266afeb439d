"""Branch and bound over the goals that the tactics leave."""

import heapq
import itertools
from collections import deque
from dataclasses import dataclass, field

from flint import arb

from verify.exact.checker import Step
from verify.exact.clock import OutOfTime
from verify.exact.goals import Box, Goal
from verify.exact.tactics import Memory, Tactician
from verify.results import OnProgress

# Once a piece is stuck no proof is possible, but a counterexample may still turn up.
_GOALS_AFTER_STUCK = 2000


class Stuck(Exception):
    """The search could not settle the goal on this box."""

    def __init__(self, box: Box, out_of_time: bool) -> None:
        self.box = box
        self.out_of_time = out_of_time


@dataclass(slots=True)
class _Piece:
    goal: Goal | None  # None once it has been worked on
    splits: dict[str, int]
    share: float
    steps: list[Step] = field(default_factory=list)
    children: list["_Piece"] = field(default_factory=list)


class _Agenda:
    """Takes turns: the piece with the lowest value, to find faults fast, then the oldest."""

    def __init__(self) -> None:
        self._lowest: list[tuple[arb, int, _Piece]] = []
        self._oldest: deque[_Piece] = deque()
        self._tickets = itertools.count()
        self._turns = itertools.cycle((True, True, False))

    def add(self, piece: _Piece, value: arb) -> None:
        heapq.heappush(self._lowest, (value, -next(self._tickets), piece))
        self._oldest.append(piece)

    def take(self) -> _Piece | None:
        lowest_first = next(self._turns)
        while self._lowest and self._oldest:
            piece = heapq.heappop(self._lowest)[2] if lowest_first else self._oldest.popleft()
            if piece.goal:
                return piece
        return None


def search(root: Goal, on_progress: OnProgress) -> list[Step]:
    """Steps that prove the goal. Raises Refuted or Stuck if there are none to be had."""
    tree = _Piece(root, {}, 1.0)
    agenda, memory = _Agenda(), Memory(root.box)
    agenda.add(tree, arb(0))
    stuck: Box | None = None
    hardest, hardest_splits, proved, patience = root.box, 0, 0.0, _GOALS_AFTER_STUCK
    while (piece := agenda.take()) and piece.goal and patience:
        goal, piece.goal = piece.goal, None
        tactician = Tactician(goal, piece.splits, memory)
        try:
            move = tactician.move()
        except OutOfTime:
            raise Stuck(stuck or hardest, out_of_time=stuck is None) from None
        patience -= stuck is not None
        if move is None:
            stuck = stuck or goal.box
            continue
        piece.steps, splits = move.steps, piece.splits
        if move.steps[0][0] == "split":
            name = move.steps[0][1]
            splits = {**splits, name: splits.get(name, 0) + 1}
            if sum(splits.values()) > hardest_splits:
                hardest, hardest_splits = goal.box, sum(splits.values())
        for subgoal in move.subgoals:
            piece.children.append(_Piece(subgoal, splits, piece.share / len(move.subgoals)))
            agenda.add(piece.children[-1], tactician.value)
        if not move.subgoals:
            proved += piece.share
            on_progress(proved)
    if stuck is not None:
        raise Stuck(stuck, out_of_time=False)
    return _in_order(tree)


def _in_order(tree: _Piece) -> list[Step]:
    steps: list[Step] = []
    pending = [tree]
    while pending:
        piece = pending.pop()
        steps += piece.steps
        pending += reversed(piece.children)
    return steps
