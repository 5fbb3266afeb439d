"""The training loop: any optimizer on any objective."""

import math
from collections.abc import Iterator
from contextvars import copy_context
from itertools import islice
from typing import Any

import numpy as np

from verify.engine.arrays import Params, squared_norm
from verify.engine.objectives import Objective
from verify.engine.optimizers import JointOptimizer, Optimizer, Task, jointly
from verify.errors import InputError


class DivergenceError(InputError):
    def __init__(self, step: int, cause: str = "its numbers overflowed") -> None:
        super().__init__(step, cause)
        self.step, self.cause = step, cause

    def __str__(self) -> str:
        return (
            f"the run diverged at step {self.step}: {self.cause}. "
            "Try a smaller lr, or scale the data down"
        )


def iterates(
    optimizer: Optimizer | JointOptimizer,
    objective: Objective,
    start: Params,
    steps: int,
    seed: int = 0,
) -> Iterator[Params]:
    """θ₀, θ₁, …, θ_steps. No array is changed after it is yielded."""
    joint = jointly(optimizer) if isinstance(optimizer, Optimizer) else optimizer
    state = joint.init(start, Task(objective, seed))
    # An overflow inside an optimizer could otherwise pass as a step of zero.
    strict = copy_context()
    strict.run(np.seterr, over="raise", invalid="raise", divide="raise", under="ignore")
    params = start
    yield params
    for step, current in enumerate(islice(objective.each_step(), steps), start=1):
        try:
            params, state = strict.run(_finite_step, joint, current, params, state)
        except (FloatingPointError, np.linalg.LinAlgError):
            raise DivergenceError(step) from None
        yield params


def _finite_step(
    optimizer: JointOptimizer, objective: Objective, params: Params, state: Any
) -> tuple[Params, Any]:
    steps, state = optimizer.update(objective.gradient(params), state, params, objective)
    moved = []
    for index, array in enumerate(params):
        moved.append(array + steps[index])
        if not math.isfinite(squared_norm(moved[index])):
            raise FloatingPointError
    return moved, state
