"""The paper's model in SymPy: the mixture (Eq. 5), Assumption 1 and the rotation (Eq. 6)."""

from dataclasses import dataclass
from itertools import product

import sympy
from sympy import Expr, Matrix

gamma, w1, w2, a = sympy.symbols("gamma w_1 w_2 a", real=True)
omega, mu, sigma, snr = sympy.symbols("omega mu sigma S", positive=True)

# One neuron's weights. Its outer weight is `a`.
weights = Matrix([w1, w2])
norm = sympy.sqrt(w1**2 + w2**2)


@dataclass(frozen=True)
class Cluster:
    """A Gaussian of the unrotated mixture. Its covariance is σ² times the identity."""

    label: int
    probability: Expr
    mean: sympy.ImmutableMatrix


def rotation(angle: Expr) -> Matrix:
    cos, sin = sympy.cos(angle), sympy.sin(angle)
    return Matrix([[cos, -sin], [sin, cos]])


def assumption1() -> tuple[Expr, Expr, Expr]:
    """μ₁, μ₂ and μ₃."""
    return mu * (omega - 1 / omega) / 2, mu, mu * (omega + 1 / omega) / 2


def clusters() -> list[Cluster]:
    """The clusters +, ± and −, found by tossing Eq. 5's two coins and merging equal outcomes."""
    mu1, mu2, mu3 = assumption1()
    chances: dict[tuple[int, sympy.ImmutableMatrix], Expr] = {}
    for label, coin in product((1, -1), repeat=2):
        mean = Matrix([(mu1 - mu3 + label * (mu1 + mu3)) / 2, mu2 * coin * (label + 1) / 2])
        key = (label, mean.expand().as_immutable())
        chances[key] = chances.get(key, 0) + sympy.Rational(1, 4)
    return [Cluster(label, chance, mean) for (label, mean), chance in chances.items()]


def alignment(cluster: Cluster) -> Expr:
    """How far the rotated cluster's mean lies along the neuron, in units of σ."""
    return (rotation(gamma) * cluster.mean).dot(weights) / (sigma * norm)
