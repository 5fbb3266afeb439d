"""The built-in optimizers by name. Each is a frozen dataclass whose fields are its settings."""

import dataclasses
from collections.abc import Callable
from functools import partial
from typing import Any

from verify.engine import checks
from verify.engine.optimizers.base import JointOptimizer, Optimizer, Task
from verify.engine.optimizers.elementwise import Adagrad, Adam, GradientDescent, Momentum, SignGD
from verify.engine.optimizers.joint import jointly
from verify.engine.optimizers.muon import Muon
from verify.engine.optimizers.newton import Newton
from verify.engine.optimizers.shampoo import SIDES, Shampoo
from verify.engine.optimizers.soap import Soap

__all__ = [
    "OPTIMIZERS",
    "JointOptimizer",
    "Newton",
    "Optimizer",
    "Task",
    "jointly",
    "make_optimizer",
    "settings_of",
]

OPTIMIZERS: dict[str, type[Optimizer]] = {
    "gd": GradientDescent,
    "momentum": Momentum,
    "signgd": SignGD,
    "adam": Adam,
    "adagrad": Adagrad,
    "shampoo": Shampoo,
    "soap": Soap,
    "muon": Muon,
    "newton": Newton,
}

_CHECKS: dict[str, Callable[[Any, str], Any]] = {
    "lr": checks.not_negative,
    "beta1": checks.decay,
    "beta2": checks.decay,
    "eps": checks.not_negative,
    "eps_outside": checks.not_negative,
    "nesterov": checks.switch,
    "sides": partial(checks.choice, valid=SIDES),
    "layers": partial(checks.choice, valid=("all", "first")),
    "period": checks.count,
    "first_root": checks.switch,
    "train_biases": checks.switch,
    "iterations": partial(checks.count, most=100),
    "damping": checks.not_negative,
}


def make_optimizer(name: str, /, **settings: Any) -> Optimizer:
    kind = OPTIMIZERS[checks.choice(name, "optimizer", OPTIMIZERS)]
    valid = settings_of(kind())
    for key in settings:
        checks.choice(key, f"{name} setting", valid)
    return kind(**{key: _CHECKS[key](value, key) for key, value in settings.items()})


def settings_of(optimizer: Optimizer) -> dict[str, Any]:
    names = (field.name for field in dataclasses.fields(optimizer))
    return {name: getattr(optimizer, name) for name in names if name in _CHECKS}
