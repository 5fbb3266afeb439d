"""Objects with NumPy functions `init(params)` and `update(grad, state, params)`."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from verify.errors import InputError
from verify.symmetry.groups import Array
from verify.symmetry.problems import Loss, Problem
from verify.symmetry.runs import Stepper, Subject


def numpy_subject(name: str, pair: Any) -> Subject:
    def begin(problem: Problem, seed: int) -> Stepper:
        # They get copies, so they may overwrite what they are given.
        return array_by_array(name, [pair] * len(problem.shapes), problem.start, problem.matrices)

    return Subject(name, begin)


def array_by_array(
    name: str, rules: Sequence[Any], start: Array, split: Callable[[Array], list[Array]]
) -> Stepper:
    """Each array has a rule and a state of its own."""
    states = [rule.init(array) for rule, array in zip(rules, split(start), strict=True)]

    def advance(theta: Array, loss: Loss) -> Array:
        steps = []
        arrays = zip(split(loss.gradient(theta)), split(theta), strict=True)
        for index, (gradient, params) in enumerate(arrays):
            answer = rules[index].update(gradient, states[index], params)
            steps.append(_step_in(answer, params.shape, name))
            states[index] = answer[1]
        return np.asarray(theta + np.concatenate(steps), dtype=float)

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
