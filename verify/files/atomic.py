"""Write a file whole or not at all."""

import os
import secrets
import shutil
from pathlib import Path

from verify.errors import InputError

_DESCRIPTOR_FOLDERS = (Path("/dev"), Path("/dev/fd"), Path("/proc/self/fd"))


def check_writable(path: Path) -> None:
    """Refuse an unusable output path, so that no work is done in vain."""
    try:
        if path.is_dir():
            raise InputError(f"cannot write {path}: it is a folder")
        if _is_stream(path):
            return
        if not path.parent.is_dir():
            raise InputError(f"cannot write {path}: there is no folder {path.parent}")
        if path.exists() and not os.access(path, os.W_OK):
            raise InputError(f"cannot write {path}: it is read-only")
        probe = _scratch_beside(path.resolve())
        probe.touch()
        probe.unlink()
    except OSError as error:
        raise _refusal(path, error) from None


def make_folder(path: Path) -> None:
    """Create an output folder if needed, and check that files can be written in it."""
    try:
        path.mkdir(parents=True, exist_ok=True)
    except FileExistsError:
        raise InputError(f"cannot write into {path}: it is a file, not a folder") from None
    except OSError as error:
        raise _refusal(path, error) from None
    check_writable(path / "output")


def write_file(path: Path, content: str | bytes) -> None:
    """Replace the file in one step. Text is written as UTF-8."""
    data = content.encode("utf-8", "replace") if isinstance(content, str) else content
    check_writable(path)
    try:
        if _is_stream(path):
            with path.open("ab") as stream:
                stream.write(data)
        else:
            _replace(path.resolve(), data)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise _refusal(path, error) from None


def _replace(target: Path, data: bytes) -> None:
    scratch = _scratch_beside(target)
    try:
        with scratch.open("xb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        if target.exists():
            shutil.copymode(target, scratch)
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


def _is_stream(path: Path) -> bool:
    # Renaming over a device or a pipe would destroy it; /dev/stdout may lead to a plain file.
    return path.exists() and (not path.is_file() or path.parent in _DESCRIPTOR_FOLDERS)


def _scratch_beside(target: Path) -> Path:
    return target.with_name(f".rotaverify-{secrets.token_hex(6)}.part")


def _refusal(path: Path, error: OSError) -> InputError:
    return InputError(f"cannot write {path}: {(error.strerror or str(error)).lower()}")
