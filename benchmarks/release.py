"""The first release, taken from git history, for the benchmarks that compare with it."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FIRST_RELEASE = "ee29d87"


@contextmanager
def first_release() -> Iterator[Path]:
    """A temporary folder that holds the first release's source."""
    archive = subprocess.run(["git", "archive", FIRST_RELEASE], cwd=ROOT, capture_output=True)
    if archive.returncode:
        raise SystemExit(f"this benchmark needs a git clone that has the commit {FIRST_RELEASE}")
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
        yield Path(folder)


def environment(source: Path) -> dict[str, str]:
    """For a process that imports `verify` and `proofs` from `source`. Start it there, too."""
    return {**os.environ, "PYTHONPATH": str(source)}
