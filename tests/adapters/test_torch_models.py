import itertools
import random

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

from verify import InputError
from verify.engine import torch_models
from verify.engine.torch_models import batch_loss, preserved, read_batches, read_task

X = torch.linspace(-1, 1, 48).reshape(12, 4)
Y = torch.arange(12) % 3


def network():
    return nn.Sequential(nn.ReLU(inplace=True), nn.Linear(4, 3), nn.BatchNorm1d(3), nn.Dropout())


def test_every_form_of_data_gives_the_same_batches():
    pairs = [(X[:6], Y[:6]), (X[6:], Y[6:])]
    for data in (pairs, tuple(pairs), iter(pairs), DataLoader(TensorDataset(X, Y), batch_size=6)):
        torch.testing.assert_close(read_batches(data), pairs)
    torch.testing.assert_close(read_batches([X, Y]), [(X, Y)])


def test_endless_data_is_read_up_to_the_limits(monkeypatch):
    assert len(read_batches(itertools.repeat((X, Y)))) == torch_models.MOST_BATCHES
    monkeypatch.setattr(torch_models, "MOST_BYTES", 3 * (48 * 4 + 12 * 8))
    assert len(read_batches(itertools.repeat((X, Y)))) == 3


@pytest.mark.parametrize("generator", [None, torch.Generator()])
def test_a_shuffling_loader_is_read_alike_each_time(generator):
    loader = DataLoader(TensorDataset(X, Y), batch_size=4, shuffle=True, generator=generator)
    first = read_batches(loader)
    torch.rand(1)
    torch.testing.assert_close(read_batches(loader), first)


def test_nothing_is_left_changed():
    model, inputs = network(), X.clone()
    model[3].eval()
    model[1].bias.grad = gradient = torch.ones(3)
    before = {name: value.clone() for name, value in model.state_dict().items()}
    states = torch.get_rng_state(), np.random.get_state()[2], random.getstate()
    task = read_task(model, F.cross_entropy, (inputs, Y))
    with preserved(model):
        model.train()
        batch_loss(model, task.loss, task.batches[0]).backward()
        torch.optim.SGD(model.parameters(), lr=1).step()
        np.random.rand(), random.random()
        model.double()
    torch.testing.assert_close(dict(model.state_dict()), before, rtol=0, atol=0)
    assert model[1].bias.grad is gradient
    assert model[1].weight.grad is None
    assert [model[2].training, model[3].training] == [True, False]
    assert torch.equal(inputs, X)
    assert torch.equal(torch.get_rng_state(), states[0])
    assert (np.random.get_state()[2], random.getstate()) == states[1:]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"model": nn.Linear(4, 3).parameters()}, "must be a torch.nn.Module"),
        ({"model": nn.Linear(4, 3).requires_grad_(False)}, "no trainable"),
        ({"model": nn.LazyLinear(3)}, "lazy"),
        ({"model": nn.Linear(5, 3)}, r"fails on inputs of shape \(12, 4\)"),
        ({"loss": nn.CrossEntropyLoss}, r"pass CrossEntropyLoss\(\)"),
        ({"loss": "mse"}, "must be a function"),
        ({"loss": nn.CrossEntropyLoss(reduction="none")}, r"one real number.*\(12,\)"),
        ({"loss": lambda out, y: 1.0}, "of type float"),
        ({"loss": lambda out, y: out.sum() * torch.nan}, "is nan"),
        ({"loss": lambda out, y: out.detach().sum()}, "no gradient"),
        ({"data": (X, Y + 7)}, "fails on an output"),
        ({"data": X}, "pair of tensors"),
        ({"data": (X, Y, Y)}, "length 3"),
        ({"data": (X.numpy(), Y)}, "not an object of type ndarray"),
        ({"data": (X / 0, Y)}, "NaN or an infinity"),
        ({"data": (X[:0], Y[:0])}, "empty"),
        ({"data": iter([])}, "used up"),
        ({"data": [{"x": X}]}, "batch 1 .* dict"),
        ({"data": TensorDataset(X, Y)}, "DataLoader"),
    ],
)
def test_bad_input_names_its_cause(change, cause):
    with pytest.raises(InputError, match=cause):
        read_task(**{"model": network(), "loss": F.cross_entropy, "data": (X, Y)} | change)
