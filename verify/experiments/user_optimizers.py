"""A user's own optimizer in an experiment. Nothing here runs when a stored result is opened."""

import hashlib
import inspect
from collections.abc import Collection
from pathlib import Path
from typing import Any

from verify.engine.optimizers import JointOptimizer
from verify.engine.training import TrainingPlan, names_user_optimizer

_RATE_NAMES = {"lr", "learning_rate"}


def user_optimizer(plan: TrainingPlan, folder: Path = Path()) -> JointOptimizer | None:
    """None for a built-in one. A file is looked for from `folder`."""
    if not names_user_optimizer(plan.optimizer):
        return None
    from verify.symmetry.targets import load_optimizer

    target = plan.optimizer
    if file := _file_of(target):
        target = str(folder / Path(file).expanduser()) + target.removeprefix(file)
    settings = {key: _as_typed(value) for key, value in plan.settings.items()}
    return load_optimizer(target, settings)


def settings_taken(target: str, offered: Collection[str]) -> set[str]:
    """Which of these settings the target's function or class has."""
    from verify.symmetry.importing import resolve

    try:
        arguments = inspect.signature(resolve(target)).parameters  # type: ignore[arg-type]
    except TypeError:
        return set()
    if any(each.kind is each.VAR_KEYWORD for each in arguments.values()):
        return set(offered)
    names = set(arguments)
    return set(offered) & (names | _RATE_NAMES if names & _RATE_NAMES else names)


def code_of(target: str) -> str | None:
    """The SHA-256 of the target's file, if it names one that can be read."""
    try:
        file = _file_of(target)
        return file and hashlib.sha256(Path(file).expanduser().read_bytes()).hexdigest()
    except OSError:
        return None


def _file_of(target: str) -> str | None:
    places = target, target.rpartition(":")[0]
    return next((place for place in places if place.lower().endswith(".py")), None)


def _as_typed(value: Any) -> Any:
    """JSON stores a tuple, such as Adam's betas, as a list."""
    return tuple(value) if isinstance(value, list) else value
