"""Optimizers around any other: EGOP, columns in place of vectors, and isolation."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from verify.engine.arrays import Params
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


@dataclass(frozen=True)
class VectorsAsColumns(JointOptimizer):
    """For an optimizer that takes only matrices."""

    inner: JointOptimizer

    def init(self, params: Params, task: Task) -> Any:
        inner_task = Task(_on_columns(task.objective, params), task.seed, model=task.model)
        return self.inner.init(_columns(params), inner_task)

    def update(
        self, grads: Params, state: Any, params: Params, objective: Objective
    ) -> tuple[Params, Any]:
        if all(array.ndim > 1 for array in params):
            return self.inner.update(grads, state, params, objective)
        objective = _on_columns(objective, params)
        steps, state = self.inner.update(_columns(grads), state, _columns(params), objective)
        return _shaped_like(steps, params), state


def _columns(arrays: Params) -> Params:
    return [array.reshape(-1, 1) if array.ndim < 2 else array for array in arrays]


def _shaped_like(arrays: Params, like: Params) -> Params:
    return [array.reshape(other.shape) for array, other in zip(arrays, like, strict=True)]


def _on_columns(objective: Objective, like: Params) -> Objective:
    def back(columns: Params) -> Params:
        return _shaped_like(columns, like)

    return Objective(
        lambda columns: _columns(objective.gradient(back(columns))),
        _after(objective.hessian, back),
        value=_after(objective.value, back),
    )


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
