import numpy as np
import pytest

from verify.symmetry.elements import MATRICES, along, side_matrix
from verify.symmetry.gradients import live_problem
from verify.symmetry.groups import GROUPS, Transformation
from verify.symmetry.problems import transform
from verify.symmetry.trials import Trial

SHAPE = (3, 4)


def central_differences(function, point, spacing=1e-6):
    axes = spacing * np.eye(point.size)
    return np.array([(function(point + h) - function(point - h)) / (2 * spacing) for h in axes])


@pytest.mark.parametrize("number", [0, 1, 7])
@pytest.mark.parametrize("group", GROUPS)
def test_transformed_gradients_and_hessians_are_derivatives_of_the_transformed_loss(group, number):
    problem = live_problem(Trial("live", SHAPE, 0, 0, 0, 3, 1))
    moved = transform(problem, GROUPS[group].element(SHAPE, number, 1.0))
    loss, point = moved.loss_at(0), moved.start
    slopes = central_differences(lambda theta: loss.evaluate(theta)[0], point)
    np.testing.assert_allclose(loss.gradient(point), slopes, rtol=1e-5, atol=1e-6)
    curvature = central_differences(loss.gradient, point)
    np.testing.assert_allclose(loss.hessian(point), curvature, rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize("shape", [(2, 2), (9, 9)])
@pytest.mark.parametrize("group", GROUPS)
def test_no_element_is_trivial_and_each_can_be_undone(group, shape):
    point = np.random.default_rng(0).standard_normal(shape).ravel()
    for number in range(40):
        element = GROUPS[group].element(shape, number, 1.0)
        moved = element.point(point)
        assert np.abs(moved - point).max() > 1e-3 or abs(np.log(element.loss_factor)) > 0.5
        np.testing.assert_allclose(element.point_back(moved), point, atol=1e-13)


def test_rotations_act_as_the_interface_says():
    weights = np.array([[1.0, 2.0], [3.0, 4.0]])
    quarter = np.array([[0.0, -1.0], [1.0, 0.0]])
    on_inputs = Transformation((2, 2), quarter, "inputs").point(weights.ravel())
    on_outputs = Transformation((2, 2), quarter, "outputs").point(weights.ravel())
    assert on_inputs.tolist() == [-2, 1, -4, 3]
    assert on_outputs.tolist() == [-3, -4, 1, 2]


@pytest.mark.parametrize("kind", ["orthogonal", "permutation", "signed-permutation"])
@pytest.mark.parametrize("number", [0, 3])
def test_a_matrix_too_long_to_store_is_of_its_kind(kind, number):
    long, identity = side_matrix(kind, 600, number), np.eye(600)
    matrix = along(long, identity, 0)
    np.testing.assert_allclose(matrix @ matrix.T, identity, atol=1e-13)
    np.testing.assert_allclose(along(long.T, identity, 0), matrix.T, atol=1e-13)
    assert (np.count_nonzero(matrix) > 600, matrix.min() < 0) == (
        kind == "orthogonal",
        kind != "permutation",
    )
    if kind == "orthogonal":
        assert np.linalg.det(matrix) == pytest.approx((-1) ** number)


def test_kernels_and_biases_move_as_in_a_network():
    kernel, bias = np.arange(24.0).reshape(2, 3, 4), np.array([1.0, 2.0])
    flat, (outputs, inputs) = (
        np.append(kernel, bias),
        (MATRICES["orthogonal"](n, 5) for n in (2, 3)),
    )
    for group, wanted in {
        "input-rotation": (np.einsum("ij,ojk->oik", inputs, kernel), bias),
        "output-rotation": (np.einsum("po,ojk->pjk", outputs, kernel), outputs @ bias),
        "transpose": (kernel.transpose(1, 0, 2), bias),
    }.items():
        moved = GROUPS[group].element(kernel.shape, 5, 1.0).point(flat)
        np.testing.assert_allclose(moved, np.append(*wanted))
