"""PyTorch optimizers, called in whichever way their authors intended."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import torch

from verify.engine.arrays import Array, Params
from verify.engine.objectives import Objective
from verify.engine.optimizers import JointOptimizer, Task
from verify.errors import InputError
from verify.symmetry.adapters.factories import (
    arguments_of,
    complete_settings,
    default_settings,
    hessian_of,
    value_of,
)
from verify.symmetry.adapters.promotion import PROMOTIONS, CallPromotion, torch_scope
from verify.symmetry.calibration import with_precision
from verify.symmetry.models.pytorch import ModuleCopy
from verify.symmetry.runs import OptimizerUnderTest, Probe, run

PRECISION_STEPS = 30


def torch_conventions(
    name: str, factory: Callable[..., Any], settings: Mapping[str, Any]
) -> dict[str, OptimizerUnderTest]:
    """The ways in which it may want to be called, the usual one first."""
    plain = _TorchOptimizer(name, factory, complete_settings(factory, settings))
    ways = {
        "": plain,
        "in a use_muon group": replace(plain, flagged_group=True),
        "with differentiable gradients": replace(plain, differentiable=True),
    }
    unpromoted = partial(torch_scope, ())
    # Its narrow state may not mix with float64 parameters.
    shipped = unpromoted, partial(unpromoted, dtype=torch.float32)
    return {
        way: OptimizerUnderTest(name, optimizer, unpromoted, promote=_promote, as_shipped=shipped)
        for way, optimizer in ways.items()
    }


def _promote(tested: OptimizerUnderTest, probe: Probe) -> OptimizerUnderTest:
    watchers = [kind() for kind in PROMOTIONS]
    run(replace(tested, scope=partial(torch_scope, watchers)), *probe)
    needed = tested.promotions | {type(watcher) for watcher in watchers if watcher.was_needed}
    if needed == tested.promotions:
        return tested
    promotions = [watcher for watcher in watchers if type(watcher) in needed]
    tested = replace(tested, scope=partial(torch_scope, promotions), promotions=needed)
    # What was rounded outside PyTorch cannot be promoted, but it can be measured.
    if any(isinstance(watcher, CallPromotion) and watcher.met_rounded for watcher in watchers):
        return with_precision(tested, PRECISION_STEPS, None)
    return tested


@dataclass(frozen=True)
class _State:
    optimizers: list[Any]
    schedulers: list[Any]
    parameters: list[Any]
    takes_closure: bool
    model: ModuleCopy | None


@dataclass(frozen=True)
class _TorchOptimizer(JointOptimizer):
    name: str
    factory: Callable[..., Any]
    settings: Mapping[str, Any]
    # Muon and its kin want each parameter group to say whether the method applies to it.
    flagged_group: bool = False
    # Estimates of the Hessian differentiate the gradient.
    differentiable: bool = False

    def init(self, params: Params, task: Task) -> _State:
        dtype = torch.get_default_dtype()
        copy = task.model if isinstance(task.model, ModuleCopy) else None
        shapes = tuple(array.shape for array in params)
        # Columns and float32 need parameters that are not the model's.
        if copy is not None and dtype == torch.float64 and shapes == copy.model.shapes:
            tensors = copy.parameters
            built = self._build(tensors, copy)
        else:
            tensors = [torch.nn.Parameter(torch.tensor(array, dtype=dtype)) for array in params]
            built = self._build(tensors, None)
        parts = list(built) if isinstance(built, tuple | list) else [built]
        parts = [part for part in parts if part is not None]
        if not parts or not all(callable(getattr(part, "step", None)) for part in parts):
            first = next(iter(arguments_of(self.factory)), "its argument")
            raise InputError(
                f"{self.name} is not an optimizer: given the parameters as {first}, it returns "
                "something without step()"
            )
        optimizers = [parts[0], *(part for part in parts[1:] if hasattr(part, "param_groups"))]
        for optimizer in optimizers:
            if copy is not None:
                copy.refuse_originals(optimizer)
            # Schedule-free optimizers must be told that they are training.
            if callable(getattr(optimizer, "train", None)):
                optimizer.train()
        schedulers = [part for part in parts if part not in optimizers]
        takes_closure = bool(arguments_of(parts[0].step))
        return _State(optimizers, schedulers, tensors, takes_closure, copy)

    def update(
        self, grads: Params, state: _State, params: Params, objective: Objective
    ) -> tuple[Params, _State]:
        tensors, is_fresh = state.parameters, True

        def current() -> Params:
            return [np.array(tensor.detach().numpy(), dtype=float) for tensor in tensors]

        def closure() -> Any:
            nonlocal is_fresh
            point = current()
            is_here = all((new == old).all() for new, old in zip(point, params, strict=True))
            value = value_of(objective, point)
            if not is_here:
                self._give(state, objective.gradient(point), point, objective)
            # Gradients that were clipped before the closure is called must stay clipped.
            elif not (is_fresh and any(t.grad is not None and t.grad.any() for t in tensors)):
                self._give(state, grads, point, objective)
            is_fresh = False
            return torch.tensor(float(value))

        for tensor, array in zip(tensors, params, strict=True):
            tensor.detach().numpy()[...] = array
        # Some read the gradient before they call the closure, and some never call it.
        self._give(state, grads, params, objective)
        for index, optimizer in enumerate(state.optimizers):
            # A later optimizer steps on the gradients that the first one saw.
            optimizer.step(*([closure] if index == 0 and state.takes_closure else []))
        moves = [new - old for new, old in zip(current(), params, strict=True)]
        for scheduler in state.schedulers:
            watches_loss = "metrics" in arguments_of(scheduler.step)
            scheduler.step(*([value_of(objective, params)] if watches_loss else []))
        return moves, state

    def _build(self, tensors: list[Any], model: ModuleCopy | None) -> Any:
        arguments, settings = arguments_of(self.factory), dict(self.settings)
        first = next(iter(arguments), "params")
        if model is not None:
            offered = {"loss": model.loss, "data": model.data}
            settings |= {key: value for key, value in offered.items() if key in arguments}
        elif "data" in arguments and "data" not in default_settings(self.factory) | settings:
            raise InputError(f"{self.name} needs data: test it on a PyTorch model of your own")
        if first == "model":
            module = torch.nn.ParameterList(tensors) if model is None else model.module
            if "params" in arguments and "params" not in default_settings(self.factory):
                settings["params"] = tensors
            return self.factory(module, **settings)
        given = [{"params": tensors, "use_muon": True}] if self.flagged_group else list(tensors)
        if not first.endswith("optimizer"):
            return self.factory(given, **settings)
        if first not in settings and "optimizer" not in settings:
            raise InputError(
                f"{self.name} wraps another optimizer: name one, as in {first}=torch.optim:SGD"
            )
        inner = settings.pop(first if first in settings else "optimizer")
        # A wrapper that has no rate of its own leaves it to the optimizer inside.
        rate = {"lr": settings.pop("lr")} if "lr" in settings and "lr" not in arguments else {}
        return self.factory(inner(given, **complete_settings(inner, rate)), **settings)

    def _give(self, state: _State, grads: Params, point: Params, objective: Objective) -> None:
        tensors, model = state.parameters, state.model
        given = [torch.tensor(grad, dtype=t.dtype) for grad, t in zip(grads, tensors, strict=True)]
        if self.differentiable:
            given = _with_curvature(given, tensors, hessian_of(objective, point))
        for tensor, grad in zip(tensors, model.as_found(given) if model else given, strict=True):
            tensor.grad = grad


def _with_curvature(grads: list[Any], tensors: list[Any], hessian: Array) -> list[Any]:
    """The same values, as functions of the parameters whose derivative is the Hessian."""
    with torch.enable_grad():
        flat = torch.cat([tensor.reshape(-1) for tensor in tensors])
        zero = torch.tensor(hessian, dtype=flat.dtype) @ (flat - flat.detach())
        parts = zero.split([tensor.numel() for tensor in tensors])
        return [grad + part.view_as(grad) for grad, part in zip(grads, parts, strict=True)]
