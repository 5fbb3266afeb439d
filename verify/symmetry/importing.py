"""Finding the object that `module:name` or `file.py:name` names."""

import importlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import reduce
from pathlib import Path

from verify.errors import InputError
from verify.symmetry.runs import blamed_on

_EXTRAS = {"torch": "torch", "optax": "optax", "jax": "optax", "pytorch_optimizer": "atlas"}


def is_reference(text: str) -> bool:
    place, name = _place_and_name(text)
    return bool(place) and (bool(name) or _is_file(place))


def resolve(text: str) -> object:
    """A bare file is its own module."""
    return attribute(*module_of(text))


def module_of(text: str) -> tuple[object, str, str]:
    """The module, run anew if it is a file; where it is; and the name in it."""
    if not is_reference(text):
        raise InputError(f"{text!r} is neither module:name nor file.py:name")
    place, name = _place_and_name(text)
    with blamed_on(place), explaining_imports():
        return _run_file(Path(place)) if _is_file(place) else _import(place), place, name


def attribute(module: object, place: str, name: str) -> object:
    with blamed_on(place), explaining_imports():
        try:
            return reduce(getattr, name.split("."), module) if name else module
        except AttributeError:
            raise InputError(f"{place} has no {name!r}{_suggestion(name, module)}") from None


def _place_and_name(text: str) -> tuple[str, str]:
    return (text, "") if _is_file(text) else text.rpartition(":")[::2]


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
def explaining_imports() -> Iterator[None]:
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
