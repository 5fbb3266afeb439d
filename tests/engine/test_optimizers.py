import copy
from itertools import islice

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal, assert_equal
from scipy.linalg import fractional_matrix_power

from tests.engine.problems import NETWORKS, last, problem
from verify import InputError
from verify.engine.loop import DivergenceError, iterates
from verify.engine.objectives import Objective, network_objective
from verify.engine.optimizers import OPTIMIZERS, make_optimizer
from verify.engine.optimizers.shampoo import inverse_root

GRADS = np.random.default_rng(0).standard_normal((6, 3, 4))
FIRST_ORDER = [name for name in OPTIMIZERS if name != "newton"]


def steps_of(name, grads, **settings):
    optimizer, params = make_optimizer(name, **settings), np.zeros(np.shape(grads[0]))
    state, steps = optimizer.init(params), []
    for grad in grads:
        step, state = optimizer.update(np.array(grad, float), state, params)
        steps.append(step)
    return np.array(steps)


@pytest.mark.parametrize("shape", [(3, 4), (4,)])
@pytest.mark.parametrize("name", FIRST_ORDER)
def test_update_is_pure(name, shape):
    optimizer, params = make_optimizer(name), np.ones(shape)
    state = optimizer.init(params)
    for grad in np.resize(GRADS, (12, *shape)):
        before = copy.deepcopy((grad, state, params))
        answer = optimizer.update(grad, state, params)
        assert_equal((grad, state, params), before)
        assert_equal(optimizer.update(grad, state, params), answer)
        state = answer[1]
    assert answer[0].shape == shape


@pytest.mark.parametrize("beta", [0, 0.9, 0.9999, 1 - 1e-12])
def test_every_adam_step_has_size_lr_under_a_constant_gradient(beta):
    steps = steps_of("adam", [[3.0, -1e-3]] * 1000, beta1=beta, beta2=beta, eps=0)
    assert_allclose(steps, [[-0.01, 0.01]] * 1000, rtol=1e-12)


@pytest.mark.parametrize("name", ["signgd", "adam", "adagrad"])
def test_eps_inside_and_outside_the_root(name):
    assert_allclose(steps_of(name, [[1.0]], lr=1, eps=3), -1 / 2)
    assert_allclose(steps_of(name, [[1.0]], lr=1, eps=0, eps_outside=3), -1 / 4)


@pytest.mark.parametrize("name", ["signgd", "adam", "adagrad", "shampoo", "soap", "muon"])
def test_a_zero_gradient_stays_put_without_eps(name):
    settings = {} if name == "muon" else {"eps": 0}
    with np.errstate(all="raise"):
        assert_array_equal(steps_of(name, np.zeros((12, 2, 3)), **settings), 0)


def test_signgd_keeps_the_sign_of_tiny_and_huge_entries():
    assert_array_equal(steps_of("signgd", [[1e-300, -1e300, 0]], lr=1, eps=0), [[-1, 1, 0]])


def test_signgd_is_adam_without_memory():
    assert_allclose(steps_of("signgd", GRADS), steps_of("adam", GRADS, beta1=0, beta2=0))


@pytest.mark.parametrize(
    ("sides", "left", "right"), [("both", -0.25, -0.25), ("input", 0, -0.5), ("output", -0.5, 0)]
)
@pytest.mark.parametrize(
    ("period", "first_root", "seen"),
    [(1, True, [1, 2, 3, 4, 5, 6]), (3, True, [1, 1, 1, 4, 4, 4]), (3, False, [0, 0, 3, 3, 3, 6])],
)
def test_shampoo_is_algorithm_5(sides, left, right, period, first_root, seen):
    expected = []
    for grad, count in zip(GRADS, seen, strict=True):
        outer = 0.1 * np.eye(3) + sum(g @ g.T for g in GRADS[:count])
        inner = 0.1 * np.eye(4) + sum(g.T @ g for g in GRADS[:count])
        step = fractional_matrix_power(outer, left) @ grad @ fractional_matrix_power(inner, right)
        expected.append(-step if count else -grad)
    settings = {"sides": sides, "period": period, "first_root": first_root}
    assert_allclose(steps_of("shampoo", GRADS, lr=1, eps=0.1, **settings), expected, atol=1e-11)


def test_a_singular_shampoo_factor_gives_the_polar_step():
    left, right = np.array([1.0, 2, 2]) / 3, np.array([0.6, 0.8])
    (step,) = steps_of("shampoo", [7 * np.outer(left, right)], lr=1, eps=0)
    assert_allclose(step, -np.outer(left, right), atol=1e-14)


def test_a_slightly_indefinite_factor_has_a_finite_root():
    assert_allclose(inverse_root(np.diag([16.0, -1e-9]), 4, eps=0), np.diag([0.5, 0]))
    assert_allclose(inverse_root(np.diag([16.0, -1e-9]), 4, eps=1e-12), np.diag([0.5, 1000]))


@pytest.mark.parametrize("name", ["shampoo", "soap"])
def test_first_layer_only_leaves_the_rest_to_an_elementwise_rule(name):
    start, objective = [np.zeros((3, 4))] * 2, Objective(lambda params: [GRADS[0], GRADS[0]])
    first, second = last(iterates(make_optimizer(name, layers="first"), objective, start, 3))
    assert_allclose(first, steps_of(name, [GRADS[0]] * 3).sum(axis=0))
    other = {"shampoo": "adagrad", "soap": "adam"}[name]
    assert_allclose(second, steps_of(other, [GRADS[0]] * 3).sum(axis=0))


def test_shampoo_can_leave_the_biases_alone():
    start, x, y = problem(NETWORKS["eq20"])
    objective = network_objective(NETWORKS["eq20"], x, y)
    for trained in (True, False):
        end = last(iterates(make_optimizer("shampoo", train_biases=trained), objective, start, 3))
        assert [(a != b).any() for a, b in zip(start, end, strict=True)] == [True, True, trained]


def test_soaps_second_moments_follow_a_reordered_basis():
    # Diagonal gradients keep the bases on the axes, where SOAP is Adam. The axes swap ranks.
    grads = [np.diag([2.0, 1.0])] * 3 + [np.diag([0.1, 30.0])] * 5
    settings = {"beta1": 0.9, "beta2": 0.9}
    soap = steps_of("soap", grads, period=1, **settings)
    assert_allclose(soap[1:], steps_of("adam", grads[1:], **settings), atol=1e-12)


def test_muon_keeps_singular_vectors_and_evens_out_singular_values():
    left, _, right = np.linalg.svd(GRADS[0], full_matrices=False)
    core = -left.T @ steps_of("muon", GRADS[:1], lr=1)[0] @ right.T
    assert_allclose(core - np.diag(np.diag(core)), 0, atol=1e-12)
    assert_allclose(np.diag(core), 1, atol=0.35)


def test_one_newton_step_solves_least_squares():
    start, x, y = problem(NETWORKS["linear"])
    objective = network_objective(NETWORKS["linear"], x, y, "squared")
    weights, bias = last(iterates(make_optimizer("newton", lr=1), objective, start, 1))
    expected = np.linalg.lstsq(np.column_stack([x, np.ones(len(x))]), y)[0]
    assert_allclose([*weights[0], *bias], expected, atol=1e-12)


def test_newton_needs_a_hessian():
    with pytest.raises(InputError, match="has none"):
        last(iterates(make_optimizer("newton"), Objective(lambda p: p), [np.ones(2)], 1))


def test_divergence_names_its_step():
    # Each step multiplies by −10¹⁰, and the square of 10¹⁶⁰ is past the largest float.
    path = iterates(make_optimizer("gd", lr=1e10 + 1), Objective(lambda p: p), [np.ones(1)], 99)
    with pytest.raises(DivergenceError, match="step 16:"):
        last(path)


@pytest.mark.parametrize("bad", [np.nan, np.inf, 1e200])
def test_adam_does_not_hide_a_bad_gradient(bad):
    with pytest.raises(DivergenceError, match="step 1:"):
        last(iterates(make_optimizer("adam"), Objective(lambda p: [p[0] * bad]), [np.ones(1)], 2))


def test_minibatches_cover_each_epoch_and_follow_the_seed():
    _, x, y = problem(NETWORKS["eq1"], rows=10)

    def rows(seed):
        objective = network_objective(NETWORKS["eq1"], x, y, batch=4, seed=seed)
        return [batch.inputs[:, 0].tolist() for batch in islice(objective.each_step(), 6)]

    assert [len(batch) for batch in rows(0)] == [4, 4, 2, 4, 4, 2]
    assert sorted(np.concatenate(rows(0)[3:])) == sorted(x[:, 0])
    assert rows(0)[:3] != rows(0)[3:]
    assert rows(0) == rows(0) != rows(1)
