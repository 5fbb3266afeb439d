"""The ratio ρ passes 1 once in the first quadrant, so h's speed changes its sign once."""

from typing import Any

import sympy
from sympy import Eq, Equivalent, Expr, Implies, cos, pi, sin

from proofs.rotations.circle import (
    AHEAD,
    END,
    Speed,
    angle,
    in_quadrant,
    show_speed_is_defined,
    sine,
    speed,
    theta,
)
from verify.claims import (
    Proof,
    Step,
    claim,
    continuous,
    exists,
    facts,
)
from verify.mixture.model import omega, snr

cusp, early, late = sympy.symbols("theta_0 theta_1 theta_2", real=True)

_SOURCE = "Lemma 3, extended"


def _show_signs(proof: Proof, at: Expr) -> tuple[Speed, Step]:
    part = speed(at)
    defined = show_speed_is_defined(proof, at)
    spare = proof.show(
        Eq(part.d - snr**2 * part.y, 1 + snr**2 * ((AHEAD * sin(at)) ** 2 + cos(at) ** 2))
    )
    room = proof.show(part.d > snr**2 * part.y, using=[spare])
    steps = [
        proof.show(part.share > 0, using=[room, defined]),
        proof.show(part.even >= 1, part.odd >= 0, using=[facts.HYPERBOLIC_LEAST]),
        proof.show(part.decay > 0, using=[facts.EXP_POSITIVE]),
    ]
    return part, proof.show(defined, *steps)


@claim("cusp-ratio-high", source=_SOURCE)
def ratio_is_high_before_the_diagonal(proof: Proof) -> None:
    """For θ in [0, π/4], ρ is at least 1, and it exceeds 1 before the diagonal."""
    proof.assume(theta >= 0, theta <= pi / 4)
    part, signs = _show_signs(proof, theta)
    doubled = proof.use("first-quadrant", cos(2 * theta) >= 0, where={theta: 2 * theta})
    proof.show(part.y <= 0, using=[doubled])
    for condition, compare in ((theta < pi / 4, sympy.Gt), (theta >= pi / 4, sympy.Ge)):
        with proof.case(condition):
            y = proof.show(compare(0, part.y), using=[facts.COSINE_SIGN])
            share = proof.show(part.share >= 1, using=[y, signs])
            bracket = proof.show(part.bracket >= 1, using=[share, signs])
            decay = proof.show(compare(part.decay, 1), using=[facts.EXP_ONE, y])
            proof.show(compare(part.rho, 1), using=[bracket, decay])
    proof.conclude(part.rho >= 1, Implies(theta < pi / 4, part.rho > 1))


@claim("cusp-ratio-falls", source=_SOURCE)
def ratio_falls_after_the_diagonal(proof: Proof) -> None:
    """On [π/4, π/2], ρ falls strictly."""
    proof.assume(early >= pi / 4, early < late, late <= END)
    (one, first_signs), (two, second_signs) = _show_signs(proof, early), _show_signs(proof, late)
    signs = [first_signs, second_signs]
    sines = sine(late + early), sine(late - early)
    positive = proof.show(*(each > 0 for each in sines), using=[facts.SINE_SIGN])
    gap = proof.show(Eq(two.y - one.y, 2 * sines[0] * sines[1]))
    past = proof.show(one.y >= 0, using=[facts.COSINE_SIGN])
    rises = proof.show(two.y > one.y, using=[gap, positive], why="y and D rise, and |X| falls.")
    shrink = proof.show(Eq(4 * (one.x**2 - two.x**2), snr**4 * AHEAD**2 * (two.y**2 - one.y**2)))
    nearer = proof.show(two.x**2 <= one.x**2, using=[shrink, rises, past])
    growth = proof.use(
        facts.HYPERBOLIC_GROWTH,
        two.even <= one.even,
        two.odd <= one.odd,
        where={"x": two.x, "y": one.x},
        using=[nearer],
    )
    order = proof.show(two.d > one.d, two.y * one.d > one.y * two.d, using=[rises])
    share = proof.show(two.share < one.share, using=[order, *signs])
    first = proof.show(two.share * two.even < one.share * one.even, using=[growth, share, *signs])
    second = proof.show(two.odd / two.d <= one.odd / one.d, using=[growth, order, *signs])
    bracket = proof.show(two.bracket < one.bracket, two.bracket > 0, using=[first, second, *signs])
    decay = proof.show(two.decay < one.decay, using=[facts.EXP_INCREASING, rises])
    proof.conclude(two.rho < one.rho, using=[bracket, decay, *signs])


def is_cusp(at: Expr) -> list[Any]:
    return [at >= pi / 4, at < END, Eq(speed(at).rho, 1)]


def assume_cusp(proof: Proof) -> None:
    proof.assume(*is_cusp(cusp), example={omega: 1, snr: 1, cusp: pi / 4}, why="θ₀ is a cusp.")


@claim("cusp-exists", source=_SOURCE)
def ratio_passes_one(proof: Proof) -> None:
    """ρ takes the value 1 at some angle in [π/4, π/2)."""
    diagonal, end = speed(pi / 4), speed(END)
    high = proof.use("cusp-ratio-high", diagonal.rho >= 1, where={theta: pi / 4})
    defined = show_speed_is_defined(proof, END)
    plain = proof.show(Eq(end.y, 1), Eq(end.bracket, end.share), why="On the second axis X is 0.")
    share = proof.show(end.share < 1, using=[plain, defined])
    decay = proof.show(
        end.decay < 1, end.decay > 0, using=[facts.EXP_ONE, facts.EXP_POSITIVE, plain]
    )
    low = proof.show(end.rho < 1, using=[plain, share, decay])
    with proof.take(theta):
        show_speed_is_defined(proof, theta)
        proof.show(continuous(speed(angle).rho - 1, angle, theta))
    proof.use(
        facts.INTERMEDIATE_VALUE,
        where={"f": lambda at: speed(at).rho - 1, "a": pi / 4, "b": END},
        using=[high, low],
    )
    root = proof.obtain(cusp, cusp >= pi / 4, cusp <= END, Eq(speed(cusp).rho - 1, 0))
    with proof.suppose(cusp >= END):
        there = proof.show(Eq(cusp, END))
        proof.show(Eq(speed(cusp).rho, end.rho), using=[there])
    proof.show(*is_cusp(cusp), using=[root, low])
    proof.conclude(exists(angle, *is_cusp(angle)), at=[cusp])


@claim("cusp-sides", source=_SOURCE)
def speed_changes_sign_at_the_cusp(proof: Proof) -> None:
    """In the first quadrant, the speed k is positive exactly before the angle θ₀ at which ρ = 1,
    and negative exactly after it."""
    assume_cusp(proof)
    proof.assume(*in_quadrant(theta))
    defined = show_speed_is_defined(proof, theta)
    part = speed(theta)
    with proof.case(theta < pi / 4):
        proof.use("cusp-ratio-high", part.rho > 1)
    with proof.case((theta >= pi / 4) & (theta < cusp)):
        proof.use("cusp-ratio-falls", part.rho > 1, where={early: theta, late: cusp})
    with proof.case(Eq(theta, cusp)):
        same = proof.show(Eq(theta, cusp))
        proof.show(Eq(part.rho, speed(cusp).rho), using=[same])
    with proof.case(theta > cusp):
        proof.use("cusp-ratio-falls", part.rho < 1, where={early: cusp, late: theta})
    sides = proof.show(
        Equivalent(part.rho > 1, theta < cusp), Equivalent(part.rho < 1, theta > cusp)
    )
    density = proof.show(part.density > 0, using=[facts.DENSITY_BOUNDED])
    proof.conclude(
        Equivalent(part.k > 0, theta < cusp),
        Equivalent(part.k < 0, theta > cusp),
        using=[sides, density, defined],
    )
