"""Eq. 13, SignGD's limit, which needs less than Lemma 1's conclusion.

With v = a·w, a step of SignGD adds η·sign(h(a·v)) to v, and Eq. 13 says that v's direction
tends to (1, 1).
"""

from dataclasses import dataclass
from itertools import product

from flint import arb

from verify.mixture.ball_field import field_at_angle
from verify.mixture.conclusion import Weight, cusp_of
from verify.mixture.parameters import Point
from verify.mixture.refinement import certain_sign
from verify.results import Judgement, Result, Verdict

_LIMIT = (1, 1)
_OTHER_DIAGONALS = ((1, -1), (-1, 1), (-1, -1))


@dataclass(frozen=True)
class Neuron(Result):
    """A starting weight, and the sign of the outer weight."""

    w: Weight
    sign: int


@dataclass(frozen=True)
class Convergence(Judgement):
    verdict: Verdict | None = None
    witness: Neuron | None = None


def check_convergence(point: Point, conclusion: Verdict | None) -> Convergence:
    if conclusion == "holds":
        return Convergence("holds")
    if point.gamma.side == 0:
        # On an axis h₂ has the sign of w₂, however far in the tails it lies.
        return Convergence("fails", Neuron(("1", "-1"), 1))
    signs = {w: _signs_of_field(point, w) for w in (_LIMIT, *_OTHER_DIAGONALS)}
    # A step along the diagonal that v lies on keeps it there for ever.
    for (v1, v2), a in product(_OTHER_DIAGONALS, (1, -1)):
        if signs[a * v1, a * v2] == (v1, v2):
            return Convergence("fails", Neuron((str(a * v1), str(a * v2)), a))
    # Near the claimed limit an entry of v would fall at every step, so no run tends to it.
    for a in (1, -1):
        if -1 in signs[a, a]:
            return Convergence("fails", Neuron((str(a), str(a)), a))
    # If h₁ > 0 everywhere, v₁ gains a full step each time, so v's direction approaches the arc
    # |v₂| ≤ v₁. If h₂ > 0 on that closed arc, and so near it, v₂ gains a full step from then on.
    # On an arc h₂ is least at an end or at a cusp.
    if (
        all(second == 1 for _, second in signs.values())
        and certain_sign(lambda: _least_first_entry(point)) == 1
        and certain_sign(lambda: _gap_from_cusp_to_arc(point)) == 1
    ):
        return Convergence("holds")
    return Convergence("undecided")


def _signs_of_field(point: Point, weight: tuple[int, int]) -> tuple[int | None, int | None]:
    def entry(index: int) -> arb:
        return field_at_angle(*point.balls(), (arb(weight[0]), arb(weight[1])))[index]

    return certain_sign(lambda: entry(0)), certain_sign(lambda: entry(1))


def _least_first_entry(point: Point) -> arb:
    return cusp_of(point.omega, point.snr).least_entries(point.gamma.angle())[0]


def _gap_from_cusp_to_arc(point: Point) -> arb:
    """How far below the diagonal (1, −1) the direction of the least h₂ lies.

    If it is positive, none of the four cusps lies inside either arc.
    """
    return arb.pi() / 4 - point.gamma.angle() - cusp_of(point.omega, point.snr).v.atan()
