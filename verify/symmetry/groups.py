"""The groups, and how their elements act on parameters, gradients and Hessians.

Elements are numbered. Number 0 is the simplest that is worth testing and the others are
pseudo-random, so a counterexample shrinks towards 0 and replays from one integer. No element is
the identity.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from verify.errors import InputError

Array = NDArray[np.float64]
Shape = tuple[int, ...]

# A map of all parameters mixes at most this many of them, so that large shapes stay cheap.
MOST_MIXED_ENTRIES = 64
# Singular values of a `linear` element lie within this factor of 1.
GREATEST_STRETCH = 3.0
# A uniform orthogonal matrix takes a QR factorization, so a longer side gets a cheaper one.
LONGEST_HAAR_SIDE = 512
MIRRORED_DIRECTIONS = 128


@dataclass(frozen=True)
class Transformation:
    """An element acting on flat parameters, which begin with an array W of this shape.

    `matrix` multiplies W's inputs (W Mᵀ), its outputs (M W, and a bias that follows W) or the
    listed entries. W then moves by `shift`, and the loss is multiplied by `loss_factor`.
    """

    shape: Shape
    matrix: Array | None = None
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
    def _inverse(self) -> Array | None:
        if self.matrix is None:
            return None
        # Whatever acts on a whole side is orthogonal.
        return np.linalg.inv(self.matrix).astype(float) if self.entries else self.matrix.T

    def _covector(self, flat: Array) -> Array:
        # By the chain rule gradients turn by the inverse transpose.
        turned = self._multiply(None if self._inverse is None else self._inverse.T, flat)
        return self._swap(turned, self.shape)

    def _multiply(self, matrix: Array | None, flat: Array) -> Array:
        """A new array. It acts along the last axis, so a stack of points turns at once."""
        result = flat.copy()
        if matrix is None:
            return result
        if self.side == "entries":
            entries = list(self.entries)
            result[..., entries] = flat[..., entries] @ matrix.T
            return result
        size, stack = math.prod(self.shape), flat.shape[:-1]
        axis = input_axis(self.shape) if self.side == "inputs" else 0
        weights = flat[..., :size].reshape(*stack, *self.shape)
        result[..., :size] = along(matrix, weights, len(stack) + axis).reshape(*stack, size)
        if self.side == "outputs" and flat.shape[-1] > size:
            result[..., size:] = flat[..., size:] @ matrix.T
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


def along(matrix: Array, array: Array, axis: int) -> Array:
    """The matrix times each fibre of the array along this axis."""
    after = math.prod(array.shape[axis + 1 :])
    if after == 1:
        return (array.reshape(-1, len(matrix)) @ matrix.T).reshape(array.shape)
    return (matrix @ array.reshape(-1, len(matrix), after)).reshape(array.shape)


def listed(array: Array) -> Any:
    """Nested lists, or None for an array that would swamp the answer."""
    return array.tolist() if array.size <= LONGEST_HAAR_SIDE**2 else None


def orthogonal_matrix(size: int, number: int) -> Array:
    """A rotation for an even number and a reflection for an odd one. 0 turns a plane by 45°."""
    if size == 1:
        return -np.eye(1)
    rng, reflects = np.random.default_rng(number), False
    if number < 2:
        matrix = np.eye(size)
        matrix[:2, :2] = np.array([[1.0, -1.0], [1.0, 1.0]]) / np.sqrt(2)
    elif size > LONGEST_HAAR_SIDE:
        mirrored = np.linalg.qr(rng.standard_normal((size, MIRRORED_DIRECTIONS)))[0]
        matrix = np.eye(size) - 2 * mirrored @ mirrored.T
    else:
        matrix = haar_matrix(size, rng)
        reflects = np.linalg.det(matrix) < 0
    if reflects != (number % 2 == 1):
        matrix[:, 0] *= -1
    return matrix


def permutation_matrix(size: int, number: int) -> Array:
    """Number 0 swaps the first two coordinates."""
    order = np.random.default_rng(number).permutation(size) if number else np.arange(size)
    if size > 1 and np.array_equal(order, np.arange(size)):
        order[:2] = 1, 0
    return np.eye(size)[order]


def signed_permutation_matrix(size: int, number: int) -> Array:
    """A permutation with at least one sign flipped. Number 0 is a quarter turn."""
    signs = (
        np.random.default_rng([number, 1]).choice([-1.0, 1.0], size) if number else np.ones(size)
    )
    signs[number % size] = -1.0
    # Adding zero turns −0 into 0, which reads better in a counterexample.
    return np.asarray(signs[:, None] * permutation_matrix(size, number) + 0.0)


def invertible_matrix(size: int, number: int) -> Array:
    """A well-conditioned matrix that is not orthogonal. Number 0 doubles the first coordinate."""
    if number == 0:
        return np.diag([2.0] + [1.0] * (size - 1))
    rng = np.random.default_rng(number)
    stretches = _stretches(size, rng)
    return np.asarray((haar_matrix(size, rng) * stretches) @ haar_matrix(size, rng))


def positive_diagonal_matrix(size: int, number: int) -> Array:
    """Number 0 doubles the first coordinate."""
    rng = np.random.default_rng(number)
    return np.diag(_stretches(size, rng) if number else [2.0] + [1.0] * (size - 1))


def _stretches(size: int, rng: np.random.Generator) -> Array:
    return np.asarray(GREATEST_STRETCH ** (rng.uniform(0.2, 1, size) * rng.choice([-1, 1], size)))


def shift_matrix(shape: Shape, number: int) -> Array:
    return np.random.default_rng(number).standard_normal(shape) if number else np.ones(shape)


def loss_factor(number: int) -> float:
    """A factor within 1/100 and 100, and not near 1. Number 0 gives 10."""
    rng = np.random.default_rng(number)
    return float(10 ** (rng.uniform(0.3, 2) * rng.choice([-1, 1]))) if number else 10.0


def haar_matrix(size: int, rng: np.random.Generator) -> Array:
    """Uniform over the orthogonal group. SciPy has it too, but takes a second to import."""
    q, r = np.linalg.qr(rng.standard_normal((size, size)))
    return np.asarray(q * np.sign(np.diag(r)), dtype=float)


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


# Each kind of matrix, after the kinds that it contains, and how a size and a number draw one.
MATRICES: dict[str, Callable[[int, int], Array]] = {
    "permutation": permutation_matrix,
    "signed-permutation": signed_permutation_matrix,
    "orthogonal": orthogonal_matrix,
    "positive-diagonal": positive_diagonal_matrix,
    "invertible": invertible_matrix,
}


def _on_inputs(name: str, kind: str, on_vectors: bool = False) -> Group:
    def inputs(shape: Shape) -> int:
        return shape[input_axis(shape)]

    return Group(
        name,
        kind,
        lambda shape, n, _: Transformation(shape, MATRICES[kind](inputs(shape), n), "inputs"),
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
            lambda shape, n, _: Transformation(shape, orthogonal_matrix(shape[0], n), "outputs"),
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
