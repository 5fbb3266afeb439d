import copy
import io
import warnings
from pathlib import Path

import pytest
import torch
import torch.nn.functional as F
from pytorch_optimizer import SAM, Lookahead, ScheduleFreeSGD
from torch import nn
from torch.nn.utils import parameters_to_vector
from torch.optim import LBFGS, SGD, Adam, AdamW
from torch.utils.data import DataLoader, TensorDataset

from verify import InputError
from verify.testing import assert_equivariant
from verify.torch import EGOP

pytestmark = pytest.mark.filterwarnings("error")
BASES = [{}, {"rank": 3}, {"basis": "layer"}, {"basis": "full"}, {"basis": "full", "rank": 30}]


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def ten_classes(features=20, rows=300):
    """Features of very different sizes, of which three are zero and one is constant."""
    y = torch.arange(rows) % 10
    x = torch.randn(10, features).double()[y] + torch.randn(rows, features).double()
    x *= torch.logspace(0, -1.5, features)
    x[:, [0, 5, 6]], x[:, 7] = 0, 0.5
    return x, y


def mlp(features=20, width=8, activation=nn.ReLU):
    return nn.Sequential(nn.Linear(features, width), activation(), nn.Linear(width, 10)).double()


def weights(model):
    return parameters_to_vector(p.contiguous() for p in model.parameters()).detach().double()


def train(model, optimizer, data, steps, scheduler=None):
    def closure():
        optimizer.zero_grad()
        loss = F.cross_entropy(model(data[0]), data[1])
        loss.backward()
        return loss

    for _ in range(steps):
        if isinstance(getattr(optimizer, "inner", optimizer), SAM):
            closure()
            optimizer.step(closure)
        else:
            closure()
            optimizer.step()
        if scheduler:
            scheduler.step()
    return closure().item()


def egop(optimizer=Adam, **options):
    return lambda model, data: EGOP(model, F.cross_entropy, data, optimizer, **options)


def gap(make, model, x, y, dtype=torch.float64, steps=100, weight_axis=1):
    """How far the rotated run ends from the rotation of the plain one, over the distance moved."""
    rotation = torch.linalg.qr(torch.randn(x.shape[1], x.shape[1]).double())[0]

    def turn(tensor, matrix, axis=1):
        return (tensor.movedim(axis, -1) @ matrix).movedim(-1, axis).contiguous()

    turned, start = copy.deepcopy(model), weights(model)
    first = next(turned.parameters())
    first.data = turn(first.data, rotation, weight_axis)
    for network, inputs in ((model, x), (turned, turn(x, rotation))):
        data = inputs.to(dtype), y
        train(network, make(network.to(dtype), data), data, steps)
    first.data = turn(first.data.double(), rotation.T, weight_axis)
    return float((weights(model) - weights(turned)).norm() / (weights(model) - start).norm())


@pytest.mark.parametrize(
    ("dtype", "activation", "most"),
    [
        (torch.float64, nn.ReLU, 1e-7),
        (torch.float64, nn.Tanh, 1e-7),
        (torch.float32, nn.Tanh, 1e-3),
    ],
)
def test_one_seed_gives_the_rotated_run_and_plain_adam_does_not(dtype, activation, most):
    x, y = ten_classes(64)
    assert gap(egop(lr=1e-2), mlp(64, 32, activation), x, y, dtype) < most
    plain = gap(lambda model, _: Adam(model.parameters(), 1e-2), mlp(64, 32), x, y, dtype)
    assert plain > 0.1


@pytest.mark.parametrize("options", BASES, ids=str)
@pytest.mark.parametrize("width", [2, 8])
def test_every_basis_turns_with_the_data_under_weight_decay(options, width):
    # Two neurons cannot decide a frame for the three features that are zero.
    make = egop(lr=1e-2, weight_decay=1e-2, **options)
    assert gap(make, mlp(width=width), *ten_classes(), steps=30) < 1e-7


@pytest.mark.parametrize("options", BASES[:3], ids=str)
@pytest.mark.parametrize("kind", [nn.Conv1d, nn.Conv2d, nn.ConvTranspose2d])
def test_convolutions_turn_with_their_channels(kind, options):
    x = torch.randn(60, 4, *([5] if kind is nn.Conv1d else [5, 5])).double()
    x[:, 1] = 0
    front = nn.Sequential(kind(4, 3, 3), nn.Tanh(), nn.Flatten()).double()
    model = nn.Sequential(*front, nn.Linear(front(x).shape[1], 3)).double()
    axis = 0 if kind is nn.ConvTranspose2d else 1
    y = torch.arange(60) % 3
    assert gap(egop(lr=1e-2, **options), model, x, y, steps=20, weight_axis=axis) < 1e-7


def test_wide_layers_and_shuffled_batches_turn_with_the_data():
    def make(model, data):
        loader = DataLoader(TensorDataset(*data), batch_size=32, shuffle=True)
        return EGOP(model, F.cross_entropy, loader, Adam, lr=1e-2)

    assert gap(make, mlp(150, 120), *ten_classes(150), steps=10) < 1e-7


def test_the_basis_diagonalizes_the_egop():
    # This loss has one gradient everywhere, so each side's EGOP is known.
    model, x, y = nn.Linear(5, 3, bias=False).double(), *torch.randn(2, 40, 5).double()
    optimizer = EGOP(model, lambda out, y: (out * y).sum(), (x, y[:, :3]), Adam, lr=1, eps=1e-6)
    left, _, right = torch.linalg.svd(y[:, :3].T @ x, full_matrices=False)
    before = model.weight.detach().clone()
    (model(x) * y[:, :3]).sum().backward()
    optimizer.step()
    torch.testing.assert_close(before - model.weight, left @ right, atol=1e-5, rtol=0)


@pytest.mark.parametrize("options", BASES, ids=str)
@pytest.mark.parametrize(
    "make",
    [
        lambda params: SGD(params, 0.1, momentum=0.9, weight_decay=0.01),
        lambda params: Lookahead(SGD(params, 0.1), k=2),
        lambda params: SAM(params, SGD, lr=0.1),
    ],
    ids=["SGD", "Lookahead", "SAM"],
)
def test_it_changes_nothing_for_an_invariant_optimizer(make, options):
    data, model = ten_classes(), mlp(activation=nn.Tanh)
    plain = copy.deepcopy(model)
    train(plain, make(plain.parameters()), data, 5)
    train(model, egop(make, **options)(model, data), data, 5)
    torch.testing.assert_close(weights(model), weights(plain), atol=1e-8, rtol=0)


def test_a_line_search_sees_the_models_own_weights():
    (x, y), model = ten_classes(), mlp(activation=nn.Tanh)
    plain, settings = copy.deepcopy(model), {"max_iter": 8, "line_search_fn": "strong_wolfe"}

    def search(network, optimizer):
        def closure():
            optimizer.zero_grad()
            # Small, or L-BFGS would size its first step by the 1-norm, which does not turn.
            loss = F.cross_entropy(network(x), y) / 20
            loss.backward()
            return loss

        return optimizer.step(closure), closure()

    first, last = search(model, egop(LBFGS, **settings)(model, (x, y)))
    assert first == search(plain, LBFGS(plain.parameters(), **settings))[0] > last
    torch.testing.assert_close(weights(model), weights(plain), atol=1e-7, rtol=0)


def test_a_schedule_free_optimizer_averages_in_its_coordinates():
    data, model = ten_classes(), mlp()
    plain = copy.deepcopy(model)
    optimizers = (
        ScheduleFreeSGD(plain.parameters(), 0.1),
        egop(ScheduleFreeSGD, lr=0.1)(model, data),
    )
    for network, optimizer in zip((plain, model), optimizers, strict=True):
        optimizer.train()
        train(network, optimizer, data, 5)
        optimizer.eval()
    torch.testing.assert_close(weights(model), weights(plain), atol=1e-8, rtol=0)


@pytest.mark.parametrize("basis", ["kronecker", "layer", "full"])
def test_groups_and_schedulers_act_as_written(basis):
    data, model = ten_classes(), mlp()
    plain = copy.deepcopy(model)

    def groups(network):
        first, last = network[0].parameters(), network[2].parameters()
        return [{"params": first, "weight_decay": 0.1}, {"params": last, "lr": 0.02}]

    ours = egop(SGD, params=groups(model), lr=0.1, basis=basis)(model, data)
    for network, optimizer in ((model, ours), (plain, SGD(groups(plain), lr=0.1))):
        scheduler = torch.optim.lr_scheduler.OneCycleLR(optimizer, [0.1, 0.02], total_steps=8)
        train(network, optimizer, data, 6, scheduler)
    assert isinstance(ours, torch.optim.Optimizer)
    torch.testing.assert_close(weights(model), weights(plain), atol=1e-8, rtol=0)


@pytest.mark.parametrize("options", BASES, ids=str)
@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_a_resumed_run_equals_the_uninterrupted_one(options, dtype):
    x, y = ten_classes()
    data, model, file = (x.to(dtype), y), mlp().to(dtype), io.BytesIO()
    optimizer = egop(AdamW, lr=1e-2, **options)(model, data)
    train(model, optimizer, data, 5)
    torch.save([model.state_dict(), optimizer.state_dict()], file)
    train(model, optimizer, data, 5)

    resumed = mlp().to(dtype)
    optimizer = egop(AdamW, lr=0.5, seed=1)(resumed, data)
    saved = torch.load(io.BytesIO(file.getvalue()), weights_only=True)
    resumed.load_state_dict(saved[0])
    optimizer.load_state_dict(saved[1])
    resumed, optimizer = copy.deepcopy((resumed, optimizer))
    train(resumed, optimizer, data, 5)
    assert torch.equal(weights(resumed), weights(model))


def test_a_state_of_format_1_still_resumes():
    saved = torch.load(Path(__file__).parent / "stored" / "egop-1.pt", weights_only=True)
    model = nn.Linear(4, 2).double()
    optimizer = egop(seed=5)(model, saved["data"])
    model.load_state_dict(saved["model"])
    optimizer.load_state_dict(saved["optimizer"])
    train(model, optimizer, saved["data"], 3)
    torch.testing.assert_close(weights(model), saved["three steps later"], atol=1e-10, rtol=0)


def test_a_foreign_state_is_refused():
    data, model = ten_classes(), mlp()
    optimizer = egop()(model, data)
    state = optimizer.state_dict()
    for foreign, cause in (
        (Adam(model.parameters()).state_dict(), "no EGOP basis"),
        (egop()(mlp(width=5), data).state_dict(), "another model.*0.weight"),
        (state | {"egop": {"format": 2}}, "upgrade"),
        (state | {"egop": {"format": 1}}, "damaged"),
    ):
        with pytest.raises(InputError, match=cause):
            optimizer.load_state_dict(foreign)


def test_making_it_leaves_no_trace_and_it_names_what_it_leaves():
    data = ten_classes()
    model = nn.Sequential(nn.Linear(20, 8), nn.BatchNorm1d(8), nn.Dropout(), nn.Linear(8, 10))
    model.double()[3].bias.requires_grad_(False)
    before, random_state = copy.deepcopy(model.state_dict()), torch.get_rng_state()
    with pytest.warns(UserWarning, match="to Adagrad as they are: 1.weight, 1.bias$"):
        optimizer = egop(torch.optim.Adagrad)(model, data)
    torch.testing.assert_close(model.state_dict(), before, rtol=0, atol=0)
    assert torch.equal(torch.get_rng_state(), random_state)
    assert all(parameter.grad is None for parameter in model.parameters())

    optimizer.add_param_group({"params": [nn.Parameter(torch.ones(1))]})
    assert optimizer.unrotated == ("1.weight", "1.bias", "param_groups[1]['params'][0]")
    train(model, optimizer, data, 3)
    assert not torch.equal(model[1].weight, before["1.weight"])
    assert torch.equal(model[3].bias, before["3.bias"])
    # Batch normalization cancels this bias, so its gradient is rounding.
    assert torch.equal(model[0].bias, before["0.bias"])


def test_a_step_keeps_the_gradients_and_the_storage_even_if_it_fails():
    data, model = ten_classes(), mlp()
    optimizer = egop()(model, data)
    train(model, optimizer, data, 0)
    weight = model[0].weight
    address, gradient = weight.data_ptr(), weight.grad.clone()
    optimizer.step()
    before = weights(model)
    with pytest.raises(ZeroDivisionError):
        optimizer.step(lambda: 1 / 0)
    assert torch.equal(weights(model), before)
    assert torch.equal(weight.grad, gradient)
    assert weight.data_ptr() == address


def test_a_feature_that_the_samples_lacked_is_still_learnt():
    (x, y), model = ten_classes(), mlp()
    optimizer, before = egop(lr=1e-2)(model, (x, y)), model[0].weight.detach().clone()
    train(model, optimizer, (x, y), 5)
    assert (model[0].weight - before)[:, 0].abs().max() < 1e-12
    x[:, 0] = y / 10
    train(model, optimizer, (x, y), 5)
    assert (model[0].weight - before)[:, 0].abs().max() > 1e-2


def test_it_works_on_the_parameters_device_and_not_the_default_one():
    data, model = ten_classes(), mlp()
    with torch.device("meta"):
        assert train(model, egop(SGD, lr=0.5)(model, data), data, 100) < 1.5


def test_it_follows_a_model_that_changes_its_type():
    (x, y), model = ten_classes(), mlp()
    optimizer = egop(lr=1e-2)(model, (x, y))
    assert train(model.float(), optimizer, (x.float(), y), 100) < 1.5


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_it_warns_where_the_promise_is_void(dtype):
    x = torch.linalg.qr(torch.randn(4, 4, dtype=dtype))[0]
    with pytest.warns(UserWarning, match="repeated eigenvalues"):
        EGOP(nn.Linear(4, 4, dtype=dtype), lambda out, y: (out * y).sum(), (x, x), Adam)
    x, y = ten_classes()
    with pytest.warns(UserWarning, match="4 rows for the 20 inputs"):
        egop()(mlp().to(dtype), (x[:4].to(dtype), y[:4]))
    late = nn.Sequential(nn.PReLU(), mlp()).to(dtype)
    with pytest.warns(UserWarning, match="called on the data itself"):
        egop(params=late[1].parameters())(late, (x.to(dtype), y))
    with pytest.warns(UserWarning, match="eps = 30 dwarfs"):
        egop(eps=30)(mlp().to(dtype), (x.to(dtype), y))


def test_a_huge_basis_is_refused_but_its_low_rank_form_runs():
    data, model = ten_classes(784, 1000), mlp(784, 256)
    for basis in ("layer", "full"):
        with pytest.raises(InputError, match=r"203,530 parameters.*limit is 4 GiB.*rank"):
            egop(basis=basis)(model, data)
    with warnings.catch_warnings(action="error"):
        optimizer = egop(basis="full", rank=2)(model, data)
    assert train(model, optimizer, data, 5) < 2.2


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"basis": "block"}, "kronecker, layer, full"),
        ({"rank": 0}, "rank must be"),
        ({"samples": 2.5}, "samples must be"),
        ({"seed": -1}, "seed must be"),
        ({"rate": 1}, "Adam refuses.*rate"),
        ({"lr": -1}, "Adam refuses.*learning rate"),
        ({"optimizer": "adam"}, "must be a class"),
        ({"optimizer": Adam([torch.ones(1)])}, "must be a class"),
        ({"optimizer": list}, "not an optimizer"),
        ({"params": [torch.ones(1, requires_grad=True)]}, "nothing to reparameterize"),
    ],
)
def test_bad_input_names_its_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        egop(**options)(mlp(), ten_classes())


def test_half_precision_is_refused():
    x, y = ten_classes()
    with pytest.raises(InputError, match=r"0\.weight is torch\.bfloat16"):
        egop()(mlp().bfloat16(), (x.bfloat16(), y))


@pytest.mark.filterwarnings("default")
@pytest.mark.parametrize("dtype", [torch.float64, torch.float32])
def test_the_symmetry_check_agrees(dtype):
    x, y = ten_classes()
    task = {"network": mlp().to(dtype), "data": (x.to(dtype), y), "loss": F.cross_entropy}
    found = assert_equivariant(
        lambda model, loss, data: EGOP(model, loss, data, Adam, lr=1e-2), "input-rotation", **task
    )
    assert found.verdict == "holds"
    with pytest.raises(AssertionError):
        assert_equivariant(Adam, "input-rotation", **task)
