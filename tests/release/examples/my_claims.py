import sympy

from verify.claims import Phi, Proof, claim, facts, on_box

a, b = sympy.symbols("a b", real=True)


@claim("pair", source="My notes")
def two_chances(proof: Proof) -> None:
    """For a > 0, Φ(a + b) + Φ(a − b) > 1."""
    proof.assume(a > 0)
    proof.conclude(Phi(a + b) + Phi(a - b) > 1, using=[facts.PHI_INCREASING, facts.PHI_SYMMETRIC])


@claim("mass")
def three_chances(proof: Proof) -> None:
    """Φ(a + b) + Φ(a − b) + 2Φ(−a) > 1."""
    with proof.case(a > 0):
        proof.use("pair")
    with proof.case(a <= 0):
        proof.show(2 * Phi(-a) >= 1, using=[facts.PHI_HALF])
    proof.conclude(Phi(a + b) + Phi(a - b) + 2 * Phi(-a) > 1, using=[facts.PHI_BOUNDED])


@claim("pair-everywhere", expected="fails")
def without_the_assumption(proof: Proof) -> None:
    """Φ(a + b) + Φ(a − b) > 1 for every a."""
    proof.conclude(Phi(a + b) + Phi(a - b) > 1)


@claim("mills")
def tail_bound(proof: Proof) -> None:
    """The normal tail is below φ(x)/x on [0.1, 30]."""
    proof.conclude(on_box("Phi(-x) < phi(x)/x", x=("0.1", "30")))
