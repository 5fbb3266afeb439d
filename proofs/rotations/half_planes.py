"""Means over a half-plane, for two independent standard normal numbers u and v."""

from typing import Any

import sympy
from sympy import Eq, Expr, Max, sign

from verify.claims import Phi, Proof, Step, claim, define, facts, integrable, normal_mean, phi, put

u, v = NOISE = sympy.symbols("u v", real=True)
_x = sympy.Symbol("x", real=True)

relu = define("ReLU", [_x], Max(_x, 0))
# 1 where the argument is positive, or is not negative, and else 0.
above = define("Above", [_x], Max(sign(_x), 0))
reached = define("Reached", [_x], 1 - above(-_x))

# The claims are about AFFINE, on the side where EDGE is positive. EDGE has the standard
# deviation r, and its mean is z of those.
p, q1, q2, m, b1, b2, r, z = sympy.symbols("p q_1 q_2 m b_1 b_2 r z", real=True)
AFFINE = p + q1 * u + q2 * v
EDGE = m + b1 * u + b2 * v
STANDARDISED = (r > 0, Eq(r**2, b1**2 + b2**2), Eq(m, r * z))
PARTIAL_MEAN = p * Phi(z) + (q1 * b1 + q2 * b2) / r * phi(z)
_EXAMPLE = {m: 5, b1: 3, b2: 4, r: 5, z: 1}


def has_mean(quantity: Expr, value: Expr) -> tuple[Any, Any]:
    """That the quantity's mean over u and v is finite, and is the value."""
    return integrable(quantity, NOISE), Eq(normal_mean(quantity, NOISE), value, evaluate=False)


def of_noise(quantity: Expr) -> Any:
    """The quantity as a function of u and v, for a fact's function symbol."""
    return lambda first, second: put(quantity, {u: first, v: second})


def _coefficients(affine: Expr, symbols: tuple[Expr, Expr, Expr]) -> dict[Expr, Expr]:
    affine = sympy.S(affine)
    found = affine.xreplace({u: 0, v: 0}), affine.diff(u), affine.diff(v)
    return dict(zip(symbols, found, strict=True))


def use_plain_mean(proof: Proof, affine: Expr) -> Step:
    """Show the mean of an affine function of the noise."""
    return proof.use(facts.NORMAL_CENTRED, where=_coefficients(affine, ("p", "q", "r")))


def use_sum(proof: Proof, first: Expr, second: Expr, factor: Any = 1) -> Step:
    """Show the mean of first + factor·second, from the finite means of the two."""
    where = {"f": of_noise(first), "g": of_noise(second), "a": 1, "b": factor}
    return proof.use(facts.NORMAL_LINEAR, where=where)


def use_half_plane(
    proof: Proof,
    affine: Any,
    edge: Expr,
    deviation: Any,
    shift: Expr,
    claim_id: str = "half-plane",
) -> Step:
    """Show the mean of affine·reached(edge). The edge's mean is `shift` times its deviation."""
    where = _coefficients(affine, (p, q1, q2)) | _coefficients(edge, (m, b1, b2))
    return proof.use(claim_id, where=where | {r: deviation, z: shift})


def use_mean_relu(proof: Proof, factor: Expr, edge: Expr, deviation: Expr, shift: Expr) -> Step:
    """Show the mean of factor·relu(edge)."""
    where = _coefficients(edge, (m, b1, b2)) | {p: factor, r: deviation, z: shift}
    return proof.use("mean-relu", where=where)


@claim("open-half-plane", source="Proof of Lemma 3")
def mean_over_an_open_half_plane(proof: Proof) -> None:
    """The mean of an affine function of normal noise, taken over an open half-plane, in Φ and φ."""
    proof.assume(*STANDARDISED, example=_EXAMPLE)
    c, s = proof.let("c", b1 / r, "(c, s) is the half-plane's unit normal."), proof.let("s", b2 / r)
    unit = proof.show(Eq(c**2 + s**2, 1))
    quantity = AFFINE * above(EDGE)
    turned = proof.use(
        facts.NORMAL_TURNS,
        where={"f": of_noise(quantity), "c": c, "s": s},
        why="Turn the noise, so that u lies along the normal.",
    )
    along, across = q1 * c + q2 * s, q2 * c - q1 * s
    turn = {u: c * u - s * v, v: s * u + c * v}
    edge = EDGE.xreplace(turn)
    with proof.take([u, v]):
        straight = proof.show(Eq(edge, r * (u + z)), using=[unit])
        side = proof.show(Eq(above(edge), above(u + z)), using=[straight])
    tail = proof.use(facts.NORMAL_TAIL, where={"p": p, "q": along, "r": across, "a": -z})
    value = p * Phi(z) + along * phi(-z)
    mean = proof.show(*has_mean(put(quantity, turn), value), using=[tail, side])
    proof.conclude(*has_mean(quantity, PARTIAL_MEAN), using=[turned, mean, facts.DENSITY_EVEN])


@claim("half-plane", source="Proof of Lemma 3")
def mean_over_a_closed_half_plane(proof: Proof) -> None:
    """The half-plane's edge adds nothing to that mean."""
    proof.assume(*STANDARDISED, example=_EXAMPLE)
    whole = use_plain_mean(proof, AFFINE)
    outside = use_half_plane(proof, AFFINE, -EDGE, r, -z, "open-half-plane")
    inside = use_sum(proof, AFFINE, AFFINE * above(-EDGE), -1)
    proof.conclude(
        *has_mean(AFFINE * reached(EDGE), PARTIAL_MEAN),
        using=[whole, outside, inside, facts.PHI_SYMMETRIC, facts.DENSITY_EVEN],
        why="Take the opposite open half-plane from the whole plane.",
    )


@claim("mean-relu", source="Proof of Lemma 3")
def mean_of_a_relu(proof: Proof) -> None:
    """The ReLU of a normal number with the mean rz and the deviation r has the mean
    r(zΦ(z) + φ(z))."""
    proof.assume(*STANDARDISED, example=_EXAMPLE)
    partial = use_half_plane(proof, p * EDGE, EDGE, r, z, "open-half-plane")
    value = p * r * (z * Phi(z) + phi(z))
    partial = proof.show(*has_mean(p * EDGE * above(EDGE), value), using=[partial])
    proof.conclude(*has_mean(p * relu(EDGE), value), using=[partial])
