"""Appendix A: Algorithm 1 is not Adam as printed, and Algorithm 2 is Adam without memory."""

from itertools import repeat
from typing import Any

import numpy as np
import sympy

from proofs.rotations.engine_tests import follows_engine, run_in_floats
from proofs.rotations.one_neuron import SECTION6, run, text_of
from proofs.rotations.setting import INDUCTION, G, W
from proofs.rotations.updates import Adam, SignGD, State, squares, t
from verify.claims import Proof, claim, equal, matrices, sampled
from verify.exact.matrices.arithmetic import NoValueError
from verify.exact.matrices.terms import Term
from verify.ledger.matrices import refuted, unequal
from verify.ledger.records import Check

SECTION6_STEPS = 1000


class PrintedAdam(Adam):
    """Algorithm 1 without its first step, which is zero. It keeps the corrected averages."""

    def step(self, count: Any, weights: Term, gradient: Term, state: State) -> tuple[Term, State]:
        corrected = self.corrected(count, self.averages(gradient, squares(gradient), state))
        return weights - self.scaled(*corrected), corrected


def stays_finite(rule: Adam, steps: int) -> Check:
    text, done = f"it stays finite in float64 for {steps} steps with the gradient 1", 0
    try:
        for _ in run_in_floats(rule, np.zeros((1, 1)), repeat(np.ones((1, 1)), steps)):
            done += 1
    except NoValueError:
        return sampled(text, False, {"overflows at step": done + 1})
    return sampled(text, True, {"steps": done})


@claim("algorithm1", source="Algorithm 1", expected="fails")
def printed_algorithm_is_adam(proof: Proof) -> None:
    """Algorithm 1 is Adam."""
    start, one = matrices.zeros(1), matrices.eye(1)
    printed, adam = (run(rule(**SECTION6), lambda _: one, start, 2) for rule in (PrintedAdam, Adam))
    apart = proof.show(
        unequal(printed.named("theta_printed"), adam.named("theta_Adam")),
        why="Take L(θ) = θ and Section 6's settings, and let each move twice. Algorithm 1 stores "
        "the corrected averages and so corrects them again: its second move is about 70 times "
        "Adam's.",
    )
    settings = {"L": "theta", **{name: str(value) for name, value in SECTION6.items()}}
    witness = settings | text_of(theta_0=start, printed=printed, adam=adam)
    proof.conclude(refuted("Algorithm 1 moves as Adam does", [apart], witness))
    proof.cross_check(stays_finite(PrintedAdam(**SECTION6), SECTION6_STEPS))


@claim("algorithm1-repaired", source="Algorithm 1")
def correction_is_not_stored(proof: Proof) -> None:
    """Store the plain averages, and correct them only where they are used. That is Adam: under a
    constant gradient g the corrected averages are g and g², at every step.
    """
    adam, k = Adam(), sympy.Symbol("k", integer=True, nonnegative=True)

    def averages_after(count: Any) -> State:
        return (1 - adam.beta1**count) * G, (1 - adam.beta2**count) * squares(G)

    _, following = adam.step(k + 1, W, G, averages_after(k))
    proof.show(equal(adam.start(W), averages_after(0)), why="Both averages start at zero.")
    proof.show(
        equal(following, averages_after(k + 1)),
        why="After k steps each average falls short by the factor 1 − βᵏ.",
    )
    proof.by_hand(INDUCTION)
    proof.conclude(
        equal(adam.corrected(t, averages_after(t)), (G, squares(G))),
        why="Dividing by that factor once is right. It needs β₁, β₂ < 1.",
    )
    proof.cross_check(follows_engine(adam))


@claim("algorithm2", source="Algorithm 2, Eq. 2")
def signgd_is_adam_without_memory(proof: Proof) -> None:
    """Algorithm 2 is Adam with β₁ = β₂ = 0. For ε = 0 it follows each nonzero entry's sign."""
    g = sympy.Symbol("g", real=True)
    proof.assume(sympy.Ne(g, 0))
    state = tuple(matrices.symbol(name, *W.shape) for name in "MV")
    adam, _ = Adam(beta1=sympy.S.Zero, beta2=sympy.S.Zero).step(t, W, G, state)
    signgd, _ = SignGD().step(t, W, G, ())
    proof.show(equal(adam, signgd), why="The averages forget everything but the last gradient.")
    proof.conclude(sympy.Eq(g / sympy.sqrt(g**2), sympy.sign(g), evaluate=False))
    proof.cross_check(follows_engine(SignGD()))
