"""Keep an optimizer's symmetries in its test suite."""

import functools
import sys
import warnings
from pathlib import Path
from typing import Any

from verify.errors import InputError
from verify.symmetry.check import DEFAULT_STEPS, CheckPlan, check
from verify.symmetry.explanation import explain
from verify.symmetry.group_check import DEFAULT_TRIALS
from verify.symmetry.models.base import Model
from verify.symmetry.models.reading import is_own_model, read_model
from verify.symmetry.models.symmetries import ModelSymmetry, Symmetry, between
from verify.symmetry.networks import Training, checked_training
from verify.symmetry.results import GroupResult
from verify.symmetry.targets import name_of

__all__ = ["Symmetry", "assert_equivariant", "between"]


class _Default(int):
    """Unlike a number that the caller gives, it may be adapted to the optimizer and the model."""


_STEPS, _TRIALS = _Default(DEFAULT_STEPS), _Default(DEFAULT_TRIALS)


def assert_equivariant(
    target: object,
    group: str | ModelSymmetry = "input-rotation",
    *,
    steps: int = _STEPS,
    trials: int = _TRIALS,
    seed: int = 0,
    shape: tuple[int, ...] | None = None,
    network: object = None,
    data: object = None,
    batch: int | None = None,
    replay: str | None = None,
    **settings: Any,
) -> GroupResult:
    """Raise AssertionError unless the optimizer has this symmetry, at least to its precision.

    `target` is what `rotaverify symmetry` takes, or the object itself, and `settings` go to the
    optimizer. `replay` is the code of a counterexample. It is tested on single layers, unless
    `network` is one of these:

    - A `torch.nn.Module`, with `data` and `loss(output, target)`, or a tree of JAX parameters,
      with `data` and `loss(params, x, y)`. The group may then be a `Symmetry` or `between(...)`.
    - True, or a network from `verify.strategies`. It trains on data and on the rotated data, and
      also compares the forward map and the decision boundary. `data` is then your own `(x, y)`,
      and `batch` the size of a minibatch.

    An optimizer that cannot be run, or a transformation that changes the model's loss, raises
    `verify.InputError`. A setting that no trial ran past gives a warning.
    """
    __tracebackhide__ = True
    given = {"network": None if network is False else network, "data": data, "batch": batch}
    arguments = {key: value for key, value in given.items() if value is not None} | settings
    trained: Training | Model | None = None
    if is_own_model(network):
        if batch is not None:
            raise InputError("batch is for the built-in network: give your data as batches")
        trained = read_model(network, settings.pop("loss", None), data)
    elif "network" in arguments:
        trained = checked_training(network, data, batch)
    elif data is not None or batch is not None:
        raise InputError("data and batch need a network: pass network=True, or your own model")

    def replay_line(name: str, code: str) -> str:
        named = [f"{key}={_source(value, key)}" for key, value in arguments.items()]
        call = [_target_source(target), f"group={_group_source(group)}", *named, f"replay={code!r}"]
        return f"verify.testing.assert_equivariant({', '.join(call)})"

    length, count = (None if isinstance(n, _Default) else n for n in (steps, trials))
    plan = CheckPlan(length, count, seed, shape, trained, replay, replay_line=replay_line)
    result = check(target, group, settings, plan)
    name = str(target) if isinstance(target, str | Path) else name_of(target)
    heading = f"{name} under {group if isinstance(group, str) else group.name}: {result.verdict}"
    if not result.holds:
        lines = [heading, *explain(result)]
        if result.counterexample is not None:
            lines.append(f"Replay: {result.counterexample.replay}")
        raise AssertionError("\n".join(lines))
    if result.not_reached:
        warnings.warn(f"{heading}, but {'; '.join(result.notes)}", stacklevel=2)
    return result


def _group_source(group: str | ModelSymmetry) -> str:
    """A Symmetry holds functions, so the reader supplies `group`."""
    if isinstance(group, str):
        return repr(group)
    return "group" if isinstance(group, Symmetry) else f"verify.testing.{group.name}"


def _target_source(target: object) -> str:
    """Its importable name where it has one. Otherwise the reader supplies `target`."""
    if isinstance(target, str | Path):
        return repr(str(target))
    module, name = getattr(target, "__module__", None), getattr(target, "__qualname__", "")
    if isinstance(module, str) and module != "__main__" and name:
        found = functools.reduce(
            lambda owner, part: getattr(owner, part, None), name.split("."), sys.modules.get(module)
        )
        if found is target:
            return repr(f"{module}:{name}")
    return "target"


def _source(value: object, name: str) -> str:
    """A literal where one will do, and otherwise the argument's own name."""
    if isinstance(value, tuple | list) and name not in ("data", "network"):
        items = [_source(item, "") for item in value]
        return f"({', '.join(items)},)" if all(items) and items else name
    if isinstance(value, float):
        return repr(float(value)) if abs(value) < float("inf") else f"float('{value}')"
    return repr(value) if value is None or type(value) in (bool, int, str) else name
