"""The lemma behind `feasible` and `region`: one direction settles h's extremes over all of them."""

from dataclasses import dataclass

import sympy
from sympy import Eq, Implies, Matrix, Rational, Symbol, cos, erf, exp, sin

from proofs.rotations.notation import PRINTED_MEANS, entrywise, field_at
from verify.claims import Proof, Step, claim, facts, phi
from verify.mixture.model import snr

theta = sympy.Symbol("theta", real=True)

_SHARES = (Rational(1, 4), Rational(1, 4), Rational(-1, 2))


@claim("cusp-speed", source="Lemma 3, extended")
def field_moves_along_the_normal(proof: Proof) -> None:
    """At γ = 0, as the weight turns, h moves along its normal at the speed k = φ(z₋)·D·(ρ − 1)/2,
    where ρ = exp(−S²y/2)·((1 − S²y/D) cosh X + 2X sinh X / D)."""
    unit, normal = Matrix([cos(theta), sin(theta)]), Matrix([-sin(theta), cos(theta)])
    field = field_at(sympy.S.Zero, unit).subs(unit.dot(unit), 1)
    velocity = [
        proof.let(f"v_{index}", entry.diff(theta), shown_as=f"the speed of entry {index} of h")
        for index, entry in enumerate(field, start=1)
    ]
    densities = [phi(snr * mean.dot(unit)) for mean in PRINTED_MEANS]
    weights = [
        proof.let(f"q_{index}", share * (1 + (snr * mean.dot(normal)) ** 2))
        for index, (share, mean) in enumerate(zip(_SHARES, PRINTED_MEANS, strict=True), start=1)
    ]
    k = proof.let("k", Matrix(weights).dot(densities))
    slope = proof.let("A", PRINTED_MEANS[0][0])
    y = proof.let("y", 1 - 2 * cos(theta) ** 2, why="y runs from −1 to 1 over the first quadrant.")
    x = proof.let("X", snr**2 * slope * sin(theta) * cos(theta))
    d = proof.let("D", 1 + snr**2 * (1 + slope**2) * (1 + y) / 2)
    # Rewriting only puts in φ's definition.
    plus, mixed, minus = (
        proof.let(f"f_{index}", density.rewrite(erf), shown_as=f"density {index} in k")
        for index, density in enumerate(densities, start=1)
    )
    proof.by_hand("adding the three terms of k, once they are in y, X and D, gives ρ")
    proof.conclude(
        *entrywise(velocity, k * normal),
        Eq(plus, minus * exp(-(snr**2) * y / 2) * exp(-x)),
        Eq(mixed, minus * exp(-(snr**2) * y / 2) * exp(x)),
        *entrywise(weights, [(d - snr**2 * y - 2 * x) / 4, (d - snr**2 * y + 2 * x) / 4, -d / 2]),
        Eq(4 * x**2, snr**4 * slope**2 * (1 - y**2)),
        why="k is the sum of q·f, and these put each term in y, X and D.",
    )


@dataclass(frozen=True)
class _Ratio:
    """ρ = decay·(share·even + odd/d) at one direction, and the step that gives each part's sign."""

    y: Symbol
    x: Symbol
    d: Symbol
    decay: Symbol
    share: Symbol
    even: Symbol
    odd: Symbol
    bracket: Symbol
    rho: Symbol
    signs: Step


def _name_ratio(proof: Proof, slope: Symbol, index: int) -> _Ratio:
    y, x, d = sympy.symbols(f"y_{index} X_{index} D_{index}", real=True)
    proof.assume(
        y >= -1,
        y <= 1,
        Eq(4 * x**2, snr**4 * slope**2 * (1 - y**2)),
        Eq(d, 1 + snr**2 * (1 + slope**2) * (1 + y) / 2),
        example={y: index - 1, x: 0, d: 1 + Rational(index, 2), snr: 1, slope: 0},
    )
    room = proof.show(d >= 1, d > snr**2 * y)
    decay = proof.let(f"e_{index}", exp(-(snr**2) * y / 2))
    share = proof.let(f"F_{index}", 1 - snr**2 * y / d)
    even = proof.let(f"C_{index}", (exp(x) + exp(-x)) / 2)
    odd = proof.let(f"T_{index}", x * (exp(x) - exp(-x)))
    parts = [
        proof.show(share > 0, using=[room]),
        proof.show(even >= 1, odd >= 0, using=[facts.HYPERBOLIC_LEAST]),
        proof.show(decay > 0, using=[facts.EXP_POSITIVE]),
    ]
    signs = proof.show(d >= 1, share > 0, even >= 1, odd >= 0, decay > 0, using=[room, *parts])
    bracket = proof.let(f"G_{index}", share * even + odd / d)
    rho = proof.let(f"rho_{index}", decay * bracket)
    return _Ratio(y, x, d, decay, share, even, odd, bracket, rho, signs)


@claim("one-cusp", source="Lemma 3, extended")
def speed_vanishes_once(proof: Proof) -> None:
    """For every ω and S, as the weight turns from the first axis to the second, ρ exceeds 1 up to
    the diagonal and then falls strictly to below 1. So h stands still once on the way."""
    proof.cite("cusp-speed", why="h's speed has the sign of ρ − 1.")
    slope = Symbol("A", real=True)
    one, two = _name_ratio(proof, slope, 1), _name_ratio(proof, slope, 2)
    proof.assume(one.y < two.y, why="The second weight lies nearer the second axis.")
    with proof.case(one.y < 0, why="Before the diagonal, both factors of ρ exceed 1."):
        share = proof.show(one.share > 1, using=[one.signs])
        bracket = proof.show(one.bracket > 1, using=[share, one.signs])
        decay = proof.show(one.decay > 1, using=[facts.EXP_ONE])
        proof.show(one.rho > 1, using=[bracket, decay])
    with proof.case(one.y >= 0, why="From the diagonal on, both factors of ρ fall."):
        _show_fall(proof, one, two)
    with proof.case(two.y < 1):
        proof.show(Implies(two.y >= 1, two.rho < 1))
    with proof.case(two.y >= 1, why="On the second axis X is 0."):
        flat = proof.show(two.x <= 0, two.x >= 0)
        plain = proof.show(two.even <= 1, two.odd <= 0, using=[facts.EXP_ONE, flat])
        share = proof.show(two.share < 1, using=[two.signs])
        bracket = proof.show(two.bracket < 1, using=[plain, share, two.signs])
        decay = proof.show(two.decay < 1, using=[facts.EXP_ONE])
        proof.show(two.rho < 1, using=[bracket, decay, two.signs])
    proof.by_hand("ρ is continuous, so it takes the value 1 on its way down")
    proof.by_hand(
        "with one cusp in each quadrant, the curve of h lies in the rectangle whose corners are "
        "its cusps"
    )
    proof.conclude(
        Implies(one.y < 0, one.rho > 1),
        Implies(one.y >= 0, two.rho < one.rho),
        Implies(two.y >= 1, two.rho < 1),
    )


def _show_fall(proof: Proof, one: _Ratio, two: _Ratio) -> None:
    signs = [one.signs, two.signs]
    nearer = proof.show(two.x**2 <= one.x**2)
    falls = proof.show(
        two.even <= one.even, two.odd <= one.odd, using=[facts.HYPERBOLIC_GROWTH, nearer]
    )
    order = proof.show(two.d > one.d, two.y * one.d > one.y * two.d)
    share = proof.show(two.share < one.share, using=[order, *signs])
    first = proof.show(two.share * two.even < one.share * one.even, using=[falls, share, *signs])
    second = proof.show(two.odd / two.d <= one.odd / one.d, using=[falls, order, *signs])
    bracket = proof.show(two.bracket < one.bracket, two.bracket > 0, using=[first, second, *signs])
    decay = proof.show(two.decay < one.decay, using=[facts.EXP_INCREASING])
    proof.show(two.rho < one.rho, using=[bracket, decay, *signs])
