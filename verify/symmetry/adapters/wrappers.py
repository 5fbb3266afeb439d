"""Optimizers around any other: EGOP, other shapes for its arrays, and isolation."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from verify.engine.arrays import Array, Params
from verify.engine.egop import Egop, find_basis, reparameterized
from verify.engine.objectives import Objective
from verify.engine.optimizers import JointOptimizer, Task
from verify.symmetry.problems import check_dense
from verify.symmetry.runs import OptimizerUnderTest, blamed_on, seeded

SAMPLES_PER_PARAMETER = 2

# Generators and PyTorch's settings belong to the whole process.
_PROCESS = threading.RLock()


@dataclass(frozen=True)
class InEigenbasis(JointOptimizer):
    """The inner optimizer runs on θ̃ = Vᵀθ, with V found at the task's own sample points."""

    inner: JointOptimizer

    def init(self, params: Params, task: Task) -> Any:
        points = None
        if task.samples is not None:
            size = sum(array.size for array in params)
            check_dense(size, "EGOP")
            points = task.samples(SAMPLES_PER_PARAMETER * size)
        basis = find_basis(task.objective, params, Egop(), task.seed, points=points)
        inner_task = Task(_in_basis(task.objective, basis), task.seed)
        return basis, self.inner.init(basis.to_coordinates(params), inner_task)

    def update(
        self, grads: Params, state: Any, params: Params, objective: Objective
    ) -> tuple[Params, Any]:
        basis, inner = state
        grads, params = basis.to_coordinates(grads), basis.to_coordinates(params)
        steps, inner = self.inner.update(grads, inner, params, _in_basis(objective, basis))
        return basis.to_params(steps), (basis, inner)


def _in_basis(objective: Objective, basis: Any) -> Objective:
    value = _after(objective.value, basis.to_params)
    return replace(reparameterized(objective, basis), value=value)


def vectors_as_columns(inner: JointOptimizer) -> JointOptimizer:
    return _Reshaped(inner, lambda array: array.reshape(-1, 1) if array.ndim < 2 else array)


def kernels_as_matrices(inner: JointOptimizer) -> JointOptimizer:
    """The built-in rules know vectors and matrices. A kernel gets a row for each output."""

    def reshape(array: Array) -> Array:
        return array.reshape(len(array), -1) if array.ndim > 2 else np.atleast_1d(array)

    return _Reshaped(inner, reshape)


@dataclass(frozen=True)
class _Reshaped(JointOptimizer):
    inner: JointOptimizer
    # It returns the array itself where there is nothing to do.
    reshape: Callable[[Array], Array]

    def init(self, params: Params, task: Task) -> Any:
        inner_task = Task(self._on_reshaped(task.objective, params), task.seed, model=task.model)
        return self.inner.init(self._all(params), inner_task)

    def update(
        self, grads: Params, state: Any, params: Params, objective: Objective
    ) -> tuple[Params, Any]:
        if all(self.reshape(array) is array for array in params):
            return self.inner.update(grads, state, params, objective)
        objective = self._on_reshaped(objective, params)
        steps, state = self.inner.update(self._all(grads), state, self._all(params), objective)
        return _shaped_like(steps, params), state

    def _all(self, arrays: Params) -> Params:
        return [self.reshape(array) for array in arrays]

    def _on_reshaped(self, objective: Objective, like: Params) -> Objective:
        back = partial(_shaped_like, like=like)
        return Objective(
            lambda arrays: self._all(objective.gradient(back(arrays))),
            _after(objective.hessian, back),
            value=_after(objective.value, back),
        )


def _shaped_like(arrays: Params, like: Params) -> Params:
    return [array.reshape(other.shape) for array, other in zip(arrays, like, strict=True)]


def _after(function: Callable[[Params], Any] | None, first: Callable[[Params], Params]) -> Any:
    return None if function is None else lambda params: function(first(params))


@dataclass(frozen=True)
class Isolated(JointOptimizer):
    """A user's optimizer in someone else's loop, where it must leave no trace between steps."""

    tested: OptimizerUnderTest

    def init(self, params: Params, task: Task) -> Any:
        seeds = np.random.default_rng(task.seed)
        with self._alone(seeds):
            return seeds, self.tested.optimizer.init(params, task)

    def update(
        self, grads: Params, state: Any, params: Params, objective: Objective
    ) -> tuple[Params, Any]:
        seeds, inner = state
        with self._alone(seeds):
            steps, inner = self.tested.optimizer.update(grads, inner, params, objective)
        return steps, (seeds, inner)

    @contextmanager
    def _alone(self, seeds: np.random.Generator) -> Iterator[None]:
        tested, seed = self.tested, int(seeds.integers(2**32))
        with (
            _PROCESS,
            blamed_on(tested.name),
            seeded(seed),
            np.errstate(all="ignore"),
            tested.scope(seed),
        ):
            yield
