"""Eq. 1 as a case of Definition 2, and small exact problems for it, for counterexamples."""

from collections.abc import Sequence
from typing import Any

import sympy
from sympy import Rational

from proofs.rotations import setting
from verify.claims import Matrix, matrices

COS, SIN = Rational(3, 5), Rational(4, 5)
TURN = matrices.explicit([[COS, -SIN], [SIN, COS]])
SECTION6 = {
    "eta": Rational(1, 100),
    "epsilon": Rational(1, 10**8),
    "beta1": Rational(9999, 10000),
    "beta2": Rational(9999, 10000),
}
UNUSED_ENTRY = "Eq. 1 trains only its first layer, so it ignores the last entry of θ."


def column(*entries: Any) -> Matrix:
    return matrices.explicit([[entry] for entry in entries])


def eq1(outer_weights: Matrix) -> dict[Any, Any]:
    """The values that make Definition 2's network that of Eq. 1, with this row of outer weights."""
    return {
        setting.depth: 0,
        setting.width: lambda _: 1,
        setting.first_bias: lambda _: matrices.zeros(outer_weights.shape[1]),
        setting.first_activation: lambda z: matrices.entrywise(lambda v: sympy.Max(v, 0), z),
        setting.second_weights: lambda _: outer_weights,
        setting.bias: lambda *_: matrices.zeros(1),
        setting.weights: lambda *_: matrices.eye(1),
        setting.activation: lambda _, z: z,
    }


# Eq. 1 with one neuron and a = 1. The number of inputs follows from U.
NEURON = {setting.m: 1, setting.r: 1, **eq1(matrices.eye(1))}


def correlation_on(*samples: Sequence[Any]) -> dict[Any, Any]:
    """The loss of Eq. 8, on equally likely samples that have the label +1."""
    points = matrices.explicit([*zip(*samples, strict=True), [1] * len(samples)])
    return {setting.D: matrices.empirical(points), setting.sample_loss: lambda y, f: -y @ f}
