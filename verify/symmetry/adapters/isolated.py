"""A user's optimizer in someone else's loop, where it must leave no trace between its steps."""

import threading
from dataclasses import dataclass
from typing import Any

import numpy as np

from verify.engine.arrays import Array, Params, flatten, unflatten
from verify.engine.objectives import Objective
from verify.engine.optimizers import JointOptimizer, Task
from verify.errors import InputError
from verify.symmetry.problems import Loss, Problem
from verify.symmetry.runs import Subject, blamed_on, seeded

# Generators and PyTorch's settings belong to the whole process.
_LOCK = threading.RLock()


@dataclass(frozen=True)
class Isolated(JointOptimizer):
    subject: Subject

    def init(self, params: Params, task: Task) -> Any:
        start = flatten(params)
        problem = Problem(
            tuple(array.shape for array in params),
            start,
            lambda step: _flat_loss(task.objective, params),
            lambda count: np.random.default_rng(task.seed).standard_normal((count, start.size)),
        )
        with _LOCK, blamed_on(self.subject.name), seeded(task.seed % 2**32), self.subject.scope():
            return self.subject.begin(problem, task.seed), np.random.default_rng(task.seed)

    def update(
        self, grads: Params, state: Any, params: Params, objective: Objective
    ) -> tuple[Params, Any]:
        (advance, seeds), theta = state, flatten(params)
        with (
            _LOCK,
            blamed_on(self.subject.name),
            seeded(int(seeds.integers(2**32))),
            np.errstate(all="ignore"),
            self.subject.scope(),
        ):
            return unflatten(advance(theta, _flat_loss(objective, params)) - theta, params), state


def _flat_loss(objective: Objective, like: Params) -> Loss:
    def evaluate(theta: Array) -> tuple[float, Array]:
        params = unflatten(theta, like)
        value = objective.value(params) if objective.value else np.nan
        return value, flatten(objective.gradient(params))

    def hessian(theta: Array) -> Array:
        if objective.hessian is None:
            raise InputError("this optimizer needs a Hessian, and the objective has none")
        return objective.hessian(unflatten(theta, like))

    return Loss(evaluate, hessian)
