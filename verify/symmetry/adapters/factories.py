"""Calling a function or class that makes an optimizer."""

import importlib
import inspect
import math
import sys
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from typing import Any

from verify.engine.arrays import Array, Params
from verify.engine.objectives import Objective
from verify.errors import InputError

DEFAULT_RATE = 0.01
_RATE_NAMES = ("lr", "learning_rate")


def arguments_of(function: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    try:
        return inspect.signature(function).parameters
    except (TypeError, ValueError):
        return {}


def takes_parameters(factory: Callable[..., Any], settings: Mapping[str, Any]) -> bool:
    """PyTorch's optimizers are built from the parameters, and the others from settings alone."""
    if hasattr(factory, "zero_grad"):
        return True
    first = next(iter(arguments_of(factory).values()), None)
    if first is not None and hasattr(settings.get(first.name), "zero_grad"):
        return True
    return (
        first is not None
        and not hasattr(factory, "init")
        and not str(getattr(factory, "__module__", "")).startswith("optax")
        and ("torch" in sys.modules or first.name in ("params", "model"))
        and first.kind in (first.POSITIONAL_ONLY, first.POSITIONAL_OR_KEYWORD)
        and first.default is first.empty
        and first.name not in (*_RATE_NAMES, *settings)
    )


def complete_settings(factory: Callable[..., Any], settings: Mapping[str, Any]) -> dict[str, Any]:
    """`lr` and `learning_rate` stand for each other, and a factory that needs one gets one."""
    arguments, completed = arguments_of(factory), dict(settings)
    for name, other in (_RATE_NAMES, _RATE_NAMES[::-1]):
        if name in arguments and name not in completed:
            if other in completed and other not in arguments:
                completed[name] = completed.pop(other)
            elif _is_missing(arguments[name].default):
                completed[name] = DEFAULT_RATE
    return completed


def _is_missing(default: object) -> bool:
    """A default that is no rate or schedule is a marker, such as PyTorch's `required`."""
    is_usable = callable(default) or hasattr(default, "__float__") or hasattr(default, "__len__")
    return default is inspect.Parameter.empty or not (default is None or is_usable)


def default_settings(factory: object) -> dict[str, Any]:
    arguments = arguments_of(factory).values() if callable(factory) else ()
    return {each.name: each.default for each in arguments if each.default is not each.empty}


def value_of(objective: Objective, params: Params) -> float:
    """Most optimizers only hand the value back, so an objective without one is no error."""
    return math.nan if objective.value is None else objective.value(params)


def hessian_of(objective: Objective, params: Params) -> Array:
    if objective.hessian is None:
        raise InputError("this optimizer needs a Hessian, and the objective has none")
    return objective.hessian(params)


def jax_in_float64() -> Any:
    """A context in which JAX, if it is loaded, does not round to float32."""
    jax = sys.modules.get("jax")
    if jax is None:
        return nullcontext()
    # Older versions keep it in jax.experimental.
    home = jax if hasattr(jax, "enable_x64") else importlib.import_module("jax.experimental")
    return home.enable_x64(True)
