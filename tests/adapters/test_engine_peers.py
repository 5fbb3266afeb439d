"""The engine's gradients and steps against PyTorch's, Optax's and pytorch-optimizer's."""

from functools import partial

import jax
import numpy as np
import optax
import pytest
import pytorch_optimizer
import torch
from numpy.testing import assert_allclose

from tests.engine.problems import NETWORKS, problem
from verify.engine.losses import LOSSES
from verify.engine.networks import Network
from verify.engine.objectives import network_objective
from verify.engine.optimizers import make_optimizer

TORCH_LOSSES = {
    "correlation": lambda f, y: (-y * f).mean(),
    "logistic": torch.nn.functional.soft_margin_loss,
    "cross-entropy": lambda f, y: torch.nn.functional.binary_cross_entropy_with_logits(
        f, (y + 1) / 2
    ),
    "squared": lambda f, y: torch.nn.functional.mse_loss(f, y) / 2,
}
OUTSIDE = {"eps": 0, "eps_outside": 0.1}
BETAS = {"beta1": 0.9, "beta2": 0.99}


def torch_loss(network, loss, x, y, *params):
    weights, biases = network.layers(list(params))
    hidden = torch.tensor(x)
    for layer, weight in enumerate(weights):
        bias = biases[layer] if layer < len(biases) else None
        hidden = torch.nn.functional.linear(hidden, torch.as_tensor(weight), bias)
        if layer < len(network.hidden):
            hidden = getattr(torch.nn.functional, network.activation)(hidden)
    return TORCH_LOSSES[loss](hidden[:, 0], torch.tensor(y))


def test_many_classes_match_autograd():
    network = Network(3, (5,), "tanh", outputs=4)
    params, x, _ = problem(network, rows=20_000)
    # Large outputs would overflow a naive softmax.
    params[1] *= 1000
    y, tensors = np.arange(len(x)) % 4, tuple(map(torch.tensor, params))

    def loss(w1, w2, b1, b2):
        output = torch.tanh(torch.tensor(x) @ w1.T + b1) @ w2.T + b2
        return torch.nn.functional.cross_entropy(output, torch.tensor(y))

    objective = network_objective(network, x, y.astype(float), "cross-entropy")
    assert objective.value(params) == pytest.approx(loss(*tensors).item())
    expected = torch.autograd.functional.jacobian(loss, tensors)
    for ours, theirs in zip(objective.gradient(params), expected, strict=True):
        assert_allclose(ours, theirs.numpy(), rtol=0, atol=1e-9)
    curvature = torch.autograd.functional.hessian(loss, tensors)[3][3]
    assert_allclose(objective.hessian(params)[-4:, -4:], curvature.numpy(), atol=1e-12)


@pytest.mark.parametrize(
    ("target", "settings"),
    [("torch.optim:Adam", "betas=(0.9,0.99)"), ("optax:adam", "b1=0.9 --set b2=0.99")],
)
def test_train_runs_a_real_optimizer_as_it_runs_its_own(cli, tmp_path, target, settings):
    ours = "adam --set beta1=0.9 --set beta2=0.99 --set eps=0 --set eps_outside=1e-8"
    weights = []
    for optimizer in (ours, f"{target} --set lr=0.01 --set {settings}"):
        flags = f"--model deep --steps 20 --width 5 --samples 50 --optimizer {optimizer}".split()
        assert cli("train", *flags, "--out", tmp_path / "run.npz").status == 0
        weights.append(np.load(tmp_path / "run.npz")["W1"])
    assert_allclose(*weights, atol=1e-9)


@pytest.mark.parametrize("on_lattice", [False, True], ids=["generic", "ties"])
@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("network", NETWORKS.values(), ids=NETWORKS)
def test_gradients_match_autograd(network, loss, on_lattice):
    params, x, y = problem(network, rows=300)
    if on_lattice:
        params, x = [array.round() for array in params], x.round()
    tensors = [torch.tensor(array, requires_grad=True) for array in params]
    torch_loss(network, loss, x, y, *tensors).backward()
    found = network_objective(network, x, y, loss).gradient(params)
    for ours, theirs in zip(found, tensors, strict=True):
        assert_allclose(ours, theirs.grad.numpy(), rtol=0, atol=1e-12)


def our_steps(name, settings, grads):
    optimizer = make_optimizer(name, **settings)
    state = optimizer.init(grads[0])
    for grad in grads:
        step, state = optimizer.update(grad, state, grad)
        yield step


def torch_steps(factory, grads):
    weight = torch.zeros(grads[0].shape, dtype=torch.float64, requires_grad=True)
    optimizer = factory([weight], lr=0.01)
    for grad in grads:
        before, weight.grad = weight.detach().clone(), torch.tensor(grad)
        optimizer.step()
        yield (weight.detach() - before).numpy()


def optax_steps(transformation, grads):
    with jax.enable_x64():
        params = jax.numpy.zeros(grads[0].shape)
        state = transformation.init(params)
        for grad in grads:
            step, state = transformation.update(jax.numpy.asarray(grad), state, params)
            yield np.asarray(step)


def from_torch(kind, **options):
    return partial(torch_steps, partial(kind, **options))


def from_optax(factory, **options):
    return partial(optax_steps, factory(0.01, **options))


# The last entry is the error allowed, as a share of lr. It is larger where the peer rounds to
# bfloat16 or float32 inside, or adds a small constant to a norm.
PEERS = [
    ("gd", {}, from_torch(torch.optim.SGD), 1e-12),
    ("gd", {}, from_optax(optax.sgd), 1e-12),
    ("momentum", {}, from_torch(torch.optim.SGD, momentum=0.9), 1e-12),
    ("momentum", {"nesterov": True}, from_optax(optax.sgd, momentum=0.9, nesterov=True), 1e-12),
    ("signgd", {"eps": 0}, from_optax(optax.sign_sgd), 1e-12),
    ("signgd", OUTSIDE, from_torch(torch.optim.Adam, betas=(0.0, 0.0), eps=0.1), 1e-12),
    ("adam", OUTSIDE | BETAS, from_torch(torch.optim.Adam, betas=(0.9, 0.99), eps=0.1), 1e-12),
    ("adam", {}, from_optax(optax.adam, b1=0.9999, b2=0.9999, eps=0, eps_root=1e-8), 1e-11),
    (
        "adam",
        {"eps": 3, "eps_outside": 0.1, **BETAS},
        from_optax(optax.adam, b1=0.9, b2=0.99, eps=0.1, eps_root=3),
        1e-12,
    ),
    ("adagrad", OUTSIDE, from_torch(torch.optim.Adagrad, eps=0.1), 1e-12),
    ("adagrad", {"eps": 3}, from_optax(optax.adagrad, initial_accumulator_value=0.0, eps=3), 1e-12),
    ("muon", {}, from_torch(torch.optim.Muon, weight_decay=0), 0.08),
]


@pytest.mark.parametrize("shape", [(5, 3), (3, 5)])
@pytest.mark.parametrize(("name", "settings", "peer", "error"), PEERS, ids=[p[0] for p in PEERS])
def test_steps_match(name, settings, peer, error, shape):
    grads = np.random.default_rng(0).standard_normal((25, *shape))
    ours = list(our_steps(name, settings, grads))
    assert_allclose(ours, list(peer(grads)), rtol=0, atol=0.01 * error)


def test_muon_matches_optax_in_float64():
    # Optax corrects the momentum's bias, which without Nesterov's term only rescales it.
    grads = np.random.default_rng(0).standard_normal((25, 4, 4))
    theirs = optax_steps(optax.contrib.muon(0.01, nesterov=False, eps=0), grads)
    assert_allclose(list(our_steps("muon", {"nesterov": False}, grads)), list(theirs), atol=1e-7)


def test_soap_matches_pytorch_optimizer():
    # Square, so that the first gradient decides both bases. The peer's bases are float32.
    grads = np.random.default_rng(0).standard_normal((25, 4, 4))
    options = {"betas": (0.9, 0.99), "eps": 1e-12, "weight_decay": 0, "precondition_frequency": 5}
    theirs = torch_steps(partial(pytorch_optimizer.SOAP, **options), grads)
    ours = our_steps("soap", {"eps": 0, "period": 5, **BETAS}, grads)
    assert_allclose(list(ours), list(theirs), atol=1e-6)
