"""The rotated mixture (Eqs. 5 and 7, under Assumption 1) in floating point."""

import math
from dataclasses import dataclass

import numpy as np

from verify.engine import checks
from verify.engine.arrays import Array
from verify.errors import InputError

# Of the three clusters μ₊, μ± and μ₋.
LABELS = np.array([1.0, 1.0, -1.0])
SHARES = np.array([0.25, 0.25, 0.5])

# Beyond this, rounding a cluster's mean would swamp its noise.
WIDEST_RATIO = 10**6


def rotation_by(gamma: float) -> Array:
    """U(γ) of Eq. 6."""
    cos, sin = math.cos(gamma), math.sin(gamma)
    return np.array([[cos, -sin], [sin, cos]])


@dataclass(frozen=True)
class Mixture:
    """The defaults are the paper's (Eq. 19)."""

    gamma: float = 0.0
    omega: float = 2 * (1 + math.sqrt(2))
    mu: float = 1.15
    sigma: float = 1.0

    def __post_init__(self) -> None:
        if abs(checks.real(self.gamma, "gamma")) > WIDEST_RATIO:
            raise InputError(f"for training, gamma must lie within ±1e6, not {self.gamma:g}")
        for name in ("omega", "mu", "sigma"):
            value = checks.positive(getattr(self, name), name)
            if not 1 / WIDEST_RATIO <= value <= WIDEST_RATIO:
                raise InputError(f"for training, {name} must lie in [1e-6, 1e6], not {value:g}")

    @property
    def rotation(self) -> Array:
        return rotation_by(self.gamma)

    @property
    def upright_means(self) -> Array:
        """The clusters' means at γ = 0, as rows."""
        right, left = (self.omega - 1 / self.omega) / 2, (self.omega + 1 / self.omega) / 2
        return np.asarray(self.mu * np.array([[right, 1.0], [right, -1.0], [-left, 0.0]]))

    @property
    def means(self) -> Array:
        return np.asarray(self.upright_means @ self.rotation.T)

    def sample(self, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
        """Samples and labels. One seed gives the same samples at every γ, turned by γ."""
        clusters = rng.choice(len(SHARES), size=count, p=SHARES)
        upright = self.upright_means[clusters] + self.sigma * rng.standard_normal((count, 2))
        return upright @ self.rotation.T, LABELS[clusters]
