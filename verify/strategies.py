"""Hypothesis strategies for tests of symmetry. Each shrinks to a simple case.

None gives an identity, with which a test of symmetry could not fail.
"""

from typing import Any

from hypothesis import strategies as st

from verify.engine.networks import Network
from verify.symmetry import elements, groups
from verify.symmetry.groups import Array
from verify.symmetry.networks import ACTIVATIONS, labelled_points
from verify.symmetry.trials import LONGEST_SIDE, checked_count, checked_shape

__all__ = [
    "datasets",
    "invertible_matrices",
    "loss_scales",
    "networks",
    "permutations",
    "reflections",
    "rotations",
    "signed_permutations",
    "translations",
]

_NUMBERS = st.integers(0, 2**32 - 1)
_DIMENSIONS = st.integers(2, 10)


def rotations(dimension: int | None = None) -> st.SearchStrategy[Array]:
    """Orthogonal matrices of determinant 1. Shrinks to a turn of one plane by 45°."""
    return st.builds(elements.orthogonal_matrix, _sizes(dimension), _NUMBERS.map(lambda n: 2 * n))


def reflections(dimension: int | None = None) -> st.SearchStrategy[Array]:
    """Orthogonal matrices of determinant −1. Shrinks to a mirror in one plane."""
    return st.builds(
        elements.orthogonal_matrix, _sizes(dimension), _NUMBERS.map(lambda n: 2 * n + 1)
    )


def permutations(dimension: int | None = None) -> st.SearchStrategy[Array]:
    """Permutation matrices. Shrinks to one swap."""
    return st.builds(elements.permutation_matrix, _sizes(dimension), _NUMBERS)


def signed_permutations(dimension: int | None = None) -> st.SearchStrategy[Array]:
    """Permutation matrices with at least one entry of −1. Shrinks to a quarter turn."""
    return st.builds(elements.signed_permutation_matrix, _sizes(dimension), _NUMBERS)


def invertible_matrices(dimension: int | None = None) -> st.SearchStrategy[Array]:
    """Matrices that are not orthogonal, of condition number at most 9. Shrinks to one stretch."""
    return st.builds(elements.invertible_matrix, _sizes(dimension), _NUMBERS)


def translations(shape: tuple[int, int]) -> st.SearchStrategy[Array]:
    """Gaussian matrices to add to the weights. Shrinks to all ones."""
    return st.builds(groups.shift_matrix, st.just(checked_shape(shape)), _NUMBERS)


def loss_scales() -> st.SearchStrategy[float]:
    """Factors from 1/100 to 100. Shrinks to 10."""
    return _NUMBERS.map(groups.loss_factor)


def networks(dimension: int | None = None) -> st.SearchStrategy[Network]:
    """Feed-forward networks with biases and one to three hidden layers. Shrinks to one neuron.

    A network has `inputs`, `hidden`, `activation`, `initial(rng, scale)` for its list of
    parameters, and `forward(params, x)`.
    """
    hidden = st.lists(st.integers(1, 5), min_size=1, max_size=3).map(tuple)
    return st.builds(Network, _sizes(dimension), hidden, st.sampled_from(ACTIVATIONS))


def datasets(dimension: int | None = None) -> st.SearchStrategy[tuple[Array, Array]]:
    """Pairs (x, y) of 4 to 64 points, as rows, and labels ±1. Shrinks to four points."""
    return st.builds(labelled_points, st.integers(4, 64), _sizes(dimension), _NUMBERS)


def _sizes(dimension: int | None) -> st.SearchStrategy[Any]:
    if dimension is None:
        return _DIMENSIONS
    return st.just(checked_count("dimension", dimension, 2, LONGEST_SIDE))
