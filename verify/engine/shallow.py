"""Fast, exact gradients of the correlation loss for one hidden ReLU layer (Eqs. 1 and 20).

That loss is linear in the output, so a neuron's gradient is a sum of y·x over the samples that
activate it, and no forward pass is needed.
"""

import math
from functools import cached_property

import numpy as np

from verify.engine.arrays import Array, Params, squared_norm
from verify.engine.networks import Network, row_blocks

# Far above the rounding of an angle, and far below the gaps between samples.
TIE_ANGLE = 1e-13
TILE = 32
# A wide layer is taken in groups, so that its cost is that of several narrow ones.
NEURON_GROUP = 256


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
        groups = np.array_split(neurons, math.ceil(len(neurons) / NEURON_GROUP))
        sums = np.concatenate([self._sums(group) for group in groups]) / len(self._x)
        inner = outer.T * sums
        grads = [inner[:, : first.shape[1]]]
        if self._network.outer is None:
            grads.append(np.sum(neurons * sums, axis=1)[None, :])
        return [*grads, *[inner[:, -1], self._output_bias_slope][: len(biases)]]

    def _sums(self, neurons: Array) -> Array:
        return _active_sums(neurons, self._x, self._pulls)


class TiledGradient(ShallowGradient):
    """Eq. 20 in the plane. A tile of samples that no neuron's line cuts counts as one sample.

    Neurons gather in a few directions as they train, and then their lines cut few tiles.
    """

    def __init__(self, network: Network, x: Array, y: Array) -> None:
        # Strips by the first feature, each in the order of the second.
        strip = TILE * math.ceil(math.sqrt(len(x) / TILE))
        order = np.lexsort((x[:, 1], np.argsort(np.argsort(x[:, 0])) // strip))
        super().__init__(network, x[order], y[order])
        starts = np.arange(0, len(x), TILE)
        low, high = np.minimum.reduceat(self._x, starts), np.maximum.reduceat(self._x, starts)
        self._centres = (low + high) / 2
        self._reaches = (high - low) / 2 + TIE_ANGLE * (np.abs(low) + np.abs(high))
        self._totals = np.add.reduceat(self._pulls, starts)

    def _sums(self, neurons: Array) -> Array:
        sums, cut = np.zeros(neurons.shape), np.empty(len(self._centres), bool)
        for tiles in row_blocks(len(cut), len(neurons)):
            middles = self._centres[tiles] @ neurons.T
            cut[tiles] = (np.abs(middles) < self._reaches[tiles] @ np.abs(neurons).T).any(axis=1)
            sums += (middles > 0).T @ (self._totals[tiles] * ~cut[tiles, None])
        rows = np.flatnonzero(np.repeat(cut, TILE)[: len(self._x)])
        sums += _active_sums(neurons, self._x.take(rows, 0), self._pulls.take(rows, 0))
        return sums


class PlanarGradient:
    """Eq. 1 in the plane: one binary search a neuron.

    The sum changes only where a neuron's angle is at a right angle to a sample, so it is tabulated
    for the arcs in between. An angle too near the end of an arc is left to `ShallowGradient`.
    """

    def __init__(self, network: Network, x: Array, y: Array) -> None:
        assert network.outer is not None
        self._dense = ShallowGradient(network, x, y)
        self.outer = np.repeat(network.outer[:, None], 2, axis=1)
        half_planes = HalfPlanes(x, -y[:, None] * x)
        ends = half_planes.breakpoints()
        wide = np.diff(ends) > 4 * TIE_ANGLE
        # Each arc's first and last angle, in rising order, and its sum.
        self.arcs = np.column_stack([ends[:-1][wide] + TIE_ANGLE, ends[1:][wide] - TIE_ANGLE])
        self.arc_sums = half_planes.sums((self.arcs[:, 0] + self.arcs[:, 1]) / 2) / len(x)

    @cached_property
    def _table(self) -> tuple[Array, Array]:
        """The arcs' ends, and the sum at each place that a search among them can give."""
        edges, sums = self.arcs.flatten(), _as_complex(self.arc_sums).copy()
        # Integers are faster to search, and the bits of angles of one sign rise with their size.
        negatives = edges.searchsorted(0)
        for part in (edges[:negatives], sums[: negatives // 2]):
            part[:] = part[::-1]
        table = np.full((len(edges) + 1, 2), np.nan)
        _as_complex(table)[1::2] = sums
        return edges.view(np.int64), table

    def __call__(self, params: Params) -> Params:
        (weights,), (edges, sums) = params, self._table
        arcs = edges.searchsorted(np.arctan2(weights[:, 1], weights[:, 0]).view(np.int64))
        grad = sums.take(arcs, 0)
        if math.isnan(squared_norm(grad)):
            # A zero row has the angle 0 or ±π, and those are ends of arcs.
            grad[~weights.any(axis=1)] = 0
            if np.isnan(grad).any():
                return self._dense(params)
        grad *= self.outer
        return [grad]


class HalfPlanes:
    """Sums of `values` over the `points` that lie within a right angle of a direction."""

    def __init__(self, points: Array, values: Array) -> None:
        off_origin = np.flatnonzero(_as_complex(points))
        angles = np.arctan2(points[off_origin, 1], points[off_origin, 0])
        order = np.argsort(angles)
        self._angles, values = angles[order], _as_complex(values)[off_origin[order]]
        # Prefix sums, and what rounding took from each (Knuth's two-sum): without that, one
        # huge sample would blur the sums of the half-planes that do not hold it.
        high = np.cumsum(np.append(0, values))
        added = high[1:] - high[:-1]
        lost = (high[:-1] - (high[1:] - added)) + (values - added)
        self._prefixes = high, np.cumsum(np.append(0, lost))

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
        total = np.zeros(len(angles), complex)
        for prefix in self._prefixes:
            total += prefix.take(stop) - prefix.take(first) + prefix.take(rest)
        return total.view(float).reshape(-1, 2)


def _as_complex(pairs: Array) -> Array:
    """Rows of two floats as one number each, which NumPy moves and sums much faster."""
    return np.ascontiguousarray(pairs, float).view(complex)[:, 0]


def _active_sums(neurons: Array, x: Array, values: Array) -> Array:
    """For each neuron, the sum of `values` over the rows of x that activate it."""
    sums = np.zeros(neurons.shape[::-1])
    for rows in row_blocks(len(x), len(neurons)):
        active = x[rows] @ neurons.T
        np.copyto(active, active > 0)
        sums += values[rows].T @ active
    return np.ascontiguousarray(sums.T)


def _wrapped(angles: Array) -> Array:
    wrapped: Array = angles - 2 * np.pi * np.rint(angles / (2 * np.pi))
    return wrapped
