"""The paper's formulas as printed, and the abbreviations that its proofs share."""

from dataclasses import dataclass

import sympy
from sympy import Expr, Matrix, Rational, Symbol, cos, pi, sin, sqrt
from sympy.logic.boolalg import Boolean

from verify.claims import Phi, Proof, phi
from verify.mixture import derivation
from verify.mixture.model import a, gamma, mu, norm, omega, sigma, snr, w1, w2

NONZERO_WEIGHT = w1**2 + w2**2 > 0
UNIT_OUTER_WEIGHT = sympy.Eq(a**2, 1)
FIRST_OCTANT = (gamma > 0, gamma <= pi / 4)

EQ19 = {omega: 2 * (1 + sqrt(2)), snr: Rational(23, 20)}
# A point at which Assumption 2 holds.
EXAMPLE = {gamma: pi / 4, omega: 8, snr: 2, mu: 2, sigma: 1, a: 1, w1: 1, w2: 1}

# Eq. 22, in units of μ.
PRINTED_MEANS = (
    Matrix([(omega - 1 / omega) / 2, 1]),
    Matrix([(omega - 1 / omega) / 2, -1]),
    Matrix([-(omega + 1 / omega) / 2, 0]),
)
CLUSTER_NAMES = ("+", r"\pm", "-")

PRINTED_C = Phi(snr * sympy.Min(1, (omega - 1 / omega) / 2))


def eq11(c: Expr) -> Boolean:
    return omega > sqrt(2 / c)


def eq12_right_side(c: Expr) -> Expr:
    return sqrt(pi / 2) * ((c * omega - 2 / omega) * sin(gamma) / 2 - cos(gamma))


def eq12(c: Expr) -> Boolean:
    return 1 / snr <= eq12_right_side(c)


def assume_assumption2(proof: Proof) -> Symbol:
    """Assume Eqs. 11 and 12 for an angle in (0, π/4]. Returns c."""
    c = proof.let("c", PRINTED_C)
    proof.assume(*FIRST_OCTANT, eq11(c), eq12(c), example=EXAMPLE, why="Assumption 2.")
    return c


@dataclass(frozen=True)
class Neuron:
    """Abbreviations for one neuron. Each triple is in the order +, ±, −."""

    direction: tuple[Symbol, Symbol]
    alignments: tuple[Symbol, ...]
    chances: tuple[Symbol, ...]
    densities: tuple[Expr, ...]

    @property
    def mass(self) -> Expr:
        return self.chances[0] + self.chances[1] + 2 * self.chances[2]

    @property
    def balance(self) -> Expr:
        return self.chances[0] + self.chances[1] - 2 * self.chances[2]

    @property
    def tilt(self) -> Expr:
        return self.chances[0] - self.chances[1]

    @property
    def density(self) -> Expr:
        return self.densities[0] + self.densities[1] - 2 * self.densities[2]


def name_neuron(proof: Proof, angle: Expr = gamma) -> Neuron:
    """Assume w ≠ 0, and introduce Eq. 23's quantities for data turned by the angle."""
    proof.assume(NONZERO_WEIGHT)
    alpha = proof.let(
        "alpha",
        (cos(angle) * w1 + sin(angle) * w2) / norm,
        why="(α, β) is the neuron's direction, seen in the frame that turns with the data.",
    )
    beta = proof.let("beta", (cos(angle) * w2 - sin(angle) * w1) / norm)
    why = "z says how far a cluster's mean lies along the neuron, in units of σ."
    alignments = tuple(
        proof.let(f"z_{name}", snr * mean.dot([alpha, beta]), why if name == "+" else "")
        for name, mean in zip(CLUSTER_NAMES, PRINTED_MEANS, strict=True)
    )
    why = "p is the chance that a point of that cluster switches the neuron on."
    chances = tuple(
        proof.let(f"p_{name}", Phi(z), why if name == "+" else "")
        for name, z in zip(CLUSTER_NAMES, alignments, strict=True)
    )
    return Neuron((alpha, beta), alignments, chances, tuple(map(phi, alignments)))


def name_field(proof: Proof) -> tuple[Symbol, Symbol]:
    """h₁ and h₂, from the derived gradient."""
    why = "h is the derived gradient of one neuron, divided by −σa."
    first, second = derivation.field()
    return proof.let("h_1", first, why), proof.let("h_2", second)
