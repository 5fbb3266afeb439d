"""Finding the optimizer that a user names, and telling which library it was written for."""

import importlib
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial, reduce
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from verify.engine.optimizers import OPTIMIZERS, JointOptimizer, jointly, make_optimizer
from verify.errors import InputError
from verify.symmetry.adapters.builtin import builtin_subject, with_egop
from verify.symmetry.adapters.factories import (
    arguments_of,
    complete_settings,
    jax_in_float64,
    takes_parameters,
)
from verify.symmetry.adapters.isolated import Isolated
from verify.symmetry.adapters.numpy_pair import numpy_subject
from verify.symmetry.calibration import examine
from verify.symmetry.groups import Shape
from verify.symmetry.runs import Subject, blamed_on

EGOP_PREFIX = "egop:"
_EXTRAS = {"torch": "torch", "optax": "optax", "jax": "optax", "pytorch_optimizer": "atlas"}


def load_optimizer(target: object, settings: Mapping[str, Any]) -> JointOptimizer:
    """Any target of `rotaverify symmetry`, for a training loop on a list of float64 arrays.

        state = optimizer.init(params, Task(objective, seed))
        steps, state = optimizer.update(objective.gradient(params), state, params, objective)
        params = [array + step for array, step in zip(params, steps)]

    - `jointly(rule)` gives a built-in rule this same form, so one loop can drive them all.
    - Each `init` starts a new run. Runs are independent, also in several threads, and leave the
      global generators and PyTorch's and JAX's settings as they were.
    - `update` takes the step's own objective, such as a minibatch's. Closures and line searches
      need its `value`, and Newton's method and estimates of curvature its `hessian`.
    - Biases arrive as vectors, or as columns if the optimizer refuses vectors. PyTorch's casts to
      narrower floats are run in float64.
    - `egop:TARGET` finds its basis in `init`, with the defaults of `Egop`.
    - A target that cannot be loaded, or that raises, gives an InputError. A user's optimizer may
      return steps that are not finite, so the loop must check them.
    - The result cannot be pickled: send a worker the target's text and the settings.
    """
    if isinstance(target, str) and target in OPTIMIZERS:
        return jointly(make_optimizer(target, **settings))
    return Isolated(load_subject(target, settings, 2, None))


def load_subject(
    target: object, settings: Mapping[str, Any], steps: int, shape: Shape | None
) -> Subject:
    """An unknown optimizer is first watched for this many steps, at this shape if one is given."""
    if isinstance(target, Path):
        target = str(target)
    if not isinstance(target, str):
        return _adapt(target, name_of(target), settings, steps, shape)
    if target.startswith(EGOP_PREFIX):
        return with_egop(load_subject(target.removeprefix(EGOP_PREFIX), settings, steps, shape))
    if target in OPTIMIZERS:
        return builtin_subject(target, make_optimizer(target, **settings))
    return _adapt(resolve(target), target, settings, steps, shape)


def name_of(target: object) -> str:
    if isinstance(target, partial):
        return name_of(target.func)
    return str(getattr(target, "__name__", type(target).__name__))


def resolve(text: str) -> object:
    """The object that `module:name` or `file.py:name` names. A bare file is its own module."""
    place, _, name = (text, "", "") if _is_file(text) else text.rpartition(":")
    if not place or not (name or _is_file(place)):
        raise InputError(
            f"no optimizer {text!r}: give one of {', '.join(OPTIMIZERS)}, or egop:NAME, "
            "module:name or file.py:name"
        )
    with blamed_on(place), _explaining_imports():
        module = _run_file(Path(place)) if _is_file(place) else _import(place)
        try:
            return reduce(getattr, name.split("."), module) if name else module
        except AttributeError:
            raise InputError(f"{place} has no {name!r}{_suggestion(name, module)}") from None


def _adapt(
    thing: Any, name: str, settings: Mapping[str, Any], steps: int, shape: Shape | None
) -> Subject:
    with blamed_on(name), _explaining_imports():
        if _is_from(thing, "torch") and hasattr(thing, "param_groups"):
            raise InputError(
                f"{name} is already bound to its parameters: give its class, or a function from "
                "parameters to an optimizer"
            )
        # A wrapper's inner optimizer can be named in a setting.
        settings = {
            key: resolve(value) if key.endswith("optimizer") and isinstance(value, str) else value
            for key, value in settings.items()
        }
        if isinstance(thing, tuple) and len(thing) == 2 and not hasattr(thing, "init"):
            thing = SimpleNamespace(init=thing[0], update=thing[1])
        if _is_pair(thing):
            if settings:
                raise InputError(f"{name} is ready-made, so it takes no {', '.join(settings)}")
        elif not callable(thing):
            raise _not_an_optimizer(name)
        elif takes_parameters(thing, settings):
            from verify.symmetry.adapters.pytorch import torch_subject

            return torch_subject(name, thing, settings, steps, shape)
        else:
            thing = _build(thing, settings)
        if not _is_pair(thing):
            raise _not_an_optimizer(name)
        if _is_from(thing, "optax"):
            from verify.symmetry.adapters.jax_optax import optax_subject

            return examine(optax_subject(name, thing), steps, shape, find_precision=True)
        return examine(numpy_subject(name, thing, shape), steps, shape, find_precision=True)


def _build(factory: Any, settings: Mapping[str, Any]) -> Any:
    def call() -> Any:
        inner = {
            key: _build(value, {})
            for key, value in settings.items()
            if key.endswith("optimizer") and not _is_pair(value)
        }
        built = factory(**complete_settings(factory, {**settings, **inner}))
        is_plain_pair = type(built) is tuple and len(built) == 2
        return SimpleNamespace(init=built[0], update=built[1]) if is_plain_pair else built

    # Constants that a JAX factory computes would otherwise be rounded to float32.
    with jax_in_float64():
        return call()


def _is_pair(thing: Any) -> bool:
    if not all(callable(getattr(thing, method, None)) for method in ("init", "update")):
        return False
    # A class whose functions take `self` is a factory of pairs.
    return "self" not in arguments_of(thing.init)


def _is_from(thing: object, library: str) -> bool:
    return any(kind.__module__.partition(".")[0] == library for kind in type(thing).__mro__)


def _not_an_optimizer(name: str) -> InputError:
    return InputError(
        f"{name} is not an optimizer: expected a PyTorch optimizer class or factory, an Optax "
        "transformation or factory, or an object with init(params) and update(grad, state, params)"
    )


def _is_file(place: str) -> bool:
    return place.lower().endswith(".py")


def _import(module: str) -> object:
    package = module.partition(".")[0]
    if Path(f"{package}.py").is_file() or Path(package).is_dir():
        _search_last(Path.cwd())
    return importlib.import_module(module)


def _run_file(path: Path) -> object:
    path = path.expanduser()
    if not path.is_file():
        raise InputError(f"there is no file {path}")
    name = f"_rotaverify_target_{path.stem}"
    module = type(sys)(name)
    module.__file__ = str(path.resolve())
    # Dataclasses look their module up by name.
    sys.modules[name] = module
    _search_last(path.resolve().parent)
    # Compiling here, unlike importing, leaves no __pycache__ and never runs a stale copy.
    exec(compile(path.read_bytes(), module.__file__, "exec"), module.__dict__)
    return module


def _search_last(folder: Path) -> None:
    # It stays on the path, as the optimizer may import its neighbours while it runs.
    if str(folder) not in sys.path:
        sys.path.append(str(folder))


@contextmanager
def _explaining_imports() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        library = (error.name or "").partition(".")[0]
        if library not in _EXTRAS or sys.modules.get(library) is not None:
            raise
        raise InputError(
            f"{library} is not installed. In a clone of Rotaverify, run: "
            f'pip install ".[{_EXTRAS[library]}]"'
        ) from None


def _suggestion(name: str, module: object) -> str:
    import difflib

    names = {known.lower(): known for known in reversed(dir(module)) if known[0] != "_"}
    close = difflib.get_close_matches(name.lower(), names, n=1)
    return f"; did you mean {names[close[0]]}?" if close else ""
