import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import verify
from tests.engine.problems import NETWORKS, OUTER, problem
from verify.mixture.sampling import Mixture, rotation_by

(W0,), X, Y = problem(NETWORKS["eq1"])


def test_the_defaults_are_the_papers_adam():
    w, mean, square = W0.copy(), 0, 0
    for t in range(1, 1001):
        grad = -OUTER[:, None] * ((X @ w.T > 0).T @ (Y[:, None] * X)) / len(X)
        mean, square = 0.9999 * mean + 0.0001 * grad, 0.9999 * square + 0.0001 * grad**2
        w -= 0.01 * mean / (1 - 0.9999**t) / np.sqrt(square / (1 - 0.9999**t) + 1e-8)
    assert_allclose(verify.train(X, Y, W0, OUTER).weights, w, rtol=1e-9)


def test_it_takes_lists_and_leaves_its_arguments_alone():
    start = W0.copy()
    result = verify.train(X.tolist(), Y.astype(int), start, OUTER, "gd", steps=0)
    assert_array_equal(result.weights, W0)
    result.weights[:] = 0
    assert_array_equal(start, W0)
    assert "gd" in result._repr_html_()


@pytest.mark.parametrize("optimizer", ["adam", "signgd"])
def test_egop_turns_with_the_papers_problem(optimizer):
    rng, rotation = np.random.default_rng(0), rotation_by(0.3)
    x, y = Mixture().sample(10_000, rng)
    w0, a = 0.01 * rng.standard_normal((200, 2)), rng.choice([-1, 1], 200)
    plain = verify.train(x, y, w0, a, optimizer, egop=True)
    turned = verify.train(x @ rotation.T, y, w0 @ rotation.T, a, optimizer, egop=True)
    assert plain.plan.settings["eps"] == 3
    assert_allclose(turned.weights, plain.weights @ rotation.T, rtol=0, atol=1e-10)


def test_doubts_are_warnings():
    with pytest.warns(UserWarning, match="rank 2 of 10"):
        verify.train(X, Y, W0, OUTER, steps=1, egop={"samples": 2})
    with pytest.warns(UserWarning, match="labelled 0"):
        verify.train(X, Y > 0, W0, OUTER, steps=1)


def test_a_loss_that_blows_up_without_overflow_is_a_divergence():
    # Two opposite neurons make f linear, and each step multiplies the error by −10.
    with pytest.raises(verify.InputError, match="diverged at step 4: its loss"):
        verify.train(
            [[1.0], [-1.0]], [0, 0], [[1.0], [-1.0]], [1, -1], "gd", 9, loss="squared", lr=22
        )


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"optimizer": "adamw"}, "valid ones are gd, momentum"),
        ({"rate": 1}, "valid ones are lr, eps"),
        ({"optimizer": "gd", "eps": 1}, "gd setting 'eps'"),
        ({"optimizer": "newton"}, "singular"),
        ({"lr": -1}, "lr must be 0 or more"),
        ({"lr": "fast"}, "lr must be a real number"),
        ({"lr": np.nan}, "lr must be finite"),
        ({"lr": 1e300}, "diverged at step 1"),
        ({"beta2": 1}, "beta2"),
        ({"steps": 2.5}, "steps"),
        ({"seed": -1}, "seed"),
        ({"batch": 0}, "batch"),
        ({"loss": "hinge"}, "correlation, logistic"),
        ({"loss": "logistic", "y": Y * 2}, "-1 or 1"),
        ({"egop": {"ranks": 1}}, "samples, scale"),
        ({"egop": "yes"}, "true or false"),
        ({"x": X[:, 0]}, "x must be a matrix"),
        ({"x": X[:0], "y": []}, "x is empty"),
        ({"x": X * 1j}, "complex"),
        ({"x": [[1, 2], [3]]}, "rectangular"),
        ({"x": None}, "array of numbers"),
        ({"x": np.ma.masked_less(X, 0)}, "masked"),
        ({"x": np.sign(X) * 1e308}, "overflow"),
        ({"y": Y[1:]}, "50 rows but y has 49"),
        ({"y": Y[:, None]}, "y must be a vector"),
        ({"w0": W0.T}, "2 columns but w0 has 5"),
        ({"a": OUTER[1:]}, "5 rows but a has 4"),
        ({"a": [1, 1, np.inf, 1, 1]}, r"a\[2\] is inf"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_bad_input_names_its_cause(change, cause):
    with pytest.raises(verify.InputError, match=cause):
        verify.train(**{"x": X, "y": Y, "w0": W0, "a": OUTER, "steps": 3, **change})
