"""Small NumPy optimizers whose symmetries are known by construction."""

from types import SimpleNamespace

import numpy as np


def stepping(rule):
    """A pair whose step is `rule(grad, params, t)`, with t counted from 1."""
    return SimpleNamespace(
        init=lambda params: 1, update=lambda grad, t, params: (rule(grad, params, t), t + 1)
    )


def descending(direction):
    return stepping(lambda grad, params, t: -0.01 * direction(grad))


def polar(matrix):
    left, values, right = np.linalg.svd(matrix, full_matrices=False)
    return (left * (values > 1e-5 * values[0])) @ right


def clipped_by_norm(grad):
    return grad / max(1, np.linalg.norm(grad))


def tainted(size):
    """GD with a coordinate-wise term of this relative size."""
    return descending(lambda g: g + size * np.sign(g) * np.sqrt(np.mean(g * g)))


def switching(after):
    """GD that turns into SignGD."""
    return stepping(lambda grad, params, t: -0.01 * (grad if t <= after else np.sign(grad)))
