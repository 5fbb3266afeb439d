"""The paper's own parameters, Eq. 19."""

from sympy import Eq, Expr, Rational, pi, sqrt

from proofs.rotations.notation import EQ19, PRINTED_C, eq11, eq12
from verify.claims import Check, Proof, claim
from verify.mixture.model import gamma, omega, snr
from verify.results import Verdict


def _state_assumption2(proof: Proof, bound: Expr) -> None:
    point = {gamma: pi / 4, **EQ19}
    proof.assume(*(Eq(symbol, value) for symbol, value in point.items()), example=point)
    c = proof.let("c", bound)
    proof.conclude(
        eq11(c),
        eq12(c),
        over={symbol: (value, value) for symbol, value in point.items()},
        test_at=point,
    )


@claim("eq19", source="Eq. 19", expected="fails")
def parameters_meet_assumption2(proof: Proof) -> None:
    """ω = 2(1 + √2) and S = 1.15 meet Assumption 2 at γ = π/4."""
    _state_assumption2(proof, PRINTED_C)


@claim("eq19-repaired", source="Eq. 19")
def parameters_meet_the_sharper_assumption(proof: Proof) -> None:
    """ω = 2(1 + √2) and S = 1.15 meet Eqs. 11 and 12 at γ = π/4 with 1 in place of c, which is
    enough for Lemma 1."""
    proof.cite("lemma1-sharp")
    _state_assumption2(proof, Rational(1))


@claim("eq19-vasudeva", source="Eq. 19")
def parameters_meet_the_earlier_assumptions(proof: Proof) -> None:
    """ω = 2(1 + √2) and S = 1.15 meet ω ≥ 1 + √2 and 2/3 ≤ 1/S ≤ 5/4, as Vasudeva et al. need."""
    proof.assume(*(Eq(symbol, value) for symbol, value in EQ19.items()), example=EQ19)
    proof.conclude(omega >= 1 + sqrt(2), 1 / snr >= Rational(2, 3), 1 / snr <= Rational(5, 4))


@claim("figure1b", source="Section 6")
def limit_holds_beyond_lemma1(proof: Proof) -> None:
    """At Eq. 19's parameters and γ = π/32, Assumption 2 and even Lemma 1's conclusion fail, yet
    Eq. 13's limit holds. That explains the line in Figure 1(b)."""
    from verify.mixture.feasibility import feasible

    proof.cite("arc-condition")
    proof.cite("one-cusp", why="`feasible` rests on this lemma.")
    answer = feasible("pi/32", "2(1+sqrt(2))", "1.15", digits=10)
    proof.conclude(
        _found("Assumption 2", answer.assumption2.verdict, "fails"),
        _found("Lemma 1's conclusion", answer.conclusion.verdict, "fails"),
        _found("the arc condition", answer.convergence.verdict, "holds"),
    )


def _found(subject: str, verdict: Verdict | None, claimed: Verdict) -> Check:
    text = f"{subject} {claimed}"
    if verdict in (None, "undecided"):
        return Check(text, "undecided", "certified", "Arb")
    if verdict == claimed:
        return Check(text, "holds", "certified", "Arb")
    return Check(text, "fails", "certified", "Arb", {"gamma": "pi/32", subject: str(verdict)})
