"""Objects with NumPy functions `init(params)` and `update(grad, state, params)`."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from typing import Any

import numpy as np

from verify.errors import InputError
from verify.symmetry.groups import Array, Shape
from verify.symmetry.problems import Loss, Problem
from verify.symmetry.runs import Stepper, Subject, seeded


def numpy_subject(name: str, pair: Any, shape: Shape | None) -> Subject:
    keep_edits = not _uses_params_as_scratch(pair, shape or (4, 4))

    def begin(problem: Problem, seed: int) -> Stepper:
        # They get copies, so they may overwrite what they are given.
        rules = [pair, *(_separate(pair) for _ in problem.shapes[1:])]
        return array_by_array(name, rules, problem.start, problem.matrices, keep_edits)

    return Subject(name, begin)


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


def array_by_array(
    name: str,
    rules: Sequence[Any],
    start: Array,
    split: Callable[[Array], list[Array]],
    keep_edits: bool = False,
) -> Stepper:
    """Each array has a rule and a state of its own.

    With `keep_edits`, what `update` does to `params` in place counts, as in `params + step`.
    """
    states = [rule.init(array) for rule, array in zip(rules, split(start), strict=True)]

    def advance(theta: Array, loss: Loss) -> Array:
        moved = []
        arrays = zip(split(loss.gradient(theta)), split(theta), strict=True)
        for index, (gradient, params) in enumerate(arrays):
            before = params.flatten()
            answer = rules[index].update(gradient, states[index], params)
            step = _step_in(answer, params.shape, name)
            is_edited = keep_edits and not np.may_share_memory(answer[0], params)
            moved.append((params.ravel() if is_edited else before) + step)
            states[index] = answer[1]
        return np.concatenate(moved, dtype=float)

    return advance


def _step_in(answer: object, shape: tuple[int, ...], name: str) -> Array:
    if not isinstance(answer, tuple | list) or len(answer) != 2:
        raise InputError(f"the update of {name} must return a pair (step, state)")
    step = np.asarray(answer[0])
    if step.dtype.kind in "cOUS":
        raise InputError(f"the step of {name} must be real numbers, not {step.dtype}")
    if step.ndim == 0:
        step = np.full(shape, step)
    if step.shape != shape:
        raise InputError(f"the step of {name} has shape {step.shape}, and the parameters {shape}")
    return step.astype(float).ravel()
