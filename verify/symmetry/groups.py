"""The table of groups, and how their elements act on parameters, gradients and Hessians."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from verify.errors import InputError
from verify.symmetry.elements import (
    MATRICES,
    Matrix,
    along,
    invertible_matrix,
    listed,
    orthogonal_matrix,
    side_matrix,
)

Array = NDArray[np.float64]
Shape = tuple[int, ...]

# A map of all parameters mixes at most this many of them, so that large shapes stay cheap.
MOST_MIXED_ENTRIES = 64


@dataclass(frozen=True)
class Transformation:
    """An element acting on flat parameters, which begin with an array W of this shape.

    `matrix` multiplies W's inputs (W Mᵀ), its outputs (M W, and a bias that follows W) or the
    listed entries. W then moves by `shift`, and the loss is multiplied by `loss_factor`.
    """

    shape: Shape
    matrix: Matrix | None = None
    side: Literal["inputs", "outputs", "entries"] = "entries"
    entries: tuple[int, ...] = ()
    shift: Array | None = None
    loss_factor: float = 1.0
    # W's first two axes change places.
    transposes: bool = False

    @property
    def new_shape(self) -> Shape:
        return (*self.shape[1::-1], *self.shape[2:]) if self.transposes else self.shape

    def point(self, theta: Array) -> Array:
        moved = self._swap(self._multiply(self.matrix, theta), self.shape)
        if self.shift is not None:
            moved[..., : self.shift.size] += self.shift.ravel()
        return moved

    def point_back(self, theta: Array) -> Array:
        moved = self._swap(self._multiply(self._inverse, theta), self.new_shape)
        if self.shift is not None:
            moved[..., : self.shift.size] -= self.shift.ravel()
        return moved

    def gradient(self, gradient: Array) -> Array:
        return self.loss_factor * self._covector(gradient)

    def hessian(self, hessian: Array) -> Array:
        return self.gradient(self._covector(hessian).T)

    def describe(self) -> dict[str, Any]:
        """The element as plain numbers, with the formula that applies it."""
        if self.transposes:
            return {"action": "W.T" if len(self.shape) == 2 else "W.swapaxes(0, 1)"}
        if self.shift is not None:
            return {"action": "W + C", "C": listed(self.shift)}
        if self.matrix is None:
            return {"action": "c * loss", "c": self.loss_factor}
        if self.side == "entries":
            entries = list(self.entries)
            return {"action": "M @ W.flat[entries]", "M": listed(self.matrix), "entries": entries}
        action = "W @ U.T" if self.side == "inputs" else "U @ W"
        if len(self.shape) > 2:
            action = f"U along axis {int(self.side == 'inputs')} of W"
        return {"action": action, "U": listed(self.matrix)}

    @cached_property
    def _inverse(self) -> Matrix | None:
        if self.matrix is None:
            return None
        if self.entries and isinstance(self.matrix, np.ndarray):
            return np.linalg.inv(self.matrix).astype(float)
        # Whatever acts on a whole side is orthogonal.
        return self.matrix.T

    def _covector(self, flat: Array) -> Array:
        # By the chain rule gradients turn by the inverse transpose.
        turned = self._multiply(None if self._inverse is None else self._inverse.T, flat)
        return self._swap(turned, self.shape)

    def _multiply(self, matrix: Matrix | None, flat: Array) -> Array:
        """A new array. It acts along the last axis, so a stack of points turns at once."""
        result = flat.copy()
        if matrix is None:
            return result
        if self.side == "entries":
            entries = list(self.entries)
            result[..., entries] = along(matrix, flat[..., entries], flat.ndim - 1)
            return result
        size, stack = math.prod(self.shape), flat.shape[:-1]
        axis = input_axis(self.shape) if self.side == "inputs" else 0
        weights = flat[..., :size].reshape(*stack, *self.shape)
        result[..., :size] = along(matrix, weights, len(stack) + axis).reshape(*stack, size)
        if self.side == "outputs" and flat.shape[-1] > size:
            result[..., size:] = along(matrix, flat[..., size:], flat.ndim - 1)
        return result

    def _swap(self, flat: Array, shape: Shape) -> Array:
        if self.transposes:
            size, stack = math.prod(shape), flat.shape[:-1]
            weights = flat[..., :size].reshape(*stack, *shape[:2], -1)
            flat[..., :size] = weights.swapaxes(-3, -2).reshape(*stack, size)
        return flat


def input_axis(shape: Shape) -> int:
    """As in PyTorch, outputs come first and inputs second. A vector's one axis serves as both."""
    return min(1, len(shape) - 1)


def shift_matrix(shape: Shape, number: int) -> Array:
    return np.random.default_rng(number).standard_normal(shape) if number else np.ones(shape)


def loss_factor(number: int) -> float:
    """A factor within 1/100 and 100, and not near 1. Number 0 gives 10."""
    rng = np.random.default_rng(number)
    return float(10 ** (rng.uniform(0.3, 2) * rng.choice([-1, 1]))) if number else 10.0


@dataclass(frozen=True)
class Group:
    name: str
    # The kind of its matrices, a key of MATRICES, or None if it multiplies by none.
    kind: str | None
    # From a shape, an element's number and the size of a typical parameter.
    element: Callable[[Shape, int, float], Transformation]
    # How many coordinates it mixes at a shape. With fewer than two it has nothing to test.
    mixes: Callable[[Shape], int] = lambda shape: 2
    # It also has a meaning for a plain vector of parameters, which is what a flow moves.
    on_vectors: bool = False
    # It is what a change of the data does to a network's first layer.
    on_data: bool = False


def _on_inputs(name: str, kind: str, on_vectors: bool = False) -> Group:
    def inputs(shape: Shape) -> int:
        return shape[input_axis(shape)]

    return Group(
        name,
        kind,
        lambda shape, n, _: Transformation(shape, side_matrix(kind, inputs(shape), n), "inputs"),
        inputs,
        on_vectors,
        on_data=True,
    )


def _on_entries(matrix: Callable[[int, int], Array], shape: Shape, number: int) -> Transformation:
    entries = np.arange(math.prod(shape))
    if len(entries) > MOST_MIXED_ENTRIES:
        entries = np.random.default_rng(number).choice(entries, MOST_MIXED_ENTRIES, replace=False)
    return Transformation(shape, matrix(len(entries), number), "entries", tuple(entries.tolist()))


GROUPS = {
    group.name: group
    for group in (
        _on_inputs("input-rotation", "orthogonal"),
        Group(
            "output-rotation",
            "orthogonal",
            lambda shape, n, _: Transformation(
                shape, side_matrix("orthogonal", shape[0], n), "outputs"
            ),
            lambda shape: shape[0],
        ),
        Group(
            "orthogonal",
            "orthogonal",
            lambda shape, n, _: _on_entries(orthogonal_matrix, shape, n),
            math.prod,
            on_vectors=True,
        ),
        _on_inputs("permutation", "permutation", on_vectors=True),
        _on_inputs("signed-permutation", "signed-permutation", on_vectors=True),
        Group(
            "linear",
            "invertible",
            lambda shape, n, _: _on_entries(invertible_matrix, shape, n),
            on_vectors=True,
        ),
        Group(
            "translation",
            None,
            lambda shape, n, size: Transformation(shape, shift=size * shift_matrix(shape, n)),
        ),
        Group(
            "loss-scale",
            None,
            lambda shape, n, _: Transformation(shape, loss_factor=loss_factor(n)),
        ),
        Group(
            "transpose",
            None,
            lambda shape, n, _: Transformation(shape, transposes=True),
            lambda shape: math.prod(shape[:2]) if len(shape) > 1 else 1,
        ),
    )
}


def vector_groups() -> dict[str, str]:
    """The groups that act on a plain vector, from the smallest, with the kind of their matrices."""
    acting = [group for group in GROUPS.values() if group.on_vectors]
    return {group.name: kind for kind in MATRICES for group in acting if group.kind == kind}


def find_group(name: str) -> Group:
    if not isinstance(name, str) or name not in GROUPS:
        raise InputError(f"no group {name!r}; the groups are {', '.join(GROUPS)}")
    return GROUPS[name]
