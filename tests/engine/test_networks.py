import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose

from tests.engine.problems import NETWORKS, central_differences, problem
from verify.engine.arrays import flatten
from verify.engine.losses import LOSSES
from verify.engine.networks import Network, fixed_outer_network, turn_first_layer
from verify.engine.objectives import network_objective


def fast_gradient(network, params, x, y):
    return flatten(network_objective(network, x, y).gradient(params))


def test_eq20_is_what_the_paper_writes():
    (inner, outer, bias), x, _ = problem(NETWORKS["eq20"], rows=20_000)
    expected = np.maximum(x @ inner.T + bias, 0) @ outer[0]
    assert_allclose(NETWORKS["eq20"].forward([inner, outer, bias], x), expected, atol=1e-13)


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("network", NETWORKS.values(), ids=NETWORKS)
def test_gradient_matches_finite_differences(network, loss):
    params, x, y = problem(network)
    expected = central_differences(lambda p: network.loss(p, x, y, loss), params)
    found = network_objective(network, x, y, loss).gradient(params)
    assert [array.shape for array in found] == network.shapes
    assert_allclose(flatten(found), expected, atol=1e-7)


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("name", ["eq1", "deep relu", "deep tanh", "deep gelu"])
def test_hessian_matches_finite_differences(name, loss):
    params, x, y = problem(NETWORKS[name])
    objective = network_objective(NETWORKS[name], x, y, loss)
    expected = central_differences(lambda p: flatten(objective.gradient(p)), params)
    assert_allclose(objective.hessian(params), expected, atol=1e-7)


def test_logistic_slope_keeps_its_tails():
    slope = LOSSES["logistic"].slope(np.ones(2), np.array([700.0, -1000.0]))
    assert_allclose(slope, [-np.exp(-700), -1], rtol=1e-14)


def test_turning_the_first_layer_undoes_turning_the_data():
    network = NETWORKS["deep gelu"]
    params, x, _ = problem(network)
    rotation = np.linalg.qr(x[:3])[0]
    turned = network.forward(turn_first_layer(params, rotation), x @ rotation.T)
    assert_allclose(turned, network.forward(params, x), atol=1e-13)


@pytest.mark.parametrize("name", ["eq1", "eq20", "eq20 in space"])
@pytest.mark.parametrize(("width", "rows"), [(200, 10_000), (601, 500)])
def test_fast_gradient_equals_the_dense_one_on_large_problems(name, width, rows):
    rng = np.random.default_rng(1)
    small = NETWORKS[name]
    outer = None if small.outer is None else rng.choice([-1.0, 1.0], width)
    network = Network(small.inputs, (width,), biases=small.biases, outer=outer)
    params, x, y = problem(network, rows=rows)
    gathered = [params[0] * 0.05 + 1, *params[1:]]
    for point in (params, gathered):
        dense = flatten(network.gradient(point, x, y, "correlation"))
        assert_allclose(fast_gradient(network, point, x, y), dense, rtol=0, atol=1e-12)


lattice = st.sampled_from([-2.0, -1.0, -0.0, 0.0, 1.0, 2.0, 3.0])


@settings(max_examples=150)
@given(
    x=arrays(float, st.tuples(st.integers(1, 70), st.just(2)), elements=lattice),
    w=arrays(float, st.tuples(st.integers(1, 4), st.just(2)), elements=lattice),
    bias=lattice,
)
def test_fast_gradients_on_zero_rows_ties_and_samples_at_the_origin(x, w, bias):
    y, a, b = (-1.0) ** (np.arange(len(x)) // 3), np.arange(1.0, len(w) + 1), np.full(len(w), bias)
    eq1 = -a[:, None] * ((x @ w.T > 0).T @ (y[:, None] * x)) / len(x)
    found = fast_gradient(fixed_outer_network(2, a), [w], x, y)
    assert_allclose(found, eq1.ravel(), rtol=1e-12, atol=0)
    eq20, params = Network(2, (len(w),), biases="hidden"), [w, a[None, :], b]
    dense = flatten(eq20.gradient(params, x, y, "correlation"))
    assert_allclose(fast_gradient(eq20, params, x, y), dense, rtol=0, atol=1e-12)


@pytest.mark.parametrize("nudge", [0, 1e-16, -1e-15, 1e-13, -3e-13, 1e-11])
def test_near_ties_fall_as_in_the_dense_gradient(nudge):
    _, x, y = problem(NETWORKS["eq1"])
    for first in range(0, 50, 5):
        w = x[first : first + 5] @ np.array([[nudge, 1], [-1, nudge]])
        dense = flatten(NETWORKS["eq1"].gradient([w], x, y, "correlation"))
        assert_allclose(fast_gradient(NETWORKS["eq1"], [w], x, y), dense, rtol=0, atol=1e-12)


def test_a_huge_sample_does_not_blur_neurons_that_it_leaves_inactive():
    (w,), x, y = problem(NETWORKS["eq1"], rows=500)
    x[0], w[:, 0] = (-1e12, -1.0), np.abs(w[:, 0])
    dense = flatten(NETWORKS["eq1"].gradient([w], x, y, "correlation"))
    assert_allclose(fast_gradient(NETWORKS["eq1"], [w], x, y), dense, rtol=0, atol=1e-12)
