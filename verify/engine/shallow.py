"""Fast, exact gradients of the correlation loss for one hidden ReLU layer (Eqs. 1 and 20).

That loss is linear in the output, so a neuron's gradient is a sum of y·x over the samples that
activate it, and no forward pass is needed.
"""

import math

import numpy as np

from verify.engine.arrays import Array, Params
from verify.engine.networks import Network, row_blocks

# Far above the rounding of an angle, and far below the gaps between samples.
TIE_ANGLE = 1e-13


class ShallowGradient:
    """In any dimension, with or without biases: two thin matrix products."""

    def __init__(self, network: Network, x: Array, y: Array) -> None:
        self._network = network
        self._x = x if network.biases == "none" else np.column_stack([x, np.ones(len(x))])
        self._pulls = -y[:, None] * self._x
        self._output_bias_slope = -y.mean(keepdims=True)

    def __call__(self, params: Params) -> Params:
        (first, outer), biases = self._network.layers(params)
        neurons = np.column_stack([first, biases[0]]) if biases else first
        sums = np.zeros(neurons.shape)
        for rows in row_blocks(len(self._x), len(neurons)):
            active = self._x[rows] @ neurons.T
            np.copyto(active, active > 0)
            sums += active.T @ self._pulls[rows]
        sums /= len(self._x)
        inner = outer.T * sums
        grads = [inner[:, : first.shape[1]]]
        if self._network.outer is None:
            grads.append(np.sum(neurons * sums, axis=1)[None, :])
        return [*grads, *[inner[:, -1], self._output_bias_slope][: len(biases)]]


class PlanarGradient:
    """Eq. 1 in the plane: one binary search a neuron.

    The sum changes only where a neuron's angle is at a right angle to a sample, so it is tabulated
    for the arcs in between. An angle too near the end of an arc is left to `ShallowGradient`.
    """

    def __init__(self, network: Network, x: Array, y: Array) -> None:
        assert network.outer is not None
        self._dense = ShallowGradient(network, x, y)
        self._outer = np.repeat(network.outer[:, None], 2, axis=1)
        half_planes = HalfPlanes(x, -y[:, None] * x)
        ends = half_planes.breakpoints()
        wide = np.diff(ends) > 4 * TIE_ANGLE
        starts, stops = ends[:-1][wide] + TIE_ANGLE, ends[1:][wide] - TIE_ANGLE
        self._edges = np.column_stack([starts, stops]).ravel()
        self._sums = np.full((len(self._edges) + 1, 2), np.nan)
        self._sums[1::2] = half_planes.sums((starts + stops) / 2) / len(x)

    def __call__(self, params: Params) -> Params:
        (weights,) = params
        arcs = self._edges.searchsorted(np.arctan2(weights[:, 1], weights[:, 0]))
        grad = self._sums.take(arcs, axis=0)
        if math.isnan(np.vdot(grad, grad)):
            # A zero row has the angle 0 or ±π, and those are ends of arcs.
            grad[~weights.any(axis=1)] = 0
            if np.isnan(grad).any():
                return self._dense(params)
        grad *= self._outer
        return [grad]


class HalfPlanes:
    """Sums of `values` over the `points` that lie within a right angle of a direction."""

    def __init__(self, points: Array, values: Array) -> None:
        off_origin = np.flatnonzero(points.any(axis=1))
        angles = np.arctan2(points[off_origin, 1], points[off_origin, 0])
        order = np.argsort(angles)
        self._angles, values = angles[order], values.take(off_origin[order], axis=0)
        # Prefix sums, and what rounding took from each (Knuth's two-sum): without that, one
        # huge sample would blur the sums of the half-planes that do not hold it.
        high = np.cumsum(np.vstack([np.zeros(2), values]), axis=0)
        added = high[1:] - high[:-1]
        lost = (high[:-1] - (high[1:] - added)) + (values - added)
        self._prefixes = high, np.cumsum(np.vstack([np.zeros(2), lost]), axis=0)

    def breakpoints(self) -> Array:
        """The angles in [−π, π] at which a sum changes, and those of the axes, in order."""
        sides = [_wrapped(self._angles + turn) for turn in (-np.pi / 2, np.pi / 2)]
        axes = np.linspace(-np.pi, np.pi, 5)
        return np.sort(np.concatenate([*sides, axes]))

    def sums(self, angles: Array) -> Array:
        low, high = _wrapped(angles - np.pi / 2), _wrapped(angles + np.pi / 2)
        first, last = self._angles.searchsorted(low), self._angles.searchsorted(high)
        # A half-plane across the angle ±π is the two ends of the sorted list.
        across = low > high
        stop = np.where(across, len(self._angles), last)
        rest = np.where(across, last, 0)
        total = np.zeros((len(angles), 2))
        for prefix in self._prefixes:
            total += prefix.take(stop, 0) - prefix.take(first, 0) + prefix.take(rest, 0)
        return total


def _wrapped(angles: Array) -> Array:
    wrapped: Array = angles - 2 * np.pi * np.rint(angles / (2 * np.pi))
    return wrapped
