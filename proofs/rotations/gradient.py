"""Lemma 3, the population gradient, and its entries as Eqs. 40 and 41 group them."""

import cmath
import math

import mpmath
import sympy
from sympy import Eq, Expr, Matrix

from proofs.rotations.notation import (
    EXAMPLE,
    PRINTED_MEANS,
    entrywise,
    field_in_sums,
    name_gradient,
    name_neuron,
)
from verify.claims import Phi, Proof, claim, facts, phi, sampled
from verify.exact.integrals import normal_integral
from verify.ledger.records import Check
from verify.mixture import derivation
from verify.mixture.model import a, gamma, mu, norm, omega, rotation, sigma, snr, w1, w2, weights

# An arbitrary point, with no symmetry that could hide a mistake.
TRIAL = {gamma: 0.6, omega: 2.5, mu: 1.3, sigma: 0.9, w1: -0.4, w2: 1.1, a: -1.0}
SAMPLES = 400_000


@claim("lemma3", source="Lemma 3")
def population_gradient(proof: Proof) -> None:
    """For w ≠ 0, integrating Eq. 8 over the mixture and differentiating gives Lemma 3's formula."""
    proof.cite("eq22", why="The three clusters, from Eq. 5 and Assumption 1.")
    proof.cite("eq7", why="Turning the data turns the clusters' means.")
    proof.cite("eq26", why="So within a cluster ⟨w, x⟩ = σ‖w‖(z + u), with a standard normal u.")
    z, u = sympy.symbols("z u", real=True)
    integral = proof.let(
        "G",
        normal_integral(z + u, u, -z, sympy.oo),
        why="The mean of ReLU(z + u). SymPy integrates it, and the antiderivative is checked by "
        "differentiating it back.",
    )
    proof.show(
        Eq(integral, derivation.mean_relu(z)),
        using=[facts.PHI_SYMMETRIC, facts.DENSITY_EVEN],
        why="The loss adds up −y·a·σ‖w‖·G over the clusters, each with its probability. SymPy "
        "differentiates that sum in w.",
    )
    neuron = name_neuron(proof)
    pulls = sympy.zeros(2, 1)
    spread = sympy.S.Zero
    for weight, mean, shift, chance in zip(
        (1, 1, -2), PRINTED_MEANS, neuron.alignments, neuron.chances, strict=True
    ):
        pulls += weight * chance * snr * mean
        spread += weight * chance * proof.let(rf"\Gamma_{chance.name[2:]}", phi(shift) / Phi(shift))
    printed = -sigma * a / 4 * (rotation(gamma) * pulls + weights / norm * spread)
    proof.conclude(
        *entrywise(name_gradient(proof), printed),
        using=[facts.PHI_BOUNDED],
        why="The derived gradient on the left, Lemma 3 on the right.",
    )
    proof.cross_check(_agrees("mpmath's quadrature", *_by_quadrature()))
    proof.cross_check(_agrees(f"{SAMPLES:,} samples of Eq. 5", *_by_sampling()))


def _agrees(method: str, estimate: list[float], tolerance: float) -> Check:
    derived = derivation.gradient().xreplace(TRIAL).evalf()
    gap = math.dist(map(float, derived), estimate)
    measured = {**{str(k): v for k, v in TRIAL.items()}, "gap": gap, "allowed": tolerance}
    return sampled(f"the derived gradient agrees with {method}", gap < tolerance, measured)


def _outcomes() -> list[tuple[int, complex]]:
    """Eq. 5's four equally likely labels and means, turned by γ in the complex plane."""
    slope, turn = TRIAL[omega], cmath.rect(TRIAL[mu] / 2, TRIAL[gamma])
    return [
        (label, turn * complex(label * slope - 1 / slope, coin * (label + 1)))
        for label in (1, -1)
        for coin in (1, -1)
    ]


def _by_quadrature() -> tuple[list[float], float]:
    """−a·E[y·x] over the active half-plane, in polar coordinates."""
    variance = TRIAL[sigma] ** 2
    outcomes = _outcomes()

    def integrand(radius: float, angle: float) -> complex:
        x = cmath.rect(radius, angle)
        signed = sum(y * math.exp(-(abs(x - m) ** 2) / (2 * variance)) for y, m in outcomes)
        return -TRIAL[a] * x * radius * signed / (8 * math.pi * variance)

    facing = math.atan2(TRIAL[w2], TRIAL[w1])
    value = mpmath.fp.quad(
        integrand, [0, 12], [facing - math.pi / 2, facing + math.pi / 2], maxdegree=5
    )
    return [value.real, value.imag], 1e-9


def _by_sampling() -> tuple[list[float], float]:
    import numpy as np

    draws = np.random.default_rng(0)
    labels, centres = np.array(_outcomes()).T
    chosen = draws.integers(len(labels), size=SAMPLES)
    noise = draws.normal(size=SAMPLES) + 1j * draws.normal(size=SAMPLES)
    x = centres[chosen] + TRIAL[sigma] * noise
    terms = -TRIAL[a] * labels[chosen] * x * (TRIAL[w1] * x.real + TRIAL[w2] * x.imag > 0)
    standard_error = float(terms.std()) / math.sqrt(SAMPLES)
    return [terms.mean().real, terms.mean().imag], 5 * standard_error


def _state_entry(proof: Proof, index: int, factor: Expr) -> None:
    neuron = name_neuron(proof)
    grouped: Matrix = -sigma * a * field_in_sums(neuron, factor)
    suspect = {symbol: value for symbol, value in EXAMPLE.items() if symbol != mu}
    proof.conclude(Eq(name_gradient(proof)[index], grouped[index]), test_at=suspect)


@claim("eq40", source="Eq. 40", expected="fails")
def first_entry_as_printed(proof: Proof) -> None:
    """The gradient's first entry, with no factor ½ on the term in cos γ."""
    _state_entry(proof, 0, sympy.S.One)


@claim("eq40-repaired", source="Eq. 40")
def first_entry(proof: Proof) -> None:
    """The gradient's first entry, with the factor ½ on the term in cos γ."""
    _state_entry(proof, 0, sympy.S.Half)


@claim("eq41", source="Eq. 41", expected="fails")
def second_entry_as_printed(proof: Proof) -> None:
    """The gradient's second entry, with no factor ½ on the term in sin γ."""
    _state_entry(proof, 1, sympy.S.One)


@claim("eq41-repaired", source="Eq. 41")
def second_entry(proof: Proof) -> None:
    """The gradient's second entry, with the factor ½ on the term in sin γ."""
    _state_entry(proof, 1, sympy.S.Half)
