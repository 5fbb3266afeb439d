"""Coupling dropout between two runs of a PyTorch model.

One seed gives both runs the same masks. Where a symmetry reorders the units that a mask covers,
the mask must be reordered with them.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import torch
from torch.nn import functional
from torch.overrides import TorchFunctionMode

_DROPOUTS = (
    functional.dropout,
    functional.dropout1d,
    functional.dropout2d,
    functional.dropout3d,
    functional.alpha_dropout,
    functional.feature_alpha_dropout,
    torch.dropout,
)

# For each dropout call of a forward pass that needs it: an axis, and the order along it.
Coupling = Mapping[int, tuple[int, Any]]


class AtEachDropout(TorchFunctionMode):  # type: ignore[misc]
    """Calls `handle(number, inputs, drop)` in place of each dropout of one forward pass."""

    def __init__(self, handle: Callable[[int, Any, Callable[[Any], Any]], Any]) -> None:
        super().__init__()
        self.handle, self.calls = handle, 0

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if not (args and any(func is dropout for dropout in _DROPOUTS)):
            return func(*args, **kwargs)
        self.calls += 1
        return self.handle(self.calls, args[0], lambda inputs: func(inputs, *args[1:], **kwargs))


def switched_off(seen: list[Any]) -> AtEachDropout:
    """No dropout, and its inputs are appended to `seen`."""

    def handle(number: int, inputs: Any, drop: Callable[[Any], Any]) -> Any:
        seen.append(inputs.detach().clone())
        return inputs

    return AtEachDropout(handle)


def coupled(coupling: Coupling) -> AtEachDropout:
    def handle(number: int, inputs: Any, drop: Callable[[Any], Any]) -> Any:
        if number not in coupling:
            return drop(inputs)
        axis, order = coupling[number]
        # A mask is drawn in the order of memory, so the layout must be the original's.
        restored = torch.empty_like(inputs).copy_(inputs.index_select(axis, order.argsort()))
        return torch.empty_like(inputs).copy_(drop(restored).index_select(axis, order))

    return AtEachDropout(handle)


def coupling_between(original: list[Any], moved: list[Any], order: Any) -> Coupling:
    """From what each dropout was given in the two models. Signs do not matter to a mask."""
    found = {}
    for number, (before, after) in enumerate(zip(original, moved, strict=False), start=1):
        before, after = before.abs(), after.abs()
        if before.shape != after.shape or _is_close(before, after):
            continue
        for axis, index in _reorderings(before.shape, torch.as_tensor(order)):
            if _is_close(before.index_select(axis, index), after):
                found[number] = axis, index
                break
    return found


def _reorderings(shape: Any, order: Any) -> Iterator[tuple[int, Any]]:
    """Along any axis that holds the units, alone or merged with others, as flattening does."""
    size = len(order)
    for axis, side in enumerate(shape):
        for inner in range(1, side // size + 1):
            if side % (size * inner) == 0:
                positions = torch.arange(side).reshape(-1, size, inner)
                yield from ((axis, positions[:, way].flatten()) for way in (order, order.argsort()))


def _is_close(first: Any, second: Any) -> bool:
    return bool((first - second).abs().max() <= 1e-9 * first.max())
