"""Rules that change with size, rank or step, as real optimizers' do."""

import warnings
from dataclasses import dataclass

import numpy as np
import pytest

from tests.symmetry.toys import descending, polar, stepping
from verify import InputError
from verify.symmetry.check import CheckPlan, check, profile
from verify.symmetry.explanation import explain
from verify.symmetry.milestones import milestones_in
from verify.symmetry.networks import labelled_points
from verify.testing import Symmetry, assert_equivariant, between


def normalized(grad):
    return grad / np.linalg.norm(grad)


def in_blocks(grad, side=1024):
    parts = np.split(grad, range(side, grad.shape[1], side), axis=1)
    return np.hstack([polar(part) for part in parts])


def failing_shapes(result):
    return {shape for shape, verdict in result.shapes.items() if verdict == "fails"}


@pytest.mark.parametrize(
    ("direction", "group", "shapes"),
    [
        # Up to 1,024 entries are merged into one vector.
        (lambda g: normalized(g) if g.size <= 1024 else polar(g), "orthogonal", "48x64 10x1100"),
        (in_blocks, "input-rotation", "10x1100"),
        (in_blocks, "permutation", "10x1100"),
        (lambda g: in_blocks(g.T).T, "output-rotation", "1100x10"),
        # Only large matrices are factored, and always along their rows.
        (
            lambda g: g / np.linalg.norm(g, axis=1)[:, None] if min(g.shape) > 16 else g,
            "transpose",
            "48x64",
        ),
    ],
)
def test_a_rule_for_large_layers_is_found_and_replays(direction, group, shapes):
    result = check(descending(direction), group)
    assert failing_shapes(result) == set(shapes.split())
    assert result.shapes["4x10"] == "holds"
    again = check(descending(direction), group, plan=CheckPlan(replay=result.counterexample.code))
    assert again.counterexample == result.counterexample


def test_shapes_that_disagree_are_named():
    result = check(descending(lambda g: polar(g) if min(g.shape) >= 4 else np.sign(g)))
    assert result.verdict == "fails"
    assert "fails at 1x4, 2x2, 2x3, 3x2, 7x3, but holds from 4x4" in result.reason


def test_a_shape_does_not_hold_by_stopping_before_the_others_fail():
    result = check(stepping(lambda g, w, t: -0.01 * (g if t <= 20 else np.sign(g))))
    assert {result.shapes[shape] for shape in result.shapes if "x" in shape} == {"fails"}


def test_holding_names_its_shapes_and_steps():
    result = check("gd")
    assert set(result.shapes.values()) == {"holds"}
    assert (result.steps_by_shape["48x64"], result.steps_by_shape["10x1100"]) == (30, 3)
    assert "48x64, a vector of 6; 3 steps at 10x1100" in " ".join(explain(result))
    assert (result.residual_as_shipped, result.notes) == (None, ())


def full_polar(grad):
    left, _, right = np.linalg.svd(grad, full_matrices=False)
    return left @ right


@pytest.mark.parametrize(
    ("direction", "group", "verdict", "words"),
    [
        (full_polar, "input-rotation", "unstable", "low-rank"),
        (lambda g: g * g / np.abs(g), "permutation", "unstable", "some exactly 0"),
        (lambda g: g if g.all() else 1 // 0, "permutation", "unstable", "ZeroDivisionError"),
        (lambda g: g if g.all() else 2 * g, "input-rotation", "fails", "step 1"),
        (
            lambda g: g if np.linalg.matrix_rank(g) == min(g.shape) else np.sign(g),
            "input-rotation",
            "fails",
            "step 1",
        ),
    ],
)
def test_degenerate_gradients_are_tried(direction, group, verdict, words):
    result = check(descending(direction), group)
    assert (result.verdict, words in result.reason) == (verdict, True)


@dataclass
class Switching:
    """Gradient descent, until a step or a size is passed."""

    warmup: int = 10**9
    block_size: int = 10**9

    def init(self, params):
        return 1

    def update(self, grad, step, params):
        is_past = step > self.warmup or min(grad.shape) > self.block_size
        return -0.01 * (np.sign(grad) if is_past else grad), step + 1


def late_and_large(period=100):
    return stepping(lambda g, w, t: -0.01 * (in_blocks(g) if t >= period else g))


def test_settings_up_to_200_are_passed():
    assert check(Switching, settings={"warmup": 200}).counterexample.step == 201
    assert check(Switching(warmup=90)).counterexample.step == 91
    assert check(Switching, settings={"block_size": 200}).counterexample.shape == (201, 204)
    example = check(late_and_large).counterexample
    assert (example.step, example.shape) == (100, (10, 1100))


def test_settings_that_are_not_passed_are_named():
    with pytest.warns(UserWarning, match="warmup=201 was not reached.*block_size=300 was not"):
        result = assert_equivariant(Switching, warmup=201, block_size=300)
    assert result.not_reached == {"warmup": 201, "block_size": 300}
    short = check(Switching, settings={"warmup": 20}, plan=CheckPlan(steps=20))
    assert short.not_reached["warmup"] == 20
    assert check(Switching, settings={"warmup": 201}, plan=CheckPlan(202, 2)).verdict == "fails"
    with warnings.catch_warnings(action="error"):
        assert assert_equivariant("momentum", lr=2, trials=2).not_reached == {}


def test_only_whole_numbers_that_could_count_are_milestones():
    given = {"lr": 3, "seed": 99, "nesterov": True, "beta": 2.0, "ns_steps": 5, "period": 1}
    given |= {"lr_decay_steps": 1e3, "max_dim": 64, "n": 7}
    found = {m.name: (m.could_be_steps, m.could_be_size) for m in milestones_in(given.items())}
    assert found == {"lr_decay_steps": (True, False), "max_dim": (False, True), "n": (True, True)}


class FullMatrix:
    """Keeps a matrix over all the entries, which at 10x1100 would take a gigabyte."""

    def init(self, params):
        assert params.size < 2000
        return np.zeros((params.size, params.size))

    def update(self, grad, moments, params):
        moments += np.outer(grad, grad)
        return -0.01 * grad / np.sqrt(np.trace(moments)), moments


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        (FullMatrix, "full matrix"),
        ("newton", "400 parameters"),
        (descending(lambda g: g if g.size < 500 else [][0]), "IndexError"),
    ],
)
def test_large_shapes_that_cannot_be_run_are_named(target, cause):
    result = check(target, "orthogonal", plan=CheckPlan(trials=4))
    assert (result.verdict, "48x64" in result.shapes) == ("holds", False)
    assert "at 48x64" in result.reason
    assert "not reached" in result.reason
    assert cause in result.reason


@pytest.mark.parametrize("shape", [(64,), (8, 4, 3, 3), (2, 4096)])
def test_shapes_of_any_rank(shape):
    plan, groups = CheckPlan(3, 2, shape=shape), ["input-rotation", "permutation", "transpose"]
    found = profile("adam", groups, plan=plan).groups
    wanted = ["fails", "holds", "holds" if len(shape) > 1 else "vacuous"]
    assert [result.verdict for result in found.values()] == wanted
    assert list(found["permutation"].shapes) == ["x".join(map(str, shape))]


def test_transposing_an_optimizer_of_one_shape_tests_nothing():
    result = check(descending(lambda g: np.eye(3) @ g), "transpose", plan=CheckPlan(shape=(3, 5)))
    assert (result.verdict, "5x3" in result.reason) == ("vacuous", True)


def test_the_built_in_network_takes_two_classes_and_no_more():
    x, y = labelled_points(12, 3, 0)
    options = {"network": True, "steps": 3, "trials": 2}
    by_sign = assert_equivariant("gd", data=(x, y), **options)
    assert assert_equivariant("gd", data=(x, y > 0), **options) == by_sign
    for labels in (np.arange(12) % 3, np.zeros(12)):
        with pytest.raises(InputError, match="two classes"):
            assert_equivariant("gd", data=(x, labels), **options)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Symmetry("rotation", 2, {"w": max}), "the kinds are"),
        (lambda: Symmetry("linear", 0, {"w": max}), "size"),
        (lambda: Symmetry("permutation", 1, {"w": max}), "from 2"),
        (lambda: Symmetry("linear", 2, {}), "actions must map"),
        (lambda: Symmetry("linear", 2, {"w": 3}), "action on w"),
        (lambda: Symmetry("linear", 2, {"w": max}, inputs=1), "inputs must"),
        (lambda: between("a", "a", "linear"), "two layers"),
        (lambda: between(0, 2, "linear"), "by name"),
    ],
)
def test_a_symmetry_that_cannot_be_is_refused_when_it_is_made(make, cause):
    with pytest.raises(InputError, match=cause):
        make()
