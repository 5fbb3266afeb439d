"""The paper's formulas as printed, and the abbreviations that its proofs share."""

from collections.abc import Iterable
from dataclasses import dataclass

import sympy
from sympy import Expr, Matrix, Rational, Symbol, cos, pi, sin, sqrt
from sympy.logic.boolalg import Boolean

from verify.claims import Phi, Proof, Step, facts, phi
from verify.mixture import derivation
from verify.mixture.model import a, gamma, mu, norm, omega, rotation, sigma, snr, w1, w2, weights

NONZERO_WEIGHT = w1**2 + w2**2 > 0
UNIT_OUTER_WEIGHT = sympy.Eq(a**2, 1)
FIRST_OCTANT = (gamma > 0, gamma <= pi / 4)
FIRST_QUADRANT = (cos(gamma) > 0, sin(gamma) > 0)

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


def entrywise(left: Iterable[Expr], right: Iterable[Expr]) -> list[sympy.Eq]:
    return [sympy.Eq(one, other, evaluate=False) for one, other in zip(left, right, strict=True)]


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


def show_octant(proof: Proof) -> Step:
    return proof.show(
        sin(gamma) > 0, sin(gamma) <= cos(gamma), using=[facts.SINE_SIGN, facts.SINE_BELOW_COSINE]
    )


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


def field_at(angle: Expr, w: Matrix) -> Matrix:
    """The derived h, for data turned by the angle and a neuron with these weights."""
    return derivation.field().xreplace({gamma: angle, w1: w[0], w2: w[1]})


def name_field(proof: Proof, angle: Expr = gamma) -> list[Symbol]:
    """h₁ and h₂: the derived gradient of one neuron, divided by −σa."""
    return _name_entries(proof, "h", field_at(angle, weights), "the derived field h")


def name_unturned_field(proof: Proof, letter: str, w: Matrix, where: str) -> list[Symbol]:
    return _name_entries(proof, letter, field_at(sympy.S.Zero, w), f"h at angle 0, at {where}")


def _name_entries(proof: Proof, letter: str, vector: Matrix, what: str) -> list[Symbol]:
    return [
        proof.let(f"{letter}_{index}", entry, shown_as=f"entry {index} of {what}")
        for index, entry in enumerate(vector, start=1)
    ]


def field_in_sums(neuron: Neuron, factor: Expr = sympy.S.Half) -> Matrix:
    """h as Eqs. 40 and 41 group it. They print 1 for the factor."""
    along = factor * (neuron.mass * omega - neuron.balance / omega)
    return (
        snr * rotation(gamma) * Matrix([along, neuron.tilt]) + neuron.density * weights / norm
    ) / 4
