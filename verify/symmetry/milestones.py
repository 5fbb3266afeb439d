"""Whole-number settings past which an optimizer may change its rule: periods, warm-ups, blocks."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from numbers import Integral
from types import FunctionType, MethodType, ModuleType

from verify.symmetry.models.base import ModelCopy

# By default a check runs past a setting up to this.
FURTHEST = 200
# A rule that starts after step n may need these further steps to show.
STEPS_PAST = 3
_DEEPEST = 24

# Names only decide where to look. A setting that none of these fits could count either thing.
_INNER_LOOP = re.compile(
    r"max_(iter|eval)|(ns|max_linesearch)_steps|iterations|(history|memory)_size"
)
_STEPS = re.compile(
    r"step|freq|period|warm|every|interval|iter|epoch|start|after|until|milestone|cycle|patience"
    r"|delay|boundar|^k$|_k$|^t_"
)
_SIZE = re.compile(r"size|dim|block|rank|width|side|numel")
_NO_COUNT = re.compile(
    r"(^|_)(lrs?|rate|eps|epsilon|seed|key|decay|norm|clip|scale|bits|samples|shapes?|id|idx)($|_)"
)


@dataclass(frozen=True)
class Milestone:
    name: str
    value: int
    could_be_steps: bool
    could_be_size: bool


def milestones_in(settings: Iterable[tuple[str, object]]) -> tuple[Milestone, ...]:
    found: dict[Milestone, None] = {}
    for name, value in settings:
        lower = name.lower()
        steps, size = bool(_STEPS.search(lower)), bool(_SIZE.search(lower))
        is_whole = isinstance(value, Integral) or (
            (steps or size) and isinstance(value, float) and value.is_integer()
        )
        if not is_whole or name[:1] in ("", "_") or _INNER_LOOP.fullmatch(lower):
            continue
        number = int(value)  # type: ignore[call-overload]
        if number > 1 and (steps or size or not _NO_COUNT.search(lower)):
            found[Milestone(name, number, steps or not size, not steps)] = None
    return tuple(found)


def furthest_step(milestones: Iterable[Milestone], limit: int) -> int:
    """The greatest that could count steps, up to the limit, or 0."""
    return max((m.value for m in milestones if m.could_be_steps and m.value <= limit), default=0)


def contents(thing: object, closures: bool = False) -> Iterator[tuple[str, object]]:
    """The numbers and arrays inside an object, each with the nearest name that leads to it."""
    seen: dict[int, object] = {}
    pending: list[tuple[str, object, int]] = [("", thing, 0)]
    while pending:
        name, item, depth = pending.pop()
        if isinstance(item, int | float) or hasattr(item, "dtype"):
            yield name, item
        elif depth < _DEEPEST and id(item) not in seen and not isinstance(item, type | ModuleType):
            seen[id(item)] = item
            parts = list(_parts(name, item, closures))
            pending += [(key, part, depth + 1) for key, part in reversed(parts)]


def _parts(name: str, item: object, closures: bool) -> Iterator[tuple[str, object]]:
    if isinstance(item, Mapping):
        for key, value in item.items():
            if isinstance(key, str):
                yield key, value
            else:
                # A schedule keeps its milestones as keys.
                yield (name, key) if _STEPS.search(name) else ("", value)
    elif isinstance(item, tuple | list | set):
        names = getattr(item, "_fields", [name] * len(item))
        yield from zip(names, item, strict=True)
    elif isinstance(item, FunctionType):
        cells = zip(item.__code__.co_freevars, item.__closure__ or (), strict=True)
        for key, cell in cells if closures else ():
            with suppress(ValueError):
                yield key, cell.cell_contents
    elif isinstance(item, MethodType):
        yield name, item.__self__
    # What a model holds is no setting of the optimizer.
    elif not (hasattr(item, "named_modules") or isinstance(item, ModelCopy)):
        yield from getattr(item, "__dict__", {}).items()
