"""Read a user's file without trusting its size."""

from pathlib import Path

from verify.errors import InputError


def read_start(path: Path, most_bytes: int) -> bytes:
    """The file up to one byte past the limit, so that the caller can tell it is too large."""
    try:
        with path.open("rb") as stream:
            return stream.read(most_bytes + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {(error.strerror or str(error)).lower()}") from None


def read_bytes(path: Path, most_megabytes: int) -> bytes:
    data = read_start(path, most_megabytes * 10**6)
    if len(data) > most_megabytes * 10**6:
        raise InputError(f"{path} is larger than the limit of {most_megabytes} MB")
    return data
