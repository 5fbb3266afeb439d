"""Theorem 1: every rotation off the axes has a mixture on which SignGD loses its richness."""

from sympy import And, Rational, cos, pi, sin, sqrt

from proofs.rotations.notation import FIRST_OCTANT, PRINTED_C, eq11, eq12, show_octant
from verify.claims import Proof, claim, facts
from verify.mixture.model import gamma, omega, snr


@claim("theorem1", source="Theorem 1")
def every_rotation_has_a_bad_mixture(proof: Proof) -> None:
    """For each γ that is no multiple of π/2 there is a distribution on which SignGD's boundary
    is nonlinear, but the line x₁ = −x₂ once the data are turned by γ. This takes outer weights
    of both signs, and a run that never lands on w = 0."""
    proof.by_hand("Item 1 is Theorem 2 of Vasudeva et al., for ω ≥ 1 + √2 and 2/3 ≤ 1/S ≤ 5/4")
    proof.by_hand("quarter turns commute with SignGD, so they can bring γ into (0, π/2) first")
    proof.cite("quadrants", why="There h has the signs (+, +) if Assumption 2 holds at the fold.")
    proof.cite("theorem3", why="Those signs give the limit of each neuron,")
    proof.cite("eq14-repaired", why="and the line. It remains to meet Assumption 2.")
    proof.by_hand("Theorem 3's proof uses only the signs of h, so it covers γ in (π/4, π/2) too")
    proof.assume(*FIRST_OCTANT, example={gamma: pi / 4})
    octant = show_octant(proof)
    circle = proof.show(sin(gamma) <= 1, cos(gamma) <= 1, using=[facts.PYTHAGORAS])
    slope = proof.let("omega", 16 / sin(gamma), "Take S = 1 and a steep enough slope.")
    chosen = {omega: slope, snr: Rational(1)}
    c = proof.let("c", PRINTED_C.xreplace(chosen))
    steep = proof.show(slope >= 16, using=[octant, circle])
    large = proof.show(2 * c >= 1, using=[facts.PHI_HALF, steep])
    room = proof.let("R", (c * slope - 2 / slope) * sin(gamma) / 2 - cos(gamma))
    ample = proof.show(room >= 2, using=[large, steep, octant, circle])
    proof.show(sqrt(pi / 2) * room >= 1, using=[ample])
    assumption2 = And(eq11(c), eq12(c)).xreplace(chosen)
    proof.conclude(assumption2, slope >= 1 + sqrt(2), using=[large, steep, ample])
