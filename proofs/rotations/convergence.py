"""Theorem 3: where SignGD's neurons end up, and the classifier that they make."""

import sympy
from sympy import Abs, Eq, Expr, Max, Symbol, sign, sqrt

from proofs.rotations.notation import (
    EXAMPLE,
    NONZERO_WEIGHT,
    UNIT_OUTER_WEIGHT,
    assume_assumption2,
    entrywise,
    name_gradient,
)
from verify.claims import Check, Proof, Run, Step, claim
from verify.mixture.model import a, norm, w1, w2

eta = Symbol("eta", positive=True)
u1, u2, x1, x2 = sympy.symbols("u_1 u_2 x_1 x_2", real=True)


def follow_signgd(proof: Proof) -> tuple[Run, Step]:
    """One neuron under SignGD from the start u, and the closed form of its weights."""
    assume_assumption2(proof)
    proof.assume(UNIT_OUTER_WEIGHT, example={u1: 1, u2: 1, eta: 1})
    g1, g2 = name_gradient(proof)
    run = proof.run(
        start={w1: u1, w2: u2},
        update={w1: w1 - eta * sign(g1), w2: w2 - eta * sign(g2)},
        always=[NONZERO_WEIGHT],
        why="SignGD. A neuron's gradient does not depend on the others, so follow just one. "
        "Lemma 3 has no value at w = 0, so the run must not land there.",
    )
    proof.use("lemma1", Eq(sign(g1), -a), Eq(sign(g2), -a))
    closed_form = entrywise([w1, w2], [u + eta * a * run.time for u in (u1, u2)])
    with run.induction(*closed_form, why="Every step is the same: η·a·(1, 1)."):
        pass
    return run, proof.show(*closed_form)


def show_pace(proof: Proof, run: Run, pace: Expr, within: Expr, *known: Step) -> list[Symbol]:
    """v = w/(t + 1) tends to pace·(1, 1), as both weights stay near pace·(t + 1). Returns v."""
    why = "Divide by the time, so that the weights settle."
    paces = [proof.let("v_1", w1 / (run.time + 1), why), proof.let("v_2", w2 / (run.time + 1))]
    for v, w in zip(paces, (w1, w2), strict=True):
        scaled = proof.show(Eq((run.time + 1) * v, w, evaluate=False))
        proof.show(run.squeeze(v, pace, within, using=[scaled, *known]))
    return paces


def show_direction(proof: Proof, run: Run, paces: list[Symbol], limit: Expr) -> list[Check]:
    """Both entries of w/‖w‖ tend to the limit, once v's limit is known."""
    v1, v2 = paces
    length = proof.let("n", sqrt(v1**2 + v2**2))
    rescaled = proof.show(Eq(norm, (run.time + 1) * length))
    proof.show(length > 0, using=[rescaled])
    limits = []
    for index, (v, w) in enumerate(((v1, w1), (v2, w2)), start=1):
        unit = proof.let(rf"\bar{{w}}_{index}", w / norm)
        proof.show(Eq(unit, v / length), using=[rescaled])
        same = proof.show(Eq(unit, v / sqrt(v1**2 + v2**2)))
        why = "The direction is a continuous function of v, away from 0."
        limits.append(run.limit(unit, limit, using=[same], why=why))
    return limits


@claim("theorem3", source="Theorem 3, Eq. 13")
def neurons_align_with_the_diagonal(proof: Proof) -> None:
    """Under Assumption 2, along every SignGD run that never lands on w = 0, each neuron's
    direction tends to a·(1, 1)/√2."""
    run, closed_form = follow_signgd(proof)
    within = proof.let("K", Abs(u1) + Abs(u2) + eta)
    paces = show_pace(proof, run, eta * a, within, closed_form)
    proof.conclude(*show_direction(proof, run, paces, a / sqrt(2)))


@claim("theorem3-sum", source="Proof of Theorem 3", expected="fails")
def unrolled_sum_as_printed(proof: Proof) -> None:
    """After t steps a weight has moved by η(t − 1)a."""
    proof.cite("theorem3-sum-repaired")
    steps = Symbol("t", integer=True, nonnegative=True)
    proof.assume(UNIT_OUTER_WEIGHT)
    proof.conclude(
        Eq(u1 + eta * a * steps, u1 + eta * a * (steps - 1), evaluate=False),
        test_at={u1: 1, eta: 1, a: 1, steps: 1},
        why="The true weight is on the left. The slip does not affect the limit.",
    )


@claim("theorem3-sum-repaired", source="Proof of Theorem 3")
def unrolled_sum(proof: Proof) -> None:
    """Under Assumption 2, after t steps that avoid w = 0, both weights have moved by ηta."""
    _, closed_form = follow_signgd(proof)
    proof.conclude(closed_form.formula)


@claim("eq14", source="Eq. 14", expected="fails")
def limit_classifier_as_printed(proof: Proof) -> None:
    """Under Assumption 2, for any outer weights ±1 and every x, sign f(Wₜ; x) → sign(x₁ + x₂)."""
    proof.cite("theorem3-sum-repaired")
    assume_assumption2(proof)
    proof.assume(UNIT_OUTER_WEIGHT)
    steps = Symbol("t", integer=True, nonnegative=True)
    size = proof.let("r", 1 + eta * steps, "Take one neuron from a·(1, 1): it stays r·a·(1, 1).")
    output = proof.let("f", a * Max(0, size * a * (x1 + x2)))
    settled = sign(a * Max(0, a * (x1 + x2)))
    proof.show(Eq(sign(output), settled), why="The sign is the same at every step.")
    proof.conclude(
        Eq(settled, sign(x1 + x2)),
        test_at={**EXAMPLE, x1: -1, x2: -1},
        why="With outer weights of one sign only, the output is 0 on half the plane.",
    )


@claim("eq14-repaired", source="Eq. 14")
def limit_classifier(proof: Proof) -> None:
    """If the outer weights have both signs and x₁ + x₂ ≠ 0, then under Theorem 3's conditions
    sign f(Wₜ; x) → sign(x₁ + x₂)."""
    plus, minus = sympy.symbols("m_+ m_-", positive=True)
    proof.assume(sympy.Ne(x1 + x2, 0))
    run, closed_form = follow_signgd(proof)
    within = proof.let("K", Abs(u1) + Abs(u2) + eta)
    v1, v2 = show_pace(proof, run, eta * a, within, closed_form)
    share = a * Max(0, eta * a * (x1 + x2))
    one_neuron = run.limit(a * Max(0, v1 * x1 + v2 * x2), share)
    proof.show(one_neuron, why="One neuron's output, divided by t + 1.")
    total = proof.let(
        "F",
        plus * share.subs(a, 1) + minus * share.subs(a, -1),
        why="Add the limits of m₊ neurons with a = 1 and m₋ with a = −1.",
    )
    proof.by_hand("limits add, and a sequence ends with the sign of its limit if that is not 0")
    proof.conclude(Eq(sign(total), sign(x1 + x2)))
