import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest

from verify import InputError
from verify.symmetry.check import CheckPlan, check
from verify.symmetry.models.reading import read_model
from verify.testing import Symmetry, assert_equivariant, between

RNG = np.random.default_rng(0)
X, Y = jnp.asarray(RNG.standard_normal((16, 5))), jnp.arange(16) % 3
PARAMS = {
    name: {"kernel": jnp.asarray(RNG.standard_normal(shape) / 2), "bias": jnp.zeros(shape[1])}
    for name, shape in (("hidden", (5, 4)), ("out", (4, 3)))
}
SWAP = between("hidden", "out", "permutation")


def loss(params, x, y, activation=jax.nn.relu):
    hidden = activation(x @ params["hidden"]["kernel"] + params["hidden"]["bias"])
    logits = hidden @ params["out"]["kernel"] + params["out"]["bias"]
    return optax.softmax_cross_entropy_with_integer_labels(logits, y).mean()


def result_of(target, group, loss=loss, data=(X, Y), traced=False):
    plan = CheckPlan(5, 2, network=read_model(PARAMS, loss, data), traced=traced)
    return check(target, group, plan=plan)


def linear_loss(params, batch):
    return loss(params, *batch, activation=lambda x: x)


def dropped_loss(params, x, y, key):
    return loss(params, x, y, lambda h: jax.nn.relu(h) * jax.random.bernoulli(key, 0.7, h.shape))


def gauge(kind):
    actions = dict.fromkeys(("hidden.kernel", "hidden.bias"), lambda value, R: value @ R)
    return Symmetry(kind, 4, actions | {"out.kernel": lambda W, R: jnp.linalg.solve(R, W)})


@pytest.mark.parametrize(
    ("target", "group", "function", "verdict"),
    [
        (optax.sgd, "input-rotation", loss, "holds"),
        (optax.adam, "input-rotation", loss, "fails"),
        (optax.sgd, "input-rotation", dropped_loss, "holds"),
        (optax.adam, SWAP, loss, "holds"),
        (optax.lbfgs, SWAP, loss, "holds"),
        (optax.sgd, gauge("orthogonal"), linear_loss, "holds"),
        (optax.sgd, gauge("linear"), linear_loss, "fails"),
        (optax.chain(optax.clip(0.01), optax.sgd(0.1)), "input-rotation", loss, "fails"),
        (optax.set_to_zero, SWAP, loss, "vacuous"),
        ("shampoo", "input-rotation", loss, "holds"),
        ("torch.optim:Adam", SWAP, loss, "holds"),
    ],
)
def test_verdicts_on_a_tree(target, group, function, verdict):
    assert result_of(target, group, function).verdict == verdict


def test_labels_and_schedules_are_taken_as_written():
    def partition(first, second):
        return optax.multi_transform({0: first, 1: second}, {"hidden": 0, "out": 1})

    assert result_of(partition(optax.sgd(0.1), optax.adam(0.1)), "input-rotation").holds
    late = optax.adam(optax.join_schedules([lambda _: 0.0, lambda _: 0.1], [60]))
    with pytest.raises(AssertionError, match=r"step 61, first in hidden\.kernel"):
        assert_equivariant(partition(late, optax.sgd(0.1)), network=PARAMS, loss=loss, data=(X, Y))


def test_the_first_run_is_the_one_that_an_ordinary_loop_makes():
    optimizer, batches = optax.adamw(0.05), [(X[:8], Y[:8]), (X[8:], Y[8:])]
    with jax.enable_x64(True):
        params = jax.tree.map(lambda leaf: leaf.astype(float), PARAMS)
        state = optimizer.init(params)
        for step in range(5):
            x, y = batches[step % 2]
            grads = jax.grad(loss)(params, x.astype(float), y)
            updates, state = optimizer.update(grads, state, params)
            params = optax.apply_updates(params, updates)
        wanted = np.concatenate([np.ravel(leaf) for leaf in jax.tree.leaves(params)])
    found = result_of(optimizer, SWAP, data=batches, traced=True).trace.actual[-1]
    np.testing.assert_allclose(np.sort(found), np.sort(wanted), rtol=1e-9)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"group": between("hidden", "out", "orthogonal")}, "no symmetry"),
        ({"group": SWAP, "loss": dropped_loss}, "dropout off"),
        ({"group": between("hidden", "head", "linear")}, "hidden.bias, hidden.kernel"),
        ({"loss": None}, "needs its loss"),
        ({"loss": lambda params: 0.0}, "loss\\(params, x, y\\)"),
        ({"loss": lambda params, x, y: x}, "one finite real number"),
        ({"data": (X[:, :3], Y)}, "cannot run the loss"),
        ({"data": X}, "pair of arrays"),
        ({"network": PARAMS | {"step": 3}}, "step must be an array of real numbers"),
    ],
)
def test_bad_input_is_refused(changes, cause):
    with pytest.raises(InputError, match=cause):
        assert_equivariant(optax.sgd, **{"network": PARAMS, "loss": loss, "data": (X, Y)} | changes)
