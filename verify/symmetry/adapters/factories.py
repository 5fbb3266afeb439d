"""Calling a function or class that makes an optimizer."""

import importlib
import inspect
import sys
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from typing import Any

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
    return (
        first is not None
        and not hasattr(factory, "init")
        and not str(getattr(factory, "__module__", "")).startswith("optax")
        and ("torch" in sys.modules or first.name == "params")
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
            elif arguments[name].default is inspect.Parameter.empty:
                completed[name] = DEFAULT_RATE
    return completed


def jax_in_float64() -> Any:
    """A context in which JAX, if it is loaded, does not round to float32."""
    jax = sys.modules.get("jax")
    if jax is None:
        return nullcontext()
    # Older versions keep it in jax.experimental.
    home = jax if hasattr(jax, "enable_x64") else importlib.import_module("jax.experimental")
    return home.enable_x64(True)
