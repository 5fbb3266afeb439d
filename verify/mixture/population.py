"""Eq. 1 under the population's correlation loss: its gradient (Lemma 3) and its exact EGOP."""

import math

import numpy as np
from scipy.special import ndtr

from verify.engine.arrays import Array
from verify.engine.objectives import Objective
from verify.mixture.sampling import LABELS, SHARES, Mixture

MOST_ANGLES = 2**20


def gradient(mixture: Mixture, w: Array, a: Array) -> Array:
    """One row for each neuron. A zero row has the gradient zero, as ReLU′(0) = 0."""
    lengths = np.hypot(w[:, :1], w[:, 1:])
    directions = w / np.where(lengths > 0, lengths, 1)
    means, weights = mixture.means, LABELS * SHARES
    alignments = directions @ means.T / mixture.sigma
    densities = np.exp(-(alignments**2) / 2) / math.sqrt(2 * math.pi)
    pull = (ndtr(alignments) * weights) @ means
    pull += mixture.sigma * (densities @ weights)[:, None] * directions
    return np.where(lengths > 0, -a[:, None] * pull, 0.0)


def population_objective(mixture: Mixture, a: Array) -> Objective:
    return Objective(lambda params: [gradient(mixture, params[0], a)])


def exact_egop(mixture: Mixture, a: Array) -> Array:
    """Definition 1 for any rotation-invariant ρ, over the weights row after row."""
    mean, covariance = _gradient_moments(mixture)
    return np.kron(np.outer(a, a), np.outer(mean, mean)) + np.kron(np.diag(a * a), covariance)


def exact_spectrum(mixture: Mixture, width: int) -> Array:
    """The eigenvalues of `exact_egop` for outer weights ±1, largest first."""
    mean, covariance = _gradient_moments(mixture)
    along_outer = np.linalg.eigvalsh(covariance + width * np.outer(mean, mean))
    others = np.repeat(np.linalg.eigvalsh(covariance), width - 1)
    return np.sort(np.concatenate([along_outer, others]))[::-1]


def _gradient_moments(mixture: Mixture) -> tuple[Array, Array]:
    """Of one neuron's gradient. Under ρ the neurons' directions are uniform and independent."""
    # The trapezoid rule converges geometrically on a circle, once it resolves the clusters.
    sharpness = np.linalg.norm(mixture.means[0]) / mixture.sigma
    count = min(256 + 32 * math.ceil(sharpness), MOST_ANGLES)
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
    grads = gradient(mixture, np.column_stack([np.cos(angles), np.sin(angles)]), np.ones(count))
    return grads.mean(axis=0), np.cov(grads.T, bias=True)
