"""An EGOP basis in blocks, each over one or more arrays. They may be NumPy's or PyTorch's."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import TypeAlias

import numpy as np

from verify.engine.arrays import Array, Params
from verify.engine.bases import Rotation

Concatenate: TypeAlias = Callable[[Params], Array]


@dataclass(frozen=True)
class Layout:
    """How an array reads as a matrix of outputs × inputs. A bias is one row."""

    name: str
    shape: tuple[int, ...]
    transposed: bool = False  # its first axis is the inputs, as in a transposed convolution

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def sides(self) -> tuple[int, int]:
        rows = 1 if len(self.shape) == 1 else self.shape[self.transposed]
        return rows, self.size // rows

    def as_matrix(self, array: Array) -> Array:
        return (array.swapaxes(0, 1) if self.transposed else array).reshape(self.sides)

    def as_array(self, matrix: Array) -> Array:
        if not self.transposed:
            return matrix.reshape(self.shape)
        return matrix.reshape(self.shape[1], self.shape[0], *self.shape[2:]).swapaxes(0, 1)


@dataclass(frozen=True, eq=False)
class Side:
    rotation: Rotation
    found: int  # how many of its first directions are eigenvectors


@dataclass(frozen=True, eq=False)
class Block:
    """One matrix with a side for its outputs, or all the arrays' entries as one row without."""

    layouts: list[Layout]
    frames: list[Array | None]  # each array's inputs are put in this frame first
    inputs: Side
    outputs: Side | None
    gradient_size: float  # the typical length of a sampled gradient of its layers

    def to_coordinates(
        self, arrays: Sequence[Array], concatenate: Concatenate = np.concatenate
    ) -> Array:
        if self.outputs is None:
            return self.inputs.rotation.undo(as_row(self.layouts, self.frames, arrays, concatenate))
        matrix = self.inputs.rotation.undo(self.layouts[0].as_matrix(arrays[0]))
        return self.outputs.rotation.undo(matrix.T).T

    def to_params(self, coordinates: Array) -> Params:
        if self.outputs is not None:
            matrix = self.inputs.rotation.apply(self.outputs.rotation.apply(coordinates.T).T)
            return [self.layouts[0].as_array(matrix)]
        arrays = []
        parts = self._parts(self.inputs.rotation.apply(coordinates))
        for layout, frame, part in zip(self.layouts, self.frames, parts, strict=True):
            matrix = part.reshape(layout.sides[::-1]).T
            arrays.append(layout.as_array(matrix if frame is None else matrix @ frame.T))
        return arrays

    def split(self, coordinates: Array) -> Params:
        """The coordinates in the arrays' shapes, as an optimizer sees them."""
        parts = self._parts(coordinates) if self.outputs is None else [coordinates]
        return [layout.as_array(part) for layout, part in zip(self.layouts, parts, strict=True)]

    def join(self, arrays: Sequence[Array], concatenate: Concatenate = np.concatenate) -> Array:
        """The inverse of `split`."""
        matrices = [each.as_matrix(a) for each, a in zip(self.layouts, arrays, strict=True)]
        if self.outputs is not None:
            return matrices[0]
        return concatenate([matrix.reshape(-1) for matrix in matrices]).reshape(1, -1)

    def erase_rounding(self, coordinates: Array, share: float, least_size: float = 0.0) -> None:
        """Zero each direction past the eigenvectors that holds only rounding.

        Adam would blow that up to whole steps. A true gradient there is kept, so that a feature
        which the sampled batches lacked is still learnt.
        """
        for side, matrix in ((self.inputs, coordinates), (self.outputs, coordinates.T)):
            if side is not None and side.found < matrix.shape[1]:
                squares = (matrix * matrix).sum(0)
                floor = share**2 * (squares.sum() + least_size**2) / len(squares)
                matrix[:, side.found :] *= squares[side.found :] > floor

    def _parts(self, row: Array) -> Params:
        ends = accumulate((layout.size for layout in self.layouts), initial=0)
        return [row[0, start:stop] for start, stop in pairwise(ends)]


def as_row(
    layouts: Sequence[Layout],
    frames: Sequence[Array | None],
    arrays: Sequence[Array],
    concatenate: Concatenate = np.concatenate,
) -> Array:
    """Column after column, so that the directions which a frame has last come last."""
    parts = []
    for layout, frame, array in zip(layouts, frames, arrays, strict=True):
        matrix = layout.as_matrix(array)
        parts.append((matrix if frame is None else matrix @ frame).T.reshape(-1))
    return concatenate(parts).reshape(1, -1)
