"""Ties the networks and rules that the proofs state to the code that trains networks."""

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Rational

from proofs.rotations import setting
from proofs.rotations.algorithm1 import ADAM, algorithm1, oracle, p, theta0
from proofs.rotations.updates import (
    Adagrad,
    Adam,
    GradientDescent,
    Momentum,
    PeriodicShampoo,
    Shampoo,
    SignGD,
)
from verify import strategies
from verify.claims import matrices, put, time
from verify.engine.arrays import flatten
from verify.engine.networks import Network
from verify.engine.objectives import network_objective
from verify.engine.optimizers import make_optimizer
from verify.testing import assert_equivariant

EQUIVARIANT = [
    ("gd", {}),
    ("momentum", {}),
    ("momentum", {"batch": 8}),
    ("shampoo", {"train_biases": False}),
    ("shampoo", {"sides": "input", "layers": "first"}),
    ("shampoo", {"sides": "output", "batch": 8}),
    ("shampoo", {"period": 7, "eps": 1e-3}),
    ("shampoo", {"period": 7, "eps": 1e-3, "first_root": False}),
]
NUMBERS = {
    "eta": Rational(1, 10),
    "epsilon": Rational(1, 100),
    "beta1": Rational(9, 10),
    "beta2": Rational(99, 100),
}
RULES = [
    (GradientDescent, {}, {}),
    (Momentum, {}, {"beta1": 0.9}),
    (SignGD, {}, {"eps": 0.01}),
    (Adagrad, {}, {"eps": 0.01}),
    (Adam, {}, {"eps": 0.01, "beta1": 0.9, "beta2": 0.99}),
    *((Shampoo, {"sides": s}, {"eps": 0.01, "sides": s}) for s in ("both", "input", "output")),
    (PeriodicShampoo, {"period": 3}, {"eps": 0.01, "period": 3}),
    (PeriodicShampoo, {"period": 3, "delay": 2}, {"eps": 0.01, "period": 3, "first_root": False}),
]


@pytest.mark.parametrize(("target", "options"), EQUIVARIANT)
def test_iterates_forward_map_and_boundary_follow(target, options):
    result = assert_equivariant(target, network=True, trials=4, seed=1, **options)
    assert result.verdict == "holds"
    assert result.network.boundary_points > 0


@pytest.mark.parametrize(("kind", "variant", "engine_settings"), RULES)
def test_each_stated_rule_is_the_engines(kind, variant, engine_settings):
    start, mixing = (np.random.default_rng(0).integers(-3, 4, (rows, 4)) for rows in (3, 4))
    optimizer = make_optimizer(kind.name, lr=0.1, **engine_settings)
    stated = kind(**NUMBERS, **variant).iterates(
        matrices.explicit(start.tolist()), lambda w: w @ matrices.explicit(mixing.tolist())
    )
    weights = start.astype(float)
    state = optimizer.init(weights)
    for count in range(1, 9):
        step, state = optimizer.update(weights @ mixing, state, weights)
        weights = weights + step
        np.testing.assert_allclose(matrices.in_floats(stated.after(count).weights), weights, 1e-8)


def as_theta(params):
    """The paper lists each array column by column."""
    return np.concatenate([array.ravel(order="F") for array in params])


def turned(params, matrix):
    pieces = np.split(matrix @ as_theta(params), np.cumsum([a.size for a in params])[:-1])
    return [v.reshape(a.shape, order="F") for v, a in zip(pieces, params, strict=True)]


@st.composite
def problems(draw):
    inputs = draw(st.integers(2, 10))
    network = draw(strategies.networks(inputs))
    rotation = draw(strategies.rotations(inputs) | strategies.reflections(inputs))
    params = network.initial(np.random.default_rng(draw(st.integers(0, 1000))), 0.5)
    return network, params, *draw(strategies.datasets(inputs)), rotation


@settings(max_examples=40)
@given(problems())
def test_lemma5_and_eq55(case):
    network, params, x, y, rotation = case
    (width, inputs), rest = params[0].shape, sum(array.size for array in params[1:])
    sizes = {setting.d: inputs, setting.m: width, setting.r: rest}
    q = matrices.in_floats(setting.Q, {setting.U: rotation, **sizes})
    np.testing.assert_allclose(q.T @ q, np.eye(len(q)), atol=1e-12)
    np.testing.assert_allclose(
        network.forward(params, x @ rotation.T), network.forward(turned(params, q), x), atol=1e-10
    )
    plain, rotated = (network_objective(network, z, y, "squared") for z in (x, x @ rotation.T))
    np.testing.assert_allclose(
        flatten(rotated.gradient(params)),
        flatten(turned(plain.gradient(turned(params, q)), q.T)),
        atol=1e-9,
    )


def test_the_stated_network_is_the_engines():
    network = Network(3, (4, 1, 1), "tanh")
    rng = np.random.default_rng(0)
    params = [rng.standard_normal(array.shape) for array in network.initial(rng, 1.0)]

    def tanh(*arguments):
        return matrices.entrywise(sympy.tanh, arguments[-1])

    def entries(rest, first, count=1):
        return matrices.explicit([[matrices.entry(rest, first + i)] for i in range(count)])

    # After vec(W₁) come W₂ (four entries), W₃ and W₄, then b₁ (four entries), b₂, b₃ and b₄.
    layout = {
        setting.d: 3,
        setting.m: 4,
        setting.r: 13,
        setting.depth: 2,
        setting.width: lambda _: 1,
        setting.second_weights: lambda rest: entries(rest, 0, 4).T,
        setting.weights: lambda j, rest: entries(rest, j + 1),
        setting.first_bias: lambda rest: entries(rest, 6, 4),
        setting.bias: lambda j, rest: entries(rest, j + 8),
        setting.first_activation: tanh,
        setting.activation: tanh,
    }
    stated, theta, x = (
        put(each, layout)
        for each in (setting.forward(setting.theta, setting.x), setting.theta, setting.x)
    )
    points = rng.standard_normal((5, 3))
    given = ({theta: as_theta(params)[:, None], x: point[:, None]} for point in points)
    found = [matrices.in_floats(stated, values).item() for values in given]
    np.testing.assert_allclose(found, network.forward(params, points), atol=1e-12)


def test_algorithm1_overflows_where_a_plain_loop_does():
    average, steps = 0.0, 0
    while average < float("inf"):
        steps += 1
        average = (0.9999 * average + 0.0001) / (1 - 0.9999**steps)
    assert steps == 137
    values = {p: 1, theta0: matrices.zeros(1), oracle: lambda _: matrices.eye(1), ADAM.eta: 1}
    values |= {ADAM.epsilon: 1} | dict.fromkeys((ADAM.beta1, ADAM.beta2), Rational(9999, 10000))
    stored = put(algorithm1(repaired=False).state[0], values)
    assert np.isfinite(matrices.in_floats(stored, {time: steps - 1}))
    with np.errstate(over="ignore"):
        assert np.isinf(matrices.in_floats(stored, {time: steps}))
