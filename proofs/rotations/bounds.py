"""Lemma 4 and Eq. 42: the bounds on the sums in the gradient."""

import sympy
from sympy import Abs, Eq, Min, Rational, pi, sqrt

from proofs.rotations.notation import PRINTED_C, eq11, name_neuron
from verify.claims import Phi, Proof, claim, facts
from verify.mixture.model import omega, snr


@claim("lemma4-sharp", source="Lemma 4, sharpened")
def activation_mass_exceeds_one(proof: Proof) -> None:
    """For ω > 1, every S and γ, and every w ≠ 0: p₊ + p± + 2p₋ > 1."""
    proof.assume(omega > 1)
    neuron = name_neuron(proof)
    alpha, _ = neuron.direction
    z_plus, z_mixed, z_minus = neuron.alignments
    p_plus, p_mixed, p_minus = neuron.chances
    with proof.case(alpha <= 0, why="The neuron faces the negative cluster."):
        facing = proof.show(z_minus >= 0)
        proof.show(2 * p_minus >= 1, using=[facts.PHI_HALF, facing])
    with proof.case(alpha > 0, why="The neuron faces the two positive clusters, on average."):
        facing = proof.show(z_plus > -z_mixed)
        proof.show(
            p_plus + p_mixed > 1,
            using=[facts.PHI_INCREASING, facts.PHI_SYMMETRIC, facing],
            why="What one cluster loses, the other more than gains. The paper keeps only the "
            "larger of the two chances, which is why its bound is weaker.",
        )
    proof.conclude(neuron.mass > 1, using=[facts.PHI_BOUNDED])


@claim("lemma4", source="Lemma 4, Eq. 37")
def activation_mass_exceeds_c(proof: Proof) -> None:
    """For ω > 1, every S and γ, and every w ≠ 0: p₊ + p± + 2p₋ ≥ c(ω, S), and ½ ≤ c ≤ 1."""
    proof.assume(omega > 1)
    neuron = name_neuron(proof)
    c = proof.let("c", PRINTED_C)
    proof.use("lemma4-sharp", neuron.mass > 1)
    in_range = proof.show(2 * c >= 1, c <= 1, using=[facts.PHI_BOUNDED, facts.PHI_HALF])
    proof.conclude(neuron.mass >= c, 2 * c >= 1, c <= 1, using=[in_range])


@claim("eq39", source="Eq. 39")
def larger_chance_exceeds_c(proof: Proof) -> None:
    """The paper's own route to Lemma 4: where α > 0, the larger of p₊ and p± is at least c."""
    proof.assume(omega > 1)
    neuron = name_neuron(proof)
    alpha, beta = neuron.direction
    z_plus, z_mixed, _ = neuron.alignments
    p_plus, p_mixed, _ = neuron.chances
    slope = proof.let("A", (omega - 1 / omega) / 2)
    least = proof.let("k", Min(1, (omega - 1 / omega) / 2))
    c = proof.let("c", Phi(snr * least))
    unit = proof.show(Eq(alpha**2 + beta**2, 1))
    bounds = proof.show(least > 0, least <= 1, least <= slope)
    with proof.case(alpha <= 0):
        proof.use("lemma4-sharp", neuron.mass > 1)
        proof.show(neuron.mass >= c, using=[facts.PHI_BOUNDED])
    with proof.case(alpha > 0):
        inner = proof.show(slope * alpha + Abs(beta) >= least, using=[unit, bounds])
        reach = proof.let("r", slope * alpha + Abs(beta))
        scaled = proof.show(snr * reach >= snr * least, using=[inner])
        sides = proof.show(
            Eq(z_plus, snr * (slope * alpha + beta)), Eq(z_mixed, snr * (slope * alpha - beta))
        )
        attained = proof.show(Eq(z_plus, snr * reach) | Eq(z_mixed, snr * reach), using=[sides])
        either = proof.show(
            (z_plus >= snr * least) | (z_mixed >= snr * least), using=[scaled, attained]
        )
        larger = proof.show((p_plus >= c) | (p_mixed >= c), using=[facts.PHI_INCREASING, either])
        proof.show(neuron.mass >= c, using=[facts.PHI_BOUNDED, larger])
    proof.conclude(neuron.mass >= c, sympy.Implies(alpha > 0, (p_plus >= c) | (p_mixed >= c)))


@claim("eq42", source="Eq. 42")
def three_sums_are_bounded(proof: Proof) -> None:
    """|p₊ + p± − 2p₋| < 2, |p₊ − p±| < 1 and |p₊Γ₊ + p±Γ± − 2p₋Γ₋| ≤ 2/√(2π), for every w ≠ 0."""
    neuron = name_neuron(proof)
    proof.conclude(
        Abs(neuron.balance) < 2,
        Abs(neuron.tilt) < 1,
        Abs(neuron.density) <= 2 / sqrt(2 * pi),
        using=[facts.PHI_BOUNDED, facts.DENSITY_BOUNDED],
        why="Each pΓ is a value of φ. The positive terms and the negative one each add up to at "
        "most twice the largest value, so their difference does too.",
    )


@claim("eq11", source="Eq. 11")
def eq11_puts_c_in_range(proof: Proof) -> None:
    """Where Eq. 11 holds, ω > 1 and ½ ≤ c ≤ 1."""
    c = proof.let("c", PRINTED_C)
    proof.assume(eq11(c), example={omega: 3})
    in_range = proof.show(c > 0, c < 1, using=[facts.PHI_BOUNDED])
    steep = proof.show(omega > 1, using=[in_range])
    proof.conclude(omega > 1, c >= Rational(1, 2), c <= 1, using=[facts.PHI_HALF, steep])


@claim("eq44", source="Eq. 44")
def eq11_is_the_sign_of_the_slope(proof: Proof) -> None:
    """For c > 0: cω − 2/ω > 0 exactly when ω > √(2/c)."""
    c = sympy.Symbol("c", positive=True)
    proof.conclude(sympy.Equivalent(c * omega - 2 / omega > 0, eq11(c)))
