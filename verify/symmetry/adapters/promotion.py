"""Running a PyTorch optimizer in float64, even where it asks for narrower floats."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest.mock import patch

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode

_NARROW = (torch.float32, torch.float16, torch.bfloat16)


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


class LiteralPromotion(TorchFunctionMode):  # type: ignore[misc]
    """Widens tensors that are made from Python's numbers."""

    was_needed = False

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        # torch.tensor() rounds its data before any operation sees it.
        if func in (torch.tensor, torch.as_tensor) and (kwargs or {}).get("dtype") in _NARROW:
            self.was_needed = True
            kwargs = {**kwargs, "dtype": torch.float64}
        return func(*args, **(kwargs or {}))


class FullPromotion(TorchDispatchMode):  # type: ignore[misc]
    """Widens every operation that asks for a narrow float, at several times the cost."""

    was_needed = False

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if kwargs.get("dtype") in _NARROW:
            kwargs = {**kwargs, "dtype": torch.float64}
            self.was_needed = True
        result = func(*args, **kwargs)
        # A tensor made from a narrow NumPy array arrives here ready-made.
        if func is torch.ops.aten.lift_fresh.default and result.dtype in _NARROW:
            self.was_needed = True
            return result.double()
        return result


@contextmanager
def _unlabelled(*args: Any, **kwargs: Any) -> Iterator[None]:
    yield


@contextmanager
def in_float64(*promotions: Any) -> Iterator[None]:
    """PyTorch's global settings for one run, all put back afterwards."""
    with ExitStack() as stack:
        stack.callback(torch.set_default_dtype, torch.get_default_dtype())
        stack.callback(torch.set_num_threads, torch.get_num_threads())
        stack.callback(torch.set_rng_state, torch.get_rng_state())
        torch.set_default_dtype(torch.float64)
        torch.set_num_threads(1)
        # Every step() is labelled for the profiler, which takes as long as a small step does.
        stack.enter_context(patch.object(torch.autograd.profiler, "record_function", _unlabelled))
        for context in (torch.compiler.set_stance("force_eager"), *promotions):
            stack.enter_context(context)
        yield
