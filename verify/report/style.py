"""One look for every picture, and saving it."""

import io
from pathlib import Path
from typing import TYPE_CHECKING

from verify.errors import InputError
from verify.files.atomic import check_writable, write_file

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# The palette of Okabe and Ito, which colour-blind readers can tell apart.
BLUE = "#0072B2"
SKY = "#56B4E9"
GREEN = "#009E73"
YELLOW = "#F0E442"
ORANGE = "#E69F00"
VERMILION = "#D55E00"
PURPLE = "#CC79A7"
GREY = "#777777"
BLACK = "#000000"

PICTURE_FORMATS = ("png", "svg", "pdf")


def new_figure(width: float = 7.0, height: float = 4.2) -> "Figure":
    """A figure of this size in inches. It avoids pyplot, so it needs no display."""
    from matplotlib.figure import Figure

    return Figure(figsize=(width, height), layout="constrained")


def check_picture_path(path: Path) -> None:
    if _format_of(path) not in PICTURE_FORMATS:
        endings = ", ".join(f".{ending}" for ending in PICTURE_FORMATS)
        raise InputError(f"cannot draw {path}: a picture's name must end in one of {endings}")
    check_writable(path)


def save_figure(figure: "Figure", path: Path) -> None:
    check_picture_path(path)
    picture = io.BytesIO()
    figure.savefig(picture, format=_format_of(path), dpi=140)
    write_file(path, picture.getvalue())


def _format_of(path: Path) -> str:
    return path.suffix.lower().removeprefix(".")
