"""The training loop: any optimizer on any objective."""

import math
from collections.abc import Callable, Iterator
from contextvars import copy_context
from itertools import islice

import numpy as np

from verify.engine import checks
from verify.engine.arrays import Params, flatten, squared_norm, unflatten
from verify.engine.objectives import Objective
from verify.engine.optimizers import Newton, Optimizer
from verify.errors import InputError

_Advance = Callable[[Objective, Params], Params]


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
    optimizer: Optimizer, objective: Objective, start: Params, steps: int
) -> Iterator[Params]:
    """θ₀, θ₁, …, θ_steps. No array is changed after it is yielded."""
    if isinstance(optimizer, Newton):
        advance = _all_at_once(optimizer, start)
    else:
        advance = _array_by_array(optimizer, start)
    # An overflow inside an optimizer could otherwise pass as a step of zero.
    strict = copy_context()
    strict.run(np.seterr, over="raise", invalid="raise", divide="raise", under="ignore")
    params = start
    yield params
    for step, current in enumerate(islice(objective.each_step(), steps), start=1):
        try:
            params = strict.run(_finite_step, advance, current, params)
        except (FloatingPointError, np.linalg.LinAlgError):
            raise DivergenceError(step) from None
        yield params


def _finite_step(advance: _Advance, objective: Objective, params: Params) -> Params:
    params = advance(objective, params)
    for array in params:
        if not math.isfinite(squared_norm(array)):
            raise FloatingPointError
    return params


def _array_by_array(optimizer: Optimizer, start: Params) -> _Advance:
    rules = [optimizer.for_array(position, array) for position, array in enumerate(start)]
    states = [rule.init(array) for rule, array in zip(rules, start, strict=True)]

    def advance(objective: Objective, params: Params) -> Params:
        moved = []
        for index, grad in enumerate(objective.gradient(params)):
            step, states[index] = rules[index].update(grad, states[index], params[index])
            moved.append(params[index] + step)
        return moved

    return advance


def _all_at_once(newton: Newton, start: Params) -> _Advance:
    size = sum(array.size for array in start)
    checks.fits_in_memory(5 * size**2, f"newton on {size:,} parameters", "use a smaller network")

    def advance(objective: Objective, params: Params) -> Params:
        hessian, point = objective.hessian, flatten(params)
        rule = newton if hessian is None else newton.with_hessian(lambda _: hessian(params))
        step, _ = rule.update(flatten(objective.gradient(params)), None, point)
        return unflatten(point + step, params)

    return advance
