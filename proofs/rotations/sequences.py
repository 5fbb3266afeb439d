"""Limits of any sequences that move as SignGD's weights do. Nothing here knows the loss."""

from typing import Any

import sympy
from sympy import Abs, Eq, Expr, Implies, Min, Symbol, sqrt
from sympy.logic.boolalg import Boolean

from proofs.rotations.notation import UNIT_OUTER_WEIGHT
from verify.claims import Proof, claim, facts, for_all, function, put, tends_to, time
from verify.mixture.model import a

first, second = function("p"), function("q")
pace, lag = sympy.symbols("r K", real=True)
slack, eta = sympy.symbols("epsilon eta", positive=True)

_ALONG_THE_DIAGONAL = {first: lambda t: t + 1, second: lambda t: t + 1, a: 1, eta: 1}


def as_sequences(w: list[Expr]) -> dict[Any, Any]:
    """The values that make p and q these two terms in the time."""
    return {first: lambda t: put(w[0], {time: t}), second: lambda t: put(w[1], {time: t})}


def is_nonzero(w: list[Expr]) -> Boolean:
    return w[0] ** 2 + w[1] ** 2 > 0


def avoids_zero(w: list[Expr]) -> Expr:
    return for_all(time, is_nonzero(w))


def eq13(w: list[Expr]) -> list[Expr]:
    return [tends_to(entry / sqrt(w[0] ** 2 + w[1] ** 2), a / sqrt(2)) for entry in w]


def stays_near(sequence: Expr, rate: Expr, within: Expr) -> Expr:
    return for_all(time, Abs(sequence - rate * time) <= within)


def keeps_pace(sequence: Expr, rate: Expr) -> Expr:
    return tends_to(sequence / (time + 1), rate)


def name_average(proof: Proof, name: str, sequence: Expr) -> Expr:
    return proof.let(name, sequence / (time + 1), "Divide by the time, so that it settles.")


@claim("steady-pace", source="Proof of Theorem 3")
def bounded_lag_keeps_the_pace(proof: Proof) -> None:
    """If pₜ stays within K of rt, then pₜ/(t + 1) tends to r."""
    proof.assume(stays_near(first(time), pace, lag), example={first: lambda t: t, pace: 1, lag: 0})
    average, within = name_average(proof, "v", first(time)), lag + Abs(pace)
    scaled = proof.show(Eq((time + 1) * (average - pace), first(time) - pace * time - pace))
    near = proof.show(Abs(first(time) - pace * time) <= lag)
    with proof.take(time):
        distance = (time + 1) * (average - pace)
        proof.show((-within <= distance) & (distance <= within), using=[scaled, near])
    proof.use(
        facts.LIMIT_SQUEEZE, where={"f": lambda t: first(t) / (t + 1), "l": pace, "K": within}
    )
    proof.conclude(keeps_pace(first(time), pace))


@claim("pace-direction", source="Proof of Theorem 3")
def equal_paces_give_the_diagonal(proof: Proof) -> None:
    """If (pₜ, qₜ) is never 0 and both entries stay within K of ηat, for a = ±1, then its
    direction tends to a·(1, 1)/√2."""
    entries = [first(time), second(time)]
    square = entries[0] ** 2 + entries[1] ** 2
    proof.assume(
        UNIT_OUTER_WEIGHT,
        avoids_zero(entries),
        *(stays_near(entry, eta * a, lag) for entry in entries),
        example=_ALONG_THE_DIAGONAL | {lag: 1},
    )
    for sequence in (first, second):
        proof.use("steady-pace", where={first: sequence, pace: eta * a})
    v1, v2 = name_average(proof, "v_1", entries[0]), proof.let("v_2", entries[1] / (time + 1))
    length = sqrt(v1**2 + v2**2)
    nonzero = proof.show(square > 0)
    scaled = proof.show(Eq(entries[0], (time + 1) * v1), Eq(entries[1], (time + 1) * v2))
    proof.show(Eq(square, (time + 1) ** 2 * (v1**2 + v2**2)))
    rescaled = proof.show(Eq(sqrt(square), (time + 1) * length))
    for entry, v, limit in zip(entries, (v1, v2), eq13(entries), strict=True):
        same = proof.show(Eq(entry / sqrt(square), v / length), using=[rescaled, scaled, nonzero])
        why = "The direction is a continuous function of v, away from 0."
        proof.show(limit, using=[same], why=why)
    proof.conclude(*eq13(entries))


def _arc_lag(p0: Expr, q0: Expr) -> Expr:
    return Abs(p0) + Abs(q0) + 2 * _entry_time(p0, q0) + 2


def _entry_time(p0: Expr, q0: Expr) -> Expr:
    return (Abs(q0) + (1 + slack) * Abs(p0) + 1) / slack


def arc_rule(w: list[Expr], way: Expr = a, size: Expr = eta) -> list[Boolean]:
    """The first entry always steps one way. So does the second, inside the widened arc."""
    gains = [put(entry, {time: time + 1}) - entry for entry in w]
    inside = (way * w[0] > 0) & (Abs(w[1]) <= (1 + slack) * way * w[0])
    step = size * way
    return [Eq(gains[0], step), Abs(gains[1]) <= size, Implies(inside, Eq(gains[1], step))]


@claim("arc-pace", source="Beyond the paper")
def second_entry_catches_up(proof: Proof) -> None:
    """Let pₜ gain 1 at each step, and qₜ move by at most 1 and gain 1 wherever pₜ > 0 and
    |qₜ| ≤ (1 + ε)pₜ. Then both stay within a constant of t."""
    p, q = first(time), second(time)
    rule = arc_rule([p, q], 1, 1)
    inside, gains = rule[2].args
    proof.assume(
        *(for_all(time, part) for part in rule),
        example={first: lambda t: t, second: lambda t: t, slack: 1},
    )
    step = proof.show(*rule)
    p0, q0 = first(0), second(0)
    drift = (Eq(p, p0 + time), q - q0 <= time, q0 - q <= time)
    with proof.induction(*drift, using=[step], why="q cannot outrun p."):
        pass
    known = proof.show(*drift)
    entry = proof.let("T", _entry_time(p0, q0))
    soon = proof.show(Eq(slack * entry, Abs(q0) + (1 + slack) * Abs(p0) + 1), entry >= 0)
    arrived = proof.show(
        Implies(time >= entry, inside),
        using=[known, soon],
        why="So from the time T on, the pair is inside the widened arc.",
    )
    late = proof.show(Implies(time >= entry, gains), rule[1], using=[arrived, step])
    trails = q >= q0 + time - 2 * Min(time, entry + 1)
    with proof.induction(trails, using=[late], why="Only the steps before T can go the wrong way."):
        pass
    behind, most = proof.show(trails, entry >= 0), proof.let("K", _arc_lag(p0, q0))
    enough = proof.show(Eq(most, Abs(p0) + Abs(q0) + 2 * entry + 2))
    with proof.take(time):
        proof.show(Abs(p - time) <= most, Abs(q - time) <= most, using=[known, behind, enough])
    proof.conclude(stays_near(p, 1, most), stays_near(q, 1, most))


@claim("arc-direction", source="Beyond the paper")
def arc_rule_gives_the_diagonal(proof: Proof) -> None:
    """Let (pₜ, qₜ) never be 0, and let pₜ gain ηa at each step, for a = ±1. If qₜ moves by at most
    η, and gains ηa wherever apₜ > 0 and |qₜ| ≤ (1 + ε)apₜ, the direction tends to a·(1, 1)/√2."""
    w = [first(time), second(time)]
    proof.assume(
        UNIT_OUTER_WEIGHT,
        avoids_zero(w),
        *(for_all(time, part) for part in arc_rule(w)),
        example=_ALONG_THE_DIAGONAL | {slack: 1},
    )
    scaled = [a * entry / eta for entry in w]
    why = "Measure both in units of ηa, so that one argument serves both signs of a."
    with proof.take(time, why=why):
        for given, wanted in zip(arc_rule(w), arc_rule(scaled, 1, 1), strict=True):
            proof.show(wanted, using=[proof.show(given)])
    proof.use("arc-pace", where=as_sequences(scaled))
    most = Symbol("M", real=True)
    bounds = (stays_near(entry, 1, most) for entry in scaled)
    proof.obtain(most, *bounds, at=[_arc_lag(*(put(entry, {time: 0}) for entry in scaled))])
    with proof.take(time):
        for entry, small in zip(w, scaled, strict=True):
            near = proof.show(Abs(small - time) <= most)
            signed = proof.show(Abs(entry / eta - a * time) <= most, using=[near])
            proof.show(Abs(entry - eta * a * time) <= eta * most, using=[signed])
    proof.use("pace-direction", where={lag: eta * most})
    proof.conclude(*eq13(w))
