"""Section 5 and Appendix C on the engine, with more trials than the ledger has time for."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from proofs.rotations.engine_tests import Problem, egop_runs_agree, follows_engine
from proofs.rotations.updates import Adagrad, Adam, GradientDescent, Momentum, Shampoo, SignGD
from verify import strategies
from verify.engine.arrays import flatten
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
    ("egop:adam", {}),
    ("egop:signgd", {}),
    ("egop:adagrad", {}),
]


@pytest.mark.parametrize(("target", "options"), EQUIVARIANT)
def test_iterates_forward_map_and_boundary_follow(target, options):
    result = assert_equivariant(target, network=True, trials=8, seed=1, **options)
    assert result.verdict == "holds"
    assert result.network.boundary_points > 0


@pytest.mark.parametrize("target", ["adam", "signgd", "adagrad"])
def test_the_controls_fail(target):
    with pytest.raises(AssertionError, match="fails"):
        assert_equivariant(target, network=True, trials=12, seed=1)


@pytest.mark.parametrize("rule", [GradientDescent, Momentum, SignGD, Adagrad, Adam, Shampoo])
def test_each_stated_rule_is_the_engines(rule):
    assert follows_engine(rule()).verdict == "holds"


@st.composite
def problems(draw):
    inputs = draw(st.integers(2, 10))
    network = draw(strategies.networks(inputs))
    rotation = draw(strategies.rotations(inputs) | strategies.reflections(inputs))
    params = network.initial(np.random.default_rng(draw(st.integers(0, 1000))), 0.5)
    return Problem(network, params, *draw(strategies.datasets(inputs)), rotation)


@settings(max_examples=40)
@given(problems())
def test_lemma5_and_eq55(case):
    q = case.eq51()
    turned = case.turned(case.params, q)
    np.testing.assert_allclose(q.T @ q, np.eye(len(q)), atol=1e-12)
    np.testing.assert_allclose(
        case.network.forward(case.params, case.x @ case.rotation.T),
        case.network.forward(turned, case.x),
        atol=1e-10,
    )
    np.testing.assert_allclose(
        flatten(case.objective(rotated=True).gradient(case.params)),
        flatten(case.turned(case.objective(rotated=False).gradient(turned), q.T)),
        atol=1e-9,
    )


@settings(max_examples=6)
@given(st.sampled_from(["adam", "signgd", "adagrad"]), st.integers(0, 1000))
def test_theorem5_fails_as_printed_and_holds_with_either_repair(name, seed):
    def verdict(solver_signs, same_start):
        return egop_runs_agree(name, solver_signs, same_start, seed).verdict

    assert verdict(solver_signs=True, same_start=True) == "fails"
    assert verdict(solver_signs=True, same_start=False) == "holds"
    assert verdict(solver_signs=False, same_start=True) == "holds"
