"""Small PyTorch models, with data, whose symmetries are known by construction."""

import torch
from torch import nn
from torch.nn import functional as F

from verify.testing import Symmetry


def seeded(make, *inputs, classes=3, tokens=None):
    """The keywords of `assert_equivariant` for a model, on random inputs of this shape."""
    with torch.random.fork_rng():
        torch.manual_seed(0)
        network = make()
        x = torch.randn(inputs) if tokens is None else torch.randint(tokens, inputs)
        y = torch.randint(classes, inputs[:1])
    return {"network": network, "data": (x, y), "loss": F.cross_entropy}


class Mlp(nn.Module):
    def __init__(self, *middle):
        super().__init__()
        self.fc1, self.fc2 = nn.Linear(5, 8), nn.Linear(8, 3)
        self.middle = nn.Sequential(*(middle or [nn.ReLU()]))

    def forward(self, x):
        return self.fc2(self.middle(self.fc1(x)))


def mlp(*middle):
    return seeded(lambda: Mlp(*middle), 16, 5)


class ConvNet(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv1, self.conv2 = nn.Conv2d(3, 4, 3), nn.Conv2d(4, 6, 3)
        self.drop, self.head = nn.Dropout(0.2), nn.Linear(6 * 2 * 2, 3)

    def forward(self, x):
        hidden = F.dropout2d(self.conv1(x).relu(), 0.2, self.training)
        return self.head(self.drop(self.conv2(hidden).relu().flatten(1)))


def convnet():
    return seeded(ConvNet, 8, 3, 6, 6)


class Lora(nn.Module):
    def __init__(self):
        super().__init__()
        self.base = nn.Linear(10, 6).requires_grad_(False)
        self.a, self.b = nn.Linear(10, 4, bias=False), nn.Linear(4, 6, bias=False)

    def forward(self, x):
        return self.base(x) + self.b(self.a(x))


def lora():
    return seeded(Lora, 32, 10, classes=6)


def gauge(kind):
    actions = {"a.weight": lambda A, R: R @ A, "b.weight": lambda B, R: B @ R.inverse()}
    return Symmetry(kind, 4, actions)


class ScaledGD(torch.optim.Optimizer):
    def __init__(self, params, lr=0.01, damping=0.0):
        super().__init__(params, {"lr": lr, "damping": damping})

    @torch.no_grad()
    def step(self):
        (group,) = self.param_groups
        a, b = group["params"]
        damping = group["damping"] * torch.eye(len(a))
        step_a = torch.linalg.solve(b.T @ b + damping, a.grad)
        step_b = torch.linalg.solve(a @ a.T + damping, b.grad.T).T
        a -= group["lr"] * step_a
        b -= group["lr"] * step_b


class RmsNorm(nn.Module):
    """In float32 whatever it is given, as language models write it."""

    def forward(self, x):
        wide = x.to(torch.float32)
        return (wide * wide.float().pow(2).mean(-1, keepdim=True).add(1e-6).rsqrt()).type_as(x)


class Attention(nn.Module):
    """Its output layer is tied to its embedding."""

    def __init__(self):
        super().__init__()
        self.embed, self.norm, self.rms = nn.Embedding(11, 6), nn.LayerNorm(6), RmsNorm()
        self.q, self.k, self.v = (nn.Linear(6, 6) for _ in range(3))
        self.head = nn.Linear(6, 11, bias=False)
        self.head.weight = self.embed.weight

    def forward(self, tokens):
        x = self.norm(self.embed(tokens))
        mixed = F.scaled_dot_product_attention(self.q(x), self.k(x), self.v(x), dropout_p=0.1)
        return self.head(self.rms(x + mixed).mean(1))


def attention():
    return seeded(Attention, 8, 5, classes=11, tokens=11)


def queries_and_keys(kind="orthogonal"):
    names = ("q.weight", "q.bias", "k.weight", "k.bias")
    return Symmetry(kind, 6, dict.fromkeys(names, lambda value, R: R @ value))
