"""PyTorch optimizers, called in whichever way their authors intended."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from verify.errors import InputError
from verify.symmetry.adapters.factories import arguments_of, complete_settings
from verify.symmetry.calibration import examine
from verify.symmetry.groups import Array
from verify.symmetry.problems import Loss, Problem, live_problem
from verify.symmetry.runs import Stepper, Subject, run
from verify.symmetry.trials import Trial

_NARROW = (torch.float32, torch.float16, torch.bfloat16)
# Handing numbers over needs no promotion, and is much faster without.
_outside_promotion = torch._C._DisableTorchDispatch


@dataclass(frozen=True)
class _Convention:
    # Muon and its kin want each parameter group to say whether the method applies to it.
    flagged_group: bool = False
    # Estimates of the Hessian differentiate the gradient.
    differentiable: bool = False


_CONVENTIONS = (_Convention(), _Convention(flagged_group=True), _Convention(differentiable=True))


class _Promotion(TorchDispatchMode):  # type: ignore[misc]
    """Whatever asks for a narrower float gets float64."""

    def __init__(self) -> None:
        super().__init__()
        self.was_needed = False

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        # Compilation is off during a run, and guarding against it slows every operation.
        return False

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if kwargs.get("dtype") in _NARROW:
            kwargs = {**kwargs, "dtype": torch.float64}
            self.was_needed = True
        result = func(*args, **kwargs)
        # torch.tensor() and torch.from_numpy() make their tensor before any operation sees it.
        if getattr(result, "dtype", None) in _NARROW and func is torch.ops.aten.lift_fresh.default:
            self.was_needed = True
            return result.double()
        return result


def torch_subject(
    name: str, factory: Callable[..., Any], settings: Mapping[str, Any], steps: int
) -> Subject:
    errors = []
    for convention in _CONVENTIONS:
        promotion = _Promotion()
        subject = Subject(
            name, _beginner(name, factory, settings, convention), _scope_with(promotion)
        )
        try:
            # Some optimizers treat a wide matrix and a tall one differently.
            for shape, length in (((3, 4), steps), ((4, 3), 2)):
                run(subject, live_problem(Trial("live", shape, 0, 0, 0, 0, length)), length)
        except InputError as error:
            errors.append(error)
            continue
        if promotion.was_needed:
            return examine(replace(subject, promoted=True), steps, find_precision=False)
        return examine(replace(subject, scope=_scope_with(None)), steps, find_precision=False)
    # An error that only asks for a flagged group is not the reason.
    raise errors[1] if "use_muon" in str(errors[0]) else errors[0]


def _scope_with(promotion: _Promotion | None) -> Callable[[], Any]:
    @contextmanager
    def scope() -> Iterator[None]:
        dtype, threads = torch.get_default_dtype(), torch.get_num_threads()
        random_state = torch.get_rng_state()
        torch.set_default_dtype(torch.float64)
        torch.set_num_threads(1)
        try:
            with torch.compiler.set_stance("force_eager"), promotion or nullcontext():
                yield
        finally:
            torch.set_default_dtype(dtype)
            torch.set_num_threads(threads)
            torch.set_rng_state(random_state)

    return scope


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
            with _outside_promotion():
                point = current()
                return give(
                    point, loss, *(here if (point == theta).all() else loss.evaluate(point))
                )

        with _outside_promotion():
            for param, matrix in zip(params, problem.matrices(theta), strict=True):
                param.detach().numpy()[...] = matrix
            # Some read the gradient before they call the closure, and some never call it.
            give(theta, loss, *here)
        optimizer.step(*([closure] if takes_closure else []))
        with _outside_promotion():
            return current()

    return advance


def _with_curvature(grads: list[Any], params: list[Any], hessian: Array) -> list[Any]:
    """The same values, as functions of the parameters whose derivative is the Hessian."""
    with torch.enable_grad():
        flat = torch.cat([param.reshape(-1) for param in params])
        zero = torch.from_numpy(hessian) @ (flat - flat.detach())
        parts = zero.split([param.numel() for param in params])
        return [grad + part.view_as(grad) for grad, part in zip(grads, parts, strict=True)]
