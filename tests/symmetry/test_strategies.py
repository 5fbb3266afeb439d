import numpy as np
import pytest
from hypothesis import find, given, settings

from verify import InputError, strategies

quick = settings(max_examples=25)


def simplest(strategy):
    return find(strategy, lambda value: True, settings=quick)


@quick
@given(strategies.rotations(), strategies.reflections())
def test_rotations_and_reflections(rotation, reflection):
    for matrix, determinant in ((rotation, 1), (reflection, -1)):
        np.testing.assert_allclose(matrix @ matrix.T, np.eye(len(matrix)), atol=1e-14)
        assert np.linalg.det(matrix) == pytest.approx(determinant)
        assert not np.allclose(matrix, matrix.round())


@quick
@given(strategies.permutations(3), strategies.signed_permutations(3))
def test_permutations(plain, signed):
    for matrix in (plain, abs(signed)):
        assert sorted(map(tuple, matrix)) == sorted(map(tuple, np.eye(3)))
        assert np.trace(matrix) < 3
    assert signed.min() == -1


@quick
@given(strategies.invertible_matrices(), strategies.loss_scales())
def test_stretches(matrix, factor):
    assert np.linalg.cond(matrix) <= 9
    assert not np.allclose(matrix @ matrix.T, np.eye(len(matrix)), atol=0.01)
    assert 0.01 <= factor <= 100
    assert factor != 1


@quick
@given(strategies.networks(4), strategies.datasets(4), strategies.rotations(4))
def test_a_network_absorbs_a_rotation_of_its_data(network, data, rotation):
    x, y = data
    first, *rest = network.initial(np.random.default_rng(0), 1.0)
    turned = network.forward([first @ rotation.T, *rest], x @ rotation.T)
    np.testing.assert_allclose(turned, network.forward([first, *rest], x), atol=1e-10)
    assert set(y) == {-1, 1}


def test_each_shrinks_to_a_simple_case():
    np.testing.assert_allclose(simplest(strategies.rotations()) * 2**0.5, [[1, -1], [1, 1]])
    assert simplest(strategies.permutations()).tolist() == [[0, 1], [1, 0]]
    assert simplest(strategies.invertible_matrices()).tolist() == [[2, 0], [0, 1]]
    assert simplest(strategies.translations((1, 2))).tolist() == [[1, 1]]
    assert simplest(strategies.datasets())[0].shape == (4, 2)
    deep = find(strategies.networks(), lambda network: len(network.hidden) > 1, settings=quick)
    assert (deep.inputs, deep.hidden) == (2, (1, 1))


def test_one_dimension_is_refused():
    with pytest.raises(InputError, match="dimension"):
        strategies.rotations(1)
