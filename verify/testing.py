"""Keep an optimizer's symmetries in its test suite."""

import functools
import sys
from pathlib import Path
from typing import Any

from verify.errors import InputError
from verify.symmetry.check import DEFAULT_STEPS, DEFAULT_TRIALS, Plan, check
from verify.symmetry.explanation import explain
from verify.symmetry.networks import checked_training
from verify.symmetry.results import GroupResult
from verify.symmetry.targets import name_of

__all__ = ["assert_equivariant"]


def assert_equivariant(
    target: object,
    group: str = "input-rotation",
    *,
    steps: int = DEFAULT_STEPS,
    trials: int = DEFAULT_TRIALS,
    seed: int = 0,
    shape: tuple[int, int] | None = None,
    network: object = None,
    data: object = None,
    batch: int | None = None,
    replay: str | None = None,
    **settings: Any,
) -> GroupResult:
    """Raise AssertionError unless the optimizer has this symmetry, at least to its precision.

    `target` is what `rotaverify symmetry` takes, or the object itself, and `settings` go to the
    optimizer. With `network=True`, or a network from `verify.strategies`, it trains on data and
    on the rotated data, and compares the iterates, the forward map and the decision boundary.
    `data` is then your own `(x, y)`, and `batch` the size of a minibatch. `replay` is the code
    of a counterexample. An optimizer that cannot be run raises `verify.InputError`.
    """
    __tracebackhide__ = True
    training = None
    if network is not None and network is not False:
        training = checked_training(network, data, batch)
    elif data is not None or batch is not None:
        raise InputError("data and batch need a network: pass network=True")
    given = {"network": network or None, "data": data, "batch": batch}
    arguments = {key: value for key, value in given.items() if value is not None} | settings

    def replay_line(group: str, code: str) -> str:
        named = [f"{key}={_source(value, key)}" for key, value in arguments.items()]
        call = [_target_source(target), f"group={group!r}", *named, f"replay={code!r}"]
        return f"verify.testing.assert_equivariant({', '.join(call)})"

    plan = Plan(steps, trials, seed, shape, training, replay, replay_line=replay_line)
    result = check(target, group, settings, plan)
    if not result.holds:
        name = str(target) if isinstance(target, str | Path) else name_of(target)
        lines = [f"{name} under {group}: {result.verdict}", *explain(result)]
        if result.counterexample is not None:
            lines.append(f"Replay: {result.counterexample.replay}")
        raise AssertionError("\n".join(lines))
    return result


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
    if isinstance(value, tuple | list) and name != "data":
        items = [_source(item, "") for item in value]
        return f"({', '.join(items)},)" if all(items) and items else name
    if isinstance(value, float):
        return repr(float(value)) if abs(value) < float("inf") else f"float('{value}')"
    return repr(value) if value is None or type(value) in (bool, int, str) else name
