"""The decision boundary of Eq. 1 in the plane, which is a set of rays from the origin."""

from dataclasses import dataclass

import numpy as np

from verify.engine.arrays import Array
from verify.engine.shallow import HalfPlanes

# An output below this share of its terms' size is a zero that rounding has moved.
_ROUNDING = 1e-13


@dataclass(frozen=True, eq=False)
class Sectors:
    """Where the output is positive: counter-clockwise from each start to its stop, in radians."""

    starts: Array
    stops: Array

    @property
    def rays(self) -> Array:
        """The boundary's directions in degrees, in [0, 360)."""
        proper = self.stops - self.starts < 2 * np.pi
        ends = np.concatenate([self.starts[proper], self.stops[proper]])
        return np.sort(np.degrees(ends + 2 * np.pi) % 360)

    @property
    def opening_angle(self) -> float | None:
        if len(rays := self.rays) != 2:
            return None
        return float(min(rays[1] - rays[0], 360 - (rays[1] - rays[0])))


def positive_sectors(w: Array, a: Array) -> Sectors:
    """Exact up to rounding: the output is linear between the angles at which neurons switch."""
    terms = a[:, None] * w / (np.abs(w).max() or 1.0)
    half_planes = HalfPlanes(w, terms)
    corners = np.unique(half_planes.breakpoints())
    # The middle of each arc tells a dead arc from one that is zero only at its ends.
    angles = np.sort(np.concatenate([corners[:-1], (corners[:-1] + corners[1:]) / 2]))
    points = np.column_stack([np.cos(angles), np.sin(angles)])
    outputs = np.sum(points * half_planes.sums(angles), axis=1)
    outputs[np.abs(outputs) <= _ROUNDING * np.abs(terms).sum()] = 0

    before = np.flatnonzero((outputs > 0) != np.roll(outputs > 0, -1))
    after = (before + 1) % len(angles)
    if len(before) == 0:
        whole = int(outputs[0] > 0)
        return Sectors(np.zeros(whole), np.full(whole, 2 * np.pi))
    zeros = np.abs(outputs[after, None]) * points[before]
    zeros += np.abs(outputs[before, None]) * points[after]
    crossings = np.arctan2(zeros[:, 1], zeros[:, 0])
    if outputs[before[0]] > 0:
        crossings = np.roll(crossings, -1)
    starts, stops = crossings[::2], crossings[1::2]
    return Sectors(starts, starts + (stops - starts) % (2 * np.pi))
