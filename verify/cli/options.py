"""Flags and exit statuses that several commands share."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from verify.errors import InputError
from verify.files.atomic import check_writable
from verify.report.style import check_picture_path

EXIT_STATUS = {"holds": 0, "fails": 1, "undecided": 3}


class _OutputPath(click.Path):
    """A path that is checked before any work starts."""

    def __init__(self, picture: bool) -> None:
        super().__init__(path_type=Path, readable=False)
        self.name = "file"
        self._check = check_picture_path if picture else check_writable

    def convert(self, value: Any, param: Any, ctx: Any) -> Any:
        path = Path(value)
        self._check(path)
        return path


OUTPUT_FILE = _OutputPath(picture=False)
PICTURE_FILE = _OutputPath(picture=True)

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
