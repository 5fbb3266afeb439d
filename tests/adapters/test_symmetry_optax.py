import jax.numpy as jnp
import numpy as np
import optax
import pytest

from verify.symmetry.check import CheckPlan, check
from verify.symmetry.gradients import live_problem
from verify.symmetry.runs import run
from verify.symmetry.targets import Audition, load_for_test
from verify.symmetry.trials import Trial
from verify.testing import assert_equivariant

# Each shape is compiled anew.
QUICK = CheckPlan(trials=4, steps=6, shape=(2, 3))


@pytest.mark.parametrize(
    ("name", "verdict", "status"), [("sgd", "holds", 0), ("lars", "holds", 0), ("adam", "fails", 1)]
)
def test_known_verdicts_under_input_rotation(cli, name, verdict, status):
    outcome = cli(
        "symmetry", f"optax:{name}", "--set", "lr=0.1", "--group", "input-rotation", "--json"
    )
    assert (outcome.json["groups"]["input-rotation"]["verdict"], outcome.status) == (
        verdict,
        status,
    )


@pytest.mark.parametrize(
    ("target", "settings", "verdict"),
    [
        (optax.sgd(0.1, momentum=0.9), {}, "holds"),
        (optax.polyak_sgd, {}, "holds"),
        (optax.lbfgs, {}, "holds"),
        (optax.contrib.sophia, {}, "fails"),
        (optax.noisy_sgd, {"key": 0}, "unstable"),
        (optax.contrib.schedule_free, {"base_optimizer": "optax:sgd"}, "holds"),
        (optax.sgd, {"momentum": 0.9, "accumulator_dtype": "float32"}, "holds-to-precision"),
        (optax.set_to_zero, {}, "vacuous"),
        (optax.stateless(lambda g, _: -g if np.linalg.norm(g) < 1 else -g / 2), {}, "holds"),
    ],
)
def test_calling_conventions(target, settings, verdict):
    assert check(target, settings=settings, plan=QUICK).verdict == verdict


def test_clipping_by_value_fails_and_by_norm_holds():
    assert check(optax.chain(optax.clip(1e3), optax.sgd(0.1))).verdict == "fails"
    assert check(optax.chain(optax.clip_by_global_norm(1.0), optax.sgd(0.1)), plan=QUICK).holds


def test_a_line_search_sees_the_loss_in_float64():
    problem = live_problem(Trial("live", (2, 3), 0, 0, 0, 1, 25))
    end = run(load_for_test(optax.lbfgs, {}, Audition(2)), problem, 25).iterates[-1]
    assert np.linalg.norm(problem.loss_at(0).gradient(end)) < 1e-10


def test_networks():
    assert_equivariant(optax.lars, network=True, trials=3, steps=5)
    with pytest.raises(AssertionError, match="fails"):
        assert_equivariant(optax.adam(0.1), network=True, trials=1)


def test_float64_is_not_left_on():
    check(optax.sgd, plan=QUICK)
    assert jnp.ones(1).dtype == jnp.float32


def test_what_cannot_run_gets_no_verdict(cli):
    assert cli("symmetry", "optax.contrib:dpsgd").refused("l2_norm_clip")
    assert cli("symmetry", "optax:sgd", "--set", "beta=1").refused("beta")
