"""PyTorch optimizers, called in whichever way their authors intended."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import torch

from verify.errors import InputError
from verify.symmetry.adapters.factories import arguments_of, complete_settings
from verify.symmetry.adapters.promotion import (
    CastPromotion,
    FullPromotion,
    LiteralPromotion,
    in_float64,
)
from verify.symmetry.calibration import examine
from verify.symmetry.groups import Array, Shape
from verify.symmetry.problems import Loss, Problem, live_problem
from verify.symmetry.runs import Stepper, Subject, run
from verify.symmetry.trials import MATRIX_SHAPES, Trial


@dataclass(frozen=True)
class _Convention:
    # Muon and its kin want each parameter group to say whether the method applies to it.
    flagged_group: bool = False
    # Estimates of the Hessian differentiate the gradient.
    differentiable: bool = False


_CONVENTIONS = (_Convention(), _Convention(flagged_group=True), _Convention(differentiable=True))


def torch_subject(
    name: str,
    factory: Callable[..., Any],
    settings: Mapping[str, Any],
    steps: int,
    shape: Shape | None,
) -> Subject:
    errors = []
    for convention in _CONVENTIONS:
        full = FullPromotion()
        promotions = CastPromotion(), LiteralPromotion(), full
        begin = _beginner(name, factory, settings, convention)
        watched = Subject(name, begin, partial(in_float64, *promotions))
        try:
            # Some optimizers treat wide, tall and large matrices differently.
            for size, length in (((2, 3), steps), ((3, 2), 2), (MATRIX_SHAPES[-1], 1)):
                probe = Trial("live", shape or size, 0, 0, 0, 0, length)
                run(watched, live_problem(probe), length)
        except InputError as error:
            errors.append(error)
            continue
        needed = [promotion for promotion in promotions if promotion.was_needed]
        subject = Subject(name, begin, partial(in_float64, *needed), promoted=bool(needed))
        # What was rounded outside PyTorch cannot be promoted, but it can be measured.
        return examine(subject, steps, shape, find_precision=full.was_needed)
    # An error that only asks for a flagged group is not the reason.
    raise errors[1] if "use_muon" in f"{errors[0]} {factory.__doc__}" else errors[0]


def _beginner(
    name: str, factory: Callable[..., Any], settings: Mapping[str, Any], convention: _Convention
) -> Callable[[Problem, int], Stepper]:
    first_argument = next(iter(arguments_of(factory)), "params")
    settings = complete_settings(factory, settings)

    def build(params: list[Any]) -> Any:
        if first_argument == "model":
            model = torch.nn.ParameterList(params)
            also = [params] if "params" in arguments_of(factory) else []
            return factory(model, *also, **settings)
        given = [{"params": params, "use_muon": True}] if convention.flagged_group else params
        if first_argument != "optimizer":
            return factory(given, **settings)
        if "optimizer" not in settings:
            raise InputError(
                f"{name} wraps another optimizer: name one, as in optimizer=torch.optim:SGD"
            )
        return factory(**{**settings, "optimizer": settings["optimizer"](given)})

    def begin(problem: Problem, seed: int) -> Stepper:
        torch.default_generator.manual_seed(seed)
        params = [torch.nn.Parameter(torch.tensor(m)) for m in problem.matrices(problem.start)]
        optimizer = build(params)
        if not callable(getattr(optimizer, "step", None)):
            raise InputError(f"{name} is not an optimizer: what it returns has no step()")
        # Schedule-free optimizers must be told that they are training.
        if callable(getattr(optimizer, "train", None)):
            optimizer.train()
        return _stepper(optimizer, params, problem, convention)

    return begin


def _stepper(
    optimizer: Any, params: list[Any], problem: Problem, convention: _Convention
) -> Stepper:
    takes_closure = bool(arguments_of(optimizer.step))

    def current() -> Array:
        return np.concatenate([param.detach().numpy().ravel() for param in params], dtype=float)

    def give(point: Array, loss: Loss, value: float, gradient: Array) -> Any:
        grads = [torch.from_numpy(matrix) for matrix in problem.matrices(gradient)]
        if convention.differentiable:
            grads = _with_curvature(grads, params, loss.hessian(point))
        for param, grad in zip(params, grads, strict=True):
            param.grad = grad
        return torch.from_numpy(np.array(value))

    def advance(theta: Array, loss: Loss) -> Array:
        here = loss.evaluate(theta)

        def closure() -> Any:
            point = current()
            return give(point, loss, *(here if (point == theta).all() else loss.evaluate(point)))

        for param, matrix in zip(params, problem.matrices(theta), strict=True):
            param.detach().numpy()[...] = matrix
        # Some read the gradient before they call the closure, and some never call it.
        give(theta, loss, *here)
        optimizer.step(*([closure] if takes_closure else []))
        return current()

    return advance


def _with_curvature(grads: list[Any], params: list[Any], hessian: Array) -> list[Any]:
    """The same values, as functions of the parameters whose derivative is the Hessian."""
    with torch.enable_grad():
        flat = torch.cat([param.reshape(-1) for param in params])
        zero = torch.from_numpy(hessian) @ (flat - flat.detach())
        parts = zero.split([param.numel() for param in params])
        return [grad + part.view_as(grad) for grad, part in zip(grads, parts, strict=True)]
