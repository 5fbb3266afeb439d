"""Flags and exit statuses that several commands share."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click

from verify.errors import InputError
from verify.files.atomic import check_writable
from verify.files.output_names import check_name
from verify.report.style import check_picture_path

EXIT_STATUS = {"holds": 0, "fails": 1, "undecided": 3}


class _OutputPath(click.Path):
    """A path that is checked before any work starts."""

    def __init__(self, check: Callable[[Path], None]) -> None:
        super().__init__(path_type=Path, readable=False)
        self.name = "file"
        self._check = check

    def convert(self, value: Any, param: Any, ctx: Any) -> Any:
        path = Path(value)
        self._check(path)
        return path


def output_file(*endings: str) -> click.Path:
    """A file in one of these formats. A name that promises another known format is refused."""

    def check(path: Path) -> None:
        check_name(path, endings)
        check_writable(path)

    return _OutputPath(check)


def _check_folder(path: Path) -> None:
    if not os.path.isdir(path):
        check_name(path, ())


OUTPUT_FOLDER = _OutputPath(_check_folder)
TABLE_FILE = output_file(".csv", ".tsv")
PICTURE_FILE = _OutputPath(check_picture_path)

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
set_option = click.option(
    "--set", "assignments", multiple=True, metavar="KEY=VALUE", help="An optimizer setting."
)


def split_assignments(assignments: Iterable[str]) -> dict[str, str]:
    """The values of `--set`, as text."""
    settings: dict[str, str] = {}
    for assignment in assignments:
        key, _, value = (part.strip() for part in assignment.partition("="))
        if not (key and value):
            raise InputError(f"--set takes KEY=VALUE, such as lr=0.01, not {assignment!r}")
        if key in settings:
            raise InputError(f"--set gives {key} twice")
        settings[key] = value
    return settings
