"""Objects with NumPy functions `init(params)` and `update(grad, state, params)`."""

from copy import deepcopy
from typing import Any

import numpy as np

from verify.engine.arrays import Params
from verify.engine.objectives import Objective
from verify.engine.optimizers import JointOptimizer, Task
from verify.errors import InputError
from verify.symmetry.groups import Array, Shape
from verify.symmetry.runs import seeded


class NumpyOptimizer(JointOptimizer):
    """Each array has a rule and a state of its own. Rules get copies, which they may overwrite."""

    def __init__(self, name: str, pair: Any) -> None:
        self.name, self.pair = name, pair
        # Whether what `update` does to `params` in place counts, as in `params + step`.
        self.keeps_edits: bool | None = None
        self.unused = _separate(pair)

    def init(self, params: Params, task: Task) -> Any:
        if self.keeps_edits is None:
            self.keeps_edits = not _uses_params_as_scratch(self.pair, params[0].shape)
        rules = [self.pair, *(_separate(self.unused) for _ in params[1:])]
        return rules, [rule.init(array.copy()) for rule, array in zip(rules, params, strict=True)]

    def update(
        self, grads: Params, state: Any, params: Params, objective: Objective
    ) -> tuple[Params, Any]:
        (rules, states), steps = state, []
        for index, (grad, array) in enumerate(zip(grads, params, strict=True)):
            given = array.copy()
            answer = rules[index].update(grad.copy(), states[index], given)
            step = _step_in(answer, array.shape, self.name)
            is_edited = self.keeps_edits and not np.may_share_memory(answer[0], given)
            steps.append(step + (given - array) if is_edited else step)
            states[index] = answer[1]
        return steps, state


def _separate(pair: Any) -> Any:
    """An object that keeps its state on itself can serve only one array. A module has no copy."""
    try:
        return deepcopy(pair)
    except TypeError:
        return pair


def _uses_params_as_scratch(pair: Any, shape: Shape) -> bool:
    """Whether `update` wipes `params` out, and does not just edit them as a projection does."""
    start, gradient = np.random.default_rng(0).standard_normal((2, *shape))
    left = [start, -start]
    for params in left:
        with seeded(0), np.errstate(all="ignore"):
            pair.update(gradient.copy(), pair.init(params.copy()), params)
    return np.array_equal(left[0], left[1], equal_nan=True)


def _step_in(answer: object, shape: Shape, name: str) -> Array:
    if not isinstance(answer, tuple | list) or len(answer) != 2:
        raise InputError(f"the update of {name} must return a pair (step, state)")
    step = np.asarray(answer[0])
    if step.dtype.kind in "cOUS":
        raise InputError(f"the step of {name} must be real numbers, not {step.dtype}")
    if step.ndim == 0:
        step = np.full(shape, step)
    if step.shape != shape:
        raise InputError(f"the step of {name} has shape {step.shape}, and the parameters {shape}")
    return step.astype(float)
