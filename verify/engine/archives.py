"""Reading NumPy's .npz files without running or over-allocating anything."""

import zipfile
from pathlib import Path

import numpy as np

from verify.engine import checks
from verify.engine.arrays import Array
from verify.errors import InputError


def is_archive(path: Path) -> bool:
    """By content, as the name may be wrong. A pipe is never read here."""
    try:
        if path.suffix.lower() == ".npz" or not path.is_file():
            return path.suffix.lower() == ".npz"
        with zipfile.ZipFile(path) as archive:
            return any(name.endswith(".npy") for name in archive.namelist())
    except (OSError, ValueError, NotImplementedError, zipfile.BadZipFile):
        return False


def read_archive(path: Path) -> dict[str, Array]:
    try:
        with zipfile.ZipFile(path) as archive:
            members = [each for each in archive.infolist() if each.filename.endswith(".npy")]
            size = sum(member.file_size for member in members)
            checks.fits_in_memory(size // 2, f"reading {path}", "use fewer rows")
            return {
                member.filename.removesuffix(".npy"): np.lib.format.read_array(
                    archive.open(member), allow_pickle=False
                )
                for member in members
            }
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"cannot read {path}: {(error.strerror or str(error)).lower()}") from None
    except Exception as error:  # A damaged archive raises errors of many kinds.
        if "allow_pickle" in str(error):
            raise InputError(f"{path} holds pickled objects, which are never loaded") from None
        raise InputError(f"cannot read {path}: it is not an intact .npz file") from None
