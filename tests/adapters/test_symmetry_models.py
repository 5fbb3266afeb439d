import copy
import random
import re
from functools import partial

import numpy as np
import optax
import pytest
import torch
from torch import nn
from torch.nn import functional as F
from torch.optim import SGD, Adam
from torch.utils.data import DataLoader, TensorDataset

import verify
from tests.adapters.symmetry_models import (
    Mlp,
    ScaledGD,
    attention,
    convnet,
    gauge,
    lora,
    mlp,
    queries_and_keys,
    seeded,
)
from verify import InputError
from verify.symmetry.check import CheckPlan, check
from verify.symmetry.models.reading import read_model
from verify.testing import Symmetry, assert_equivariant, between
from verify.torch import EGOP

SWAP = between("fc1", "fc2", "permutation")
ROTATION = "input-rotation"


def result_of(target, group, case, steps=6, traced=False, **settings):
    model = read_model(case["network"], case["loss"], case["data"])
    return check(target, group, settings, CheckPlan(steps, network=model, traced=traced))


@pytest.mark.parametrize(
    ("target", "orthogonal", "linear"),
    [
        (SGD, "holds", "fails"),
        (Adam, "fails", "fails"),
        (ScaledGD, "holds", "holds"),
        (partial(ScaledGD, damping=1e-6), "holds", "fails"),
        ("shampoo", "holds", "fails"),
        (optax.sgd, "holds", "fails"),
    ],
)
def test_the_gauge_of_lora(target, orthogonal, linear):
    found = [result_of(target, gauge(kind), lora(), None) for kind in ("orthogonal", "linear")]
    assert [result.verdict for result in found] == [orthogonal, linear]


@pytest.mark.parametrize(
    ("case", "group", "of_sgd", "of_adam"),
    [
        (mlp, SWAP, "holds", "holds"),
        (mlp, ROTATION, "holds", "fails"),
        (mlp, "signed-permutation", "holds", "holds"),
        (mlp, between("fc1", "fc2", "positive-diagonal"), "fails", "fails"),
        (partial(mlp, nn.Tanh()), between("fc1", "fc2", "signed-permutation"), "holds", "holds"),
        (partial(mlp, nn.Identity()), between("fc1", "fc2", "orthogonal"), "holds", "fails"),
        (partial(mlp, nn.ReLU(), nn.Dropout(0.5, inplace=False)), SWAP, "holds", "holds"),
        (partial(mlp, nn.ReLU(), nn.Dropout(0.5)), ROTATION, "holds", "fails"),
        (
            partial(mlp, nn.BatchNorm1d(8), nn.ReLU()),
            between("fc1", "fc2", "permutation", through="middle.0"),
            "holds",
            "holds",
        ),
        (convnet, between("conv1", "conv2", "permutation"), "holds", "holds"),
        (convnet, between("conv2", "head", "permutation"), "holds", "holds"),
        (convnet, ROTATION, "holds", "fails"),
        (lora, ROTATION, "holds", "fails"),
        (attention, queries_and_keys(), "holds", "fails"),
        (attention, queries_and_keys("permutation"), "holds", "holds"),
    ],
)
def test_sgd_and_adam_on_each_kind_of_model(case, group, of_sgd, of_adam):
    assert result_of(SGD, group, case(), lr=0.1, momentum=0.9).verdict == of_sgd
    assert result_of(Adam, group, case()).verdict == of_adam


def test_the_first_run_is_the_one_that_an_ordinary_loop_makes():
    def make(model):
        groups = [{"params": model.fc1.parameters(), "lr": 0.03}, {"params": [model.fc2.bias]}]
        optimizer = torch.optim.AdamW(groups, lr=0.01)
        optimizer.register_step_pre_hook(
            lambda *_: nn.utils.clip_grad_norm_(model.parameters(), 0.01) and None
        )
        return optimizer, torch.optim.lr_scheduler.StepLR(optimizer, 2, 0.5)

    case = mlp()
    x, y = case["data"]
    case["data"] = batches = [(x[:8], y[:8]), (x[8:], y[8:])]
    network = copy.deepcopy(case["network"]).double()
    optimizer, scheduler = make(network)
    for step in range(6):
        inputs, targets = batches[step % 2]
        network.zero_grad()
        F.cross_entropy(network(inputs.double()), targets).backward()
        optimizer.step()
        scheduler.step()
    trace = result_of(make, SWAP, case, traced=True).trace
    wanted = nn.utils.parameters_to_vector(network.parameters()).detach().numpy()
    np.testing.assert_allclose(np.sort(trace.actual[-1]), np.sort(wanted), rtol=1e-10)


def test_clipping_before_the_closure_is_not_undone():
    class Clipped(SGD):
        def step(self, closure=None):
            nn.utils.clip_grad_value_(self.param_groups[0]["params"], 0.01)
            return super().step(closure)

    assert result_of(Clipped, ROTATION, mlp()).verdict == "fails"


def test_the_first_parameter_and_step_that_part_are_named():
    def late_adam_on_the_keys(model):
        keys = Adam([model.k.weight], lr=0.1)
        rest = SGD([p for p in model.parameters() if p is not model.k.weight], lr=0.1)
        return rest, keys, torch.optim.lr_scheduler.ConstantLR(keys, 1e-30, total_iters=40)

    with pytest.raises(AssertionError, match=r"at step 41, first in k\.weight"):
        assert_equivariant(late_adam_on_the_keys, queries_and_keys(), **attention())


def test_a_scheduler_that_watches_the_loss_is_given_it():
    def make(params):
        optimizer = SGD(params, lr=0.1)
        return optimizer, torch.optim.lr_scheduler.ReduceLROnPlateau(optimizer)

    assert result_of(make, ROTATION, mlp()).verdict == "holds"


def test_a_target_gets_the_data_of_its_own_run():
    def whitened(model, loss, data):
        """Preconditions the first layer by the inputs' covariance."""
        x, y = data
        assert loss(model(x), y).ndim == 0
        inverse = torch.linalg.inv(x.T @ x / len(x))
        optimizer = SGD(model.parameters(), lr=0.1)
        weight = model.fc1.weight
        optimizer.register_step_pre_hook(lambda *_: setattr(weight, "grad", weight.grad @ inverse))
        return optimizer

    case = mlp()
    assert result_of(whitened, ROTATION, case).verdict == "holds"
    x, y = case["data"]
    blind = lambda model: whitened(model, F.cross_entropy, (x.double(), y))  # noqa: E731
    assert result_of(blind, ROTATION, case).verdict == "fails"


def test_hooks_on_the_model_see_each_pass():
    def by_activations(model, power):
        seen = []
        model.fc1.register_forward_hook(lambda _, inputs, out: seen.append(inputs[0]))
        optimizer, weight = SGD(model.parameters(), lr=0.1), model.fc1.weight
        optimizer.register_step_pre_hook(
            lambda *_: weight.grad.div_(seen[-1].norm(power, dim=1).mean()) is None or None
        )
        return optimizer

    assert result_of(by_activations, ROTATION, mlp(), power=2).verdict == "holds"
    assert result_of(by_activations, ROTATION, mlp(), power=1).verdict == "fails"


class TwoReaders(nn.Module):
    """It reads a sequence twice, once without a layer. Hidden sizes equal its input's."""

    def __init__(self):
        super().__init__()
        self.gru, self.mix = nn.GRU(2, 2, batch_first=True), nn.Parameter(torch.randn(2, 3))
        self.head, self.unused = nn.Linear(2, 3), nn.Linear(2, 2)

    def forward(self, x):
        return self.head(self.gru(x)[0][:, -1]) + (x @ self.mix).tanh().mean(1)


@pytest.mark.parametrize(
    ("case", "readers"),
    [
        (seeded(TwoReaders, 8, 4, 2), "mix, gru.weight_ih_l0"),
        (seeded(lambda: nn.Sequential(nn.Flatten(), nn.Linear(12, 3)), 8, 3, 2, 2), "1.weight"),
        (seeded(lambda: nn.Sequential(nn.Linear(3, 3), nn.Linear(3, 3)), 8, 3), "0.weight"),
        (lora(), "base.weight, a.weight"),
    ],
)
def test_the_layers_that_read_the_input_are_found(case, readers):
    example = result_of(Adam, ROTATION, case).counterexample
    assert example.transformation["action"] == f"R acts on the inputs, and on {readers},"
    assert result_of(SGD, ROTATION, case, weight_decay=0.1).verdict == "holds"


def test_unused_parameters_and_sparse_gradients_reach_the_optimizer_as_they_are():
    def make():
        bag = nn.EmbeddingBag(11, 3, sparse=True)
        bag.unused = nn.Parameter(torch.ones(2))
        return bag

    tokens = Symmetry(
        "permutation", 11, {"weight": lambda W, R: R @ W}, inputs=lambda x, R: R.argmax(0)[x]
    )
    result = result_of(torch.optim.SparseAdam, tokens, seeded(make, 8, 4, tokens=11))
    assert result.shapes == {"11x3": "holds", "2": "vacuous"}
    with pytest.raises(InputError, match="sparse gradients"):
        result_of(Adam, tokens, seeded(make, 8, 4, tokens=11))


def test_frozen_layers_move_with_the_symmetry_but_are_not_trained():
    case = mlp()
    case["network"].fc1.requires_grad_(False)
    result = result_of(Adam, ROTATION, case)
    assert result.holds
    assert "moves no parameter that is trained" in result.reason


def test_muon_gets_columns_and_its_gap_as_shipped_is_shown():
    result = assert_equivariant(torch.optim.Muon, **mlp())
    assert (result.verdict, "one-column" in result.reason) == ("holds-to-precision", True)
    assert result.residual < 1e-10 < 1e-3 < result.residual_as_shipped


@pytest.mark.parametrize(
    ("target", "group", "settings", "verdict"),
    [
        (SGD, SWAP, {"lr": 0}, "vacuous"),
        (SGD, Symmetry("linear", 2, {"fc1.bias": lambda b, R: b}), {}, "vacuous"),
        (SGD, SWAP, {"lr": 1e300}, "unstable"),
        (SGD, SWAP, {"lr": float("inf")}, "unstable"),
        (torch.optim.LBFGS, SWAP, {"max_iter": 2, "lr": 0.1}, "holds"),
        ("newton", between("fc1", "fc2", "positive-diagonal"), {"damping": 1}, "fails"),
        ("newton", ROTATION, {"damping": 1}, "holds"),
    ],
)
def test_optimizers_that_do_nothing_diverge_or_ask_for_more(target, group, settings, verdict):
    assert result_of(target, group, mlp(), 3, **settings).verdict == verdict


@pytest.mark.parametrize("group", [gauge("linear"), between("a", "b", "linear"), ROTATION])
def test_a_counterexample_shrinks_and_replays(group):
    case = lora()
    with pytest.raises(AssertionError, match=r"at step 1, first in a\.weight") as first:
        assert_equivariant(Adam, group, **case)
    line = re.search(r"Replay: (.*)", str(first.value))[1]
    assert ":e0:s0:t1" in line
    with pytest.raises(AssertionError) as second:
        exec(line, {"verify": verify, "group": group, **case})
    assert str(second.value).splitlines()[1:] == str(first.value).splitlines()[1:]


def test_the_model_the_data_and_the_generators_are_left_as_they_were():
    case = mlp(nn.BatchNorm1d(8), nn.ReLU(inplace=True), nn.Dropout(0.5))
    network, (x, y) = case["network"], case["data"]
    network.fc2.eval()
    network.fc1.weight.grad = torch.ones(8, 5)
    shuffler = torch.Generator().manual_seed(3)
    case["data"] = DataLoader(TensorDataset(x, y), 8, shuffle=True, generator=shuffler)

    def everything():
        tensors = [*network.state_dict().values(), network.fc1.weight.grad, x, y]
        tensors += [torch.get_rng_state(), shuffler.get_state()]
        return (
            [(tensor.dtype, tensor.tolist()) for tensor in tensors],
            [(module.training, len(module._forward_hooks)) for module in network.modules()],
            (network.fc2.weight.grad, torch.get_default_dtype(), torch.get_num_threads()),
            (random.getstate(), np.random.get_state()[1].tolist()),
        )

    before = everything()
    assert_equivariant(SGD, steps=3, **case)
    with pytest.raises(AssertionError):
        assert_equivariant(Adam, **case)
    with pytest.raises(InputError):
        assert_equivariant(Adam, SWAP, **case)
    assert everything() == before


def _lora_at_its_usual_start():
    case = lora()
    nn.init.zeros_(case["network"].b.weight)
    return case


class Bent(nn.Module):
    """Linear, until its inputs grow."""

    def forward(self, x):
        return x.clamp(-6, 6)


def _with(case, **changes):
    return lambda: case() | changes


def _regularized():
    case = mlp()
    weight = case["network"].fc1.weight
    return case | {"loss": lambda out, y: F.cross_entropy(out, y) + weight.abs().sum()}


def _huge():
    with torch.device("meta"):
        return mlp() | {"network": nn.Linear(10**4, 10**4)}


def acting(name, action, size=8):
    return Symmetry("orthogonal", size, {name: action})


@pytest.mark.parametrize(
    ("case", "group", "cause"),
    [
        (mlp, between("fc1", "fc2", "orthogonal"), "no symmetry of the model.*ReLU"),
        (mlp, between("fc1", "fc2", "signed-permutation"), "no symmetry"),
        (partial(mlp, nn.Tanh()), between("fc1", "fc2", "positive-diagonal"), "no symmetry"),
        (partial(mlp, nn.LayerNorm(8)), SWAP, "gradient is off.*through="),
        (partial(mlp, nn.Dropout(0.5)), between("fc1", "fc2", "orthogonal"), "dropout off"),
        (_lora_at_its_usual_start, acting("a.weight", lambda A, R: R @ A, 4), "no symmetry"),
        (mlp, acting("fc3.weight", lambda W, R: R @ W), "it has fc1.weight, fc1.bias, fc2.weight"),
        (mlp, between("fc1", "fc3", "linear"), "it has fc1, fc2"),
        (mlp, between("fc2", "fc1", "linear"), "fc2 has 3 outputs but fc1 has 5 inputs"),
        (mlp, between("fc1", "fc2", "linear", through="norm"), "no layer 'norm'"),
        (mlp, acting("fc1.weight", lambda W, R: R @ W, 4), r"fc1.weight \(8x5, with R of 4x4"),
        (mlp, acting("fc1.weight", lambda W, R: (R @ W).T), "keep its shape"),
        (mlp, acting("fc1.weight", lambda W, R: R @ W + 1), "not a linear map"),
        (mlp, "linear", "or a Symmetry"),
        (attention, ROTATION, "Say which parameters read the input"),
        (
            attention,
            Symmetry("linear", 6, {"embed.weight": torch.mm, "head.weight": lambda W, R: W}),
            "tied",
        ),
        (lambda: seeded(lambda: nn.Sequential(nn.Tanh(), Mlp()), 8, 5), ROTATION, "no layers"),
        (_with(mlp, loss=lambda out, y: out), SWAP, "one real number"),
        (_with(mlp, loss=lambda out, y: out.sum() * torch.nan), SWAP, "finite"),
        (_with(mlp, loss=None), SWAP, "loss must be a function"),
        (_with(mlp, data=None), SWAP, "pair of tensors"),
        (_with(mlp, data=(torch.ones(4, 7), torch.ones(4))), SWAP, r"shape \(4, 7\)"),
        (_with(mlp, batch=4), SWAP, "as batches"),
        (_with(mlp, shape=(2, 2)), SWAP, "not both"),
        (_with(mlp, replay="gaussian:2x2:g0:w0:e0:s0:t1"), SWAP, "without a network"),
        (_with(mlp, replay="model:3:g0:w0:e0:s0:t1"), SWAP, "another size"),
        (_regularized, SWAP, "reads the model's parameters"),
        (_huge, ROTATION, "100,010,000 parameters.*limit"),
        (lambda: seeded(lambda: nn.Linear(2000, 2000), 2, 2000), ROTATION, "fewer steps"),
        (dict, SWAP, "a model of your own"),
    ],
)
def test_bad_input_is_refused_and_gets_no_verdict(case, group, cause):
    with pytest.raises(InputError, match=cause):
        assert_equivariant(SGD, group, **case())


def test_a_symmetry_that_training_leaves_behind_is_no_verdict_on_the_optimizer():
    case = mlp(Bent())
    with pytest.raises(InputError, match="on the way that training takes"):
        assert_equivariant(SGD, between("fc1", "fc2", "orthogonal"), lr=1, maximize=True, **case)


def test_an_optimizer_on_the_users_own_parameters_is_refused():
    case = mlp()
    with pytest.raises(InputError, match="argument called model"):
        assert_equivariant(lambda params: SGD(case["network"].parameters()), **case)


FILE = """
import torch
from verify.testing import between

model = torch.nn.Sequential(torch.nn.Linear(5, 8), torch.nn.ReLU(), torch.nn.Linear(8, 3))
loss, data = torch.nn.CrossEntropyLoss(torch.rand(3)), (torch.randn(9, 5), torch.arange(9) % 3)
triple = model, loss, data
def make(): return dict(network=model, loss=loss, data=data)
units, turn = (between("0", "2", kind) for kind in ("permutation", "orthogonal"))
"""


@pytest.mark.parametrize("name", ["model", "triple", "make"])
def test_the_command_takes_a_model_and_a_symmetry_from_a_file(cli, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "net.py").write_text(FILE)
    command = partial(cli, "symmetry", "torch.optim:Adam", "--model", f"net.py:{name}")
    groups = command("--steps", 3, "--json").json["groups"]
    assert [result["verdict"] for result in groups.values()] == ["fails", "holds", "holds"]
    example = groups[ROTATION]["counterexample"]
    again = cli(*example["replay"].split()[1:], "--json", "--plot", "runs.png")
    assert again.json["groups"][ROTATION]["counterexample"] == example
    assert command("--group", "net.py:units", "--steps", 3).status == 0
    assert command("--group", "net.py:turn").refused("no symmetry of the model")
    assert command("--group", "net.py:loss").refused("verify.testing.Symmetry")
    assert cli("symmetry", "gd", "--model", "net.py:units").refused("(model, loss, data)")


def test_egop_follows_a_rotation_that_adam_does_not():
    assert assert_equivariant(EGOP, optimizer=Adam, lr=0.01, steps=10, **mlp()).verdict == "holds"
    with pytest.raises(InputError, match="needs data"):
        assert_equivariant(EGOP)


class WithOddParameters(nn.Module):
    def __init__(self):
        super().__init__()
        self.temperature, self.empty = nn.Parameter(torch.tensor(1.0)), nn.Parameter(torch.ones(0))
        self.layer = nn.utils.parametrizations.weight_norm(nn.Linear(5, 3))
        self.not_a_buffer = torch.eye(3)

    def forward(self, x):
        return self.temperature * self.layer(x) @ self.not_a_buffer


@pytest.mark.parametrize("target", [SGD, "shampoo"])
def test_odd_parameters_kernels_and_float32_constants_are_no_obstacle(target):
    assert result_of(target, ROTATION, seeded(WithOddParameters, 8, 5)).verdict == "holds"
    assert result_of(target, ROTATION, convnet()).verdict == "holds"


def test_a_gradient_that_is_all_rounding_hides_no_violation_and_makes_none():
    """Attention ignores the bias of its keys, so a sign of that gradient is noise."""
    assert result_of("signgd", queries_and_keys(), attention(), eps=0).verdict == "fails"
    result = result_of("signgd", queries_and_keys("permutation"), attention(), eps=0)
    assert (result.verdict, "k.bias" in result.reason) == ("unstable", True)
