"""Running PyTorch code in float64, even where it asks for narrower floats."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest.mock import patch

import torch
from torch.overrides import TorchFunctionMode

_NARROW = (torch.float32, torch.float16, torch.bfloat16)
# Types such as torch.FloatTensor have a dtype too.
_NARROW_IDS = frozenset(map(id, _NARROW))
# These write into their first argument, or only read an attribute of it.
_KEEPS_FIRST = ("__get__", "__set__", "__setitem__", "__iadd__", "__isub__", "__imul__", "__idiv__")


class CastPromotion:
    """Widens casts such as `.bfloat16()`. It replaces them, so other calls cost nothing."""

    was_needed = False

    def __enter__(self) -> None:
        def widened(copy: bool) -> Any:
            def cast(tensor: Any, *args: Any, **kwargs: Any) -> Any:
                self.was_needed = True
                return tensor.to(torch.float64, copy=copy)

            return cast

        # Authors assume float32 parameters, which every cast but .float() copies.
        self._patch = patch.multiple(
            torch.Tensor, float=widened(False), half=widened(True), bfloat16=widened(True)
        )
        self._patch.__enter__()

    def __exit__(self, *error: Any) -> None:
        self._patch.__exit__(*error)


class CallPromotion(TorchFunctionMode):  # type: ignore[misc]
    """Widens the narrow types and tensors that any call is given, at a cost for every call."""

    was_needed = False
    # A tensor came from outside, as from NumPy, and so is rounded already.
    met_rounded = False

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        for value in (*args, *kwargs.values()):
            if _is_narrow(value):
                break
        else:
            return func(*args, **kwargs)
        name = getattr(func, "__name__", "")
        # A view as another type reads the same bits, and `double` is how a promotion widens.
        if name in ("view", "double"):
            return func(*args, **kwargs)
        kept = int(name in _KEEPS_FIRST or (name.endswith("_") and not name.endswith("__")))
        if name == "to" and any(a is t for a in (*args, *kwargs.values()) for t in _NARROW[1:]):
            kwargs = {**kwargs, "copy": True}
        return func(
            *args[:kept],
            *map(self._widened, args[kept:]),
            **{key: v if key == "out" else self._widened(v) for key, v in kwargs.items()},
        )

    def _widened(self, value: Any) -> Any:
        if not _is_narrow(value):
            return value
        self.was_needed = True
        if not isinstance(value, torch.Tensor):
            return torch.float64
        self.met_rounded = True
        return value.double()


def _is_narrow(value: Any) -> bool:
    return id(getattr(value, "dtype", value)) in _NARROW_IDS


PROMOTIONS = (CastPromotion, CallPromotion)


@contextmanager
def promoted(promotions: Iterable[Any], dtype: Any = torch.float64) -> Iterator[None]:
    """With these promotions in force, and `dtype` as the default."""
    with ExitStack() as stack:
        stack.callback(torch.set_default_dtype, torch.get_default_dtype())
        torch.set_default_dtype(dtype)
        for promotion in promotions:
            stack.enter_context(promotion)
        yield


@contextmanager
def torch_scope(promotions: Iterable[Any], seed: int, dtype: Any = torch.float64) -> Iterator[None]:
    """PyTorch's global settings for one run, all put back afterwards."""
    with ExitStack() as stack:
        stack.callback(torch.set_num_threads, torch.get_num_threads())
        stack.callback(torch.set_rng_state, torch.get_rng_state())
        torch.set_num_threads(1)
        torch.default_generator.manual_seed(seed)
        # Every step() is labelled for the profiler, which takes as long as a small step does.
        stack.enter_context(patch.object(torch.autograd.profiler, "record_function", _unlabelled))
        stack.enter_context(torch.compiler.set_stance("force_eager"))
        stack.enter_context(promoted(promotions, dtype))
        yield


@contextmanager
def _unlabelled(*args: Any, **kwargs: Any) -> Iterator[None]:
    yield
