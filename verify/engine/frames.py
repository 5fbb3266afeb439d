"""A frame for a layer that reads the data, and random weights, that both turn with the data."""

import math

import numpy as np
from scipy.sparse import csc_array

from verify.engine.arrays import Array
from verify.engine.bases import frame_along
from verify.engine.spectra import rounding_share, singular_values

_MIXTURES_PER_ROW = 4
_MOST_ROWS = 2**20
_LEAST_POOL_FLOATS = 2**18


class InputMixtures:
    """Seeded random mixtures of a layer's inputs. They span what the inputs span."""

    def __init__(self, channels: int, rng: np.random.Generator) -> None:
        self._mixtures = np.zeros((channels + channels // 4 + 32, channels))
        self._rng = rng
        self._waiting: list[Array] = []
        self.rows = 0

    def add(self, rows: Array) -> None:
        if self.rows >= _MOST_ROWS:
            return
        self.rows += len(rows)
        self._waiting.append(rows)
        # Mixing costs a pass over all the mixtures, so small batches are gathered first.
        if sum(map(len, self._waiting)) >= len(self._mixtures):
            self._mix()

    def _mix(self) -> None:
        if self._waiting:
            rows, self._waiting = np.concatenate(self._waiting), []
            weights = self._rng.standard_normal((len(rows), _MIXTURES_PER_ROW))
            self._mixtures += _sparse_columns(weights, len(self._mixtures), self._rng) @ rows

    def frame(self, weights: Array, precision: float) -> tuple[Array, int]:
        """An orthogonal matrix that turns with the problem, and how many columns are decided.

        The data's span comes first. The rows of `weights` decide the directions after it, in
        which weight decay acts though no gradient does.
        """
        self._mix()
        frame, spanned = self._along(self._mixtures, self._mixtures, precision)
        if spanned == len(frame):
            return frame, spanned
        rest = frame[:, spanned:]
        turn, more = self._along(weights @ rest, weights, precision)
        frame[:, spanned:] = rest @ turn
        return frame, spanned + more

    def _along(self, rows: Array, whole: Array, precision: float) -> tuple[Array, int]:
        floor = rounding_share(precision) * np.linalg.norm(whole) / math.sqrt(whole.shape[1])
        rank = int(np.sum(singular_values(rows, precision) > floor))
        return frame_along(self._rng.standard_normal((rank, len(rows))) @ rows), rank


class NormalRows:
    """Rows of standard normal entries, in a frame if one is given."""

    def __init__(
        self, width: int, frame: Array | None, dtype: np.dtype, rng: np.random.Generator
    ) -> None:
        self._width, self._dtype, self._rng = width, dtype, rng
        # Turning each sample would cost several gradients, so one pool of rows is turned.
        self._pool = None
        if frame is not None:
            count = max(width + width // 2, _LEAST_POOL_FLOATS // width)
            self._pool = rng.standard_normal((count, width), dtype) @ frame.T.astype(dtype)

    def draw(self, count: int) -> Array:
        if self._pool is None:
            return self._rng.standard_normal((count, self._width), self._dtype)
        angles = self._rng.uniform(0, 2 * np.pi, count)
        weights = np.column_stack([np.cos(angles), np.sin(angles)]).astype(self._dtype)
        rows: Array = _sparse_columns(weights, len(self._pool), self._rng).T @ self._pool
        return rows


def _sparse_columns(weights: Array, height: int, rng: np.random.Generator) -> csc_array:
    """A column for each row of `weights`, which holds them at random places."""
    starts = np.arange(0, weights.size + 1, weights.shape[1])
    places = rng.integers(height, size=weights.size)
    return csc_array((weights.ravel(), places, starts), (height, len(weights)))
