"""Telling a table's header from its titles and its data."""

import re
from collections import Counter
from typing import NamedTuple

# In order of preference: beside a "label", a column "y" is a coordinate.
LABEL_NAMES = ("label", "labels", "class", "target", "y")
MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "?")
_ENOUGH_ROWS = 10
_LOOKS_NUMERIC = re.compile(
    r"[-+−]?(\d+([.,\s]\d{3})*([.,]\d*)?|[.,]\d+)(e[-+−]?\d+)?", re.IGNORECASE
)
_ROW_TITLES = {"", "id", "name", "no", "nr", "#", "index", "row", "run", "case", "sample"}


class Row(NamedTuple):
    number: int
    """Counted from 1 at the top of the file, as a spreadsheet shows it."""
    cells: tuple[str, ...]


def filled(row: Row) -> int:
    return sum(map(bool, row.cells))


def is_data(row: Row) -> bool:
    numeric = sum(bool(_LOOKS_NUMERIC.fullmatch(cell)) for cell in row.cells)
    return numeric > 0 and 2 * numeric >= filled(row)


def regularity(rows: list[Row]) -> tuple[int, int]:
    """How many rows of numbers, and how many rows in all, split into the usual width."""
    split = [row for row in rows if len(row.cells) > 1]
    data = Counter(len(row.cells) for row in split if is_data(row))
    width, count = data.most_common(1)[0] if data else (0, 0)
    return count, sum(len(row.cells) == width or not data for row in split)


def first_data_row(rows: list[Row]) -> int:
    data = [row for row in rows if is_data(row)]
    if not data:
        return rows[0].number + 1 if rows else 0
    usual = Counter(map(filled, data)).most_common(1)[0][0]
    # A line such as "Samples, 500" above the header is no data.
    names = [row for row in rows if not is_data(row) and filled(row) >= usual - 1]
    full = next(row for row in data if filled(row) >= usual)
    header = next((row for row in names if filled(row) >= usual), names[0] if names else None)
    if header and header.number < full.number and filled(header) > 1:
        return header.number + 1
    return (
        data[1].number if len(data) > 1 and _names_by_number(data[0], data[1:]) else data[0].number
    )


def _names_by_number(row: Row, below: list[Row]) -> bool:
    """Whether this is a header like pandas' "0,1,2" or "0,1,target", or "400,410,420,label"."""
    numerals = [cell for cell in row.cells if _LOOKS_NUMERIC.fullmatch(cell)]
    words = {n: cell for n, cell in enumerate(row.cells) if cell and cell not in numerals}
    counts = numerals == [str(n) for n in range(len(numerals))]
    if not words:
        return counts and len(numerals) > 2
    columns = {n: {each.cells[n] for each in below if n < len(each.cells)} for n in words}
    if any(word in columns[n] or word.casefold() in MISSING for n, word in words.items()):
        return False
    if any(word.casefold() in LABEL_NAMES for word in words.values()):
        return True
    # A word above numbers is a name. Above other words it is one if enough rows never repeat it.
    above_numbers = all(_LOOKS_NUMERIC.fullmatch(c) for cells in columns.values() for c in cells)
    return counts and (above_numbers or len(below) >= _ENOUGH_ROWS)


def names_among(above: list[Row], first: Row) -> tuple[str, ...] | None:
    if not above or filled(above[-1]) < min(max(filled(first) - 1, 2), filled(first)):
        return None
    names = above[-1].cells
    # NumPy writes its header as a comment.
    if names[0] == "#" and len(names) > len(first.cells):
        return names[1:]
    return (names[0].removeprefix("# "), *names[1:])


def lacks_row_title(names: tuple[str, ...], body: list[Row], quoted: bool, delimiter: str) -> bool:
    """Whether each row starts with a name that the header has no cell for, as R writes them.

    `quoted` says that this first cell has quotation marks, and the numbers after it have none.
    """
    firsts = [row.cells[0] for row in body]
    if any(len(row.cells) != len(names) + 1 for row in body) or len(set(firsts)) < len(firsts):
        return False
    if not any(row.cells[-1] for row in body):
        return False
    worded = not any(map(_LOOKS_NUMERIC.fullmatch, firsts))
    if quoted:
        return worded or all(map(str.isdecimal, firsts))
    # Else the extra cell may be a last column without a name, or come from a decimal comma.
    if names[0].casefold() in _ROW_TITLES or len(body) < (
        2 * _ENOUGH_ROWS if delimiter == "," else 2
    ):
        return False
    return worded or firsts == [str(n + 1) for n in range(len(body))]
