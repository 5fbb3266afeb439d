"""Reads a table as people really save it: any usual encoding, delimiter and decimal mark."""

import csv
import io
import itertools
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from verify.errors import InputError
from verify.files.table_numbers import Marks, marks_in, with_decimal_points
from verify.files.table_text import read_text

MOST_MEGABYTES = 200
ROWS_SEARCHED_FOR_HEADER = 100

# On a tie the earlier one wins: "1,5;2,5" splits at its commas too.
_DELIMITERS = ("\t", ";", "|", ",", " ")
_SEP_LINE = re.compile(r'"?sep=([^\r\n"])"?[,;\t ]*(?=[\r\n]|$)', re.IGNORECASE)
_LOOKS_NUMERIC = re.compile(
    r"[-+−]?(\d+([.,\s]\d{3})*([.,]\d*)?|[.,]\d+)(e[-+−]?\d+)?", re.IGNORECASE
)
_UNIT = re.compile(
    r"[(\[]?([-–—°]|rad(ians?)?|deg(rees?)?|unitless|dimensionless)?[)\]]?", re.IGNORECASE
)
_TOTAL = re.compile(r"(grand )?(totals?|sum):?", re.IGNORECASE)
_RULE = re.compile(r"(:?-{3,}:?)?")
_END = "\0"


class Row(NamedTuple):
    number: int
    """Counted from 1 at the top of the file, as a spreadsheet shows it."""
    cells: tuple[str, ...]


@dataclass(frozen=True)
class Table:
    """Rows of equal width, without blank rows or columns. Cells are stripped text."""

    path: Path
    header: tuple[str, ...] | None
    rows: tuple[Row, ...]
    delimiter: str
    positions: tuple[int, ...]
    """Each column's place in the file, counted from 1."""

    @property
    def width(self) -> int:
        return len(self.positions)

    def where(self, row: Row, column: int) -> str:
        """A cell's place, to start a message with."""
        name = f" ({self.header[column]})" if self.header and self.header[column] else ""
        return f"{self.path}, row {row.number}, column {self.positions[column]}{name}"

    def numbers(self, columns: Sequence[int]) -> list[list[str]]:
        """These columns row by row, as text whose numerals have a decimal point."""
        marks = [marks_in(row.cells[column] for row in self.rows) for column in columns]
        overall = Marks.NONE
        for mark in marks:
            overall |= mark

        def rewritten(row: Row, column: int, mark: Marks) -> str:
            try:
                return with_decimal_points(row.cells[column], mark, overall, self.delimiter)
            except InputError as error:
                raise InputError(f"{self.where(row, column)}: {error}") from None

        return [
            [rewritten(row, column, mark) for column, mark in zip(columns, marks, strict=True)]
            for row in self.rows
        ]

    def floats(self, columns: Sequence[int]) -> list[list[float]]:
        """These columns row by row, as finite numbers."""
        try:
            plain = [[float(row.cells[column]) for column in columns] for row in self.rows]
            if all(math.isfinite(sum(values)) for values in plain):
                return plain
        except ValueError:
            pass
        return [
            [self._finite(text, row, column) for text, column in zip(texts, columns, strict=True)]
            for row, texts in zip(self.rows, self.numbers(columns), strict=True)
        ]

    def _finite(self, text: str, row: Row, column: int) -> float:
        try:
            value = float(unicodedata.normalize("NFKC", text).replace("−", "-"))
        except ValueError:
            value = math.nan
        if math.isfinite(value):
            return value
        cause = (
            f"{row.cells[column][:40]!r} is not a finite number" if text else "the cell is empty"
        )
        raise InputError(f"{self.where(row, column)}: {cause}")


def read_table(
    path: Path,
    header_score: Callable[[Sequence[str]], int] | None = None,
    most_megabytes: int = MOST_MEGABYTES,
) -> Table:
    """Read a delimited text file that has at least one row of data.

    The header is the first row with the best `header_score` above 0. Without one it is the row
    of names above the first row of numbers, and None if there is no such row.
    """
    text = read_text(path, most_megabytes)
    delimiters: Sequence[str] = _DELIMITERS
    if declared := _SEP_LINE.match(text):
        text, delimiters = text[declared.end() :], [declared[1]]
    starts = {delimiter: _first_rows(text, delimiter) for delimiter in delimiters}
    named = _named_header(starts, header_score) if header_score else None
    if named:
        delimiter, header = named
        first_number = header.number + 1
    else:
        delimiter = max(delimiters, key=lambda each: _regularity(starts[each]))
        first_number = _first_data_row(starts[delimiter])
    try:
        rows = list(_rows(text, delimiter))
    except csv.Error as error:
        raise InputError(f"cannot read {path}: {error}") from None
    if not rows:
        raise InputError(f"{path} is empty")
    above = [row for row in rows[:ROWS_SEARCHED_FOR_HEADER] if row.number < first_number]
    body = rows[len(above) :]
    if body and _TOTAL.fullmatch(next(filter(None, body[-1].cells))):
        body.pop()
    if not body:
        raise InputError(f"{path} has no rows below its header")
    names = named[1].cells if named else _names_among(above, body[0])
    if names and len(body) > 1 and all(map(_UNIT.fullmatch, body[0].cells)):
        names = _with_units(names, body.pop(0).cells)
    return _tidy(path, names, body, delimiter)


def _rows(text: str, delimiter: str) -> Iterator[Row]:
    # A last line of our own shows whether a stray quotation mark swallowed the rest of the file.
    lines = itertools.chain(io.StringIO(text, newline=""), [_END])
    if delimiter == " ":
        lines = (line.strip() for line in lines)  # type: ignore[assignment]
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    for number, record in enumerate(reader, start=1):
        if record == [_END]:
            return
        if record and record[-1].endswith(_END):
            raise csv.Error(f"a quotation mark in row {number} is never closed")
        cells = tuple(map(str.strip, record))
        if any(cells) and not cells[0].startswith("```") and not _is_rule(cells):
            yield Row(number, cells)


def _is_rule(cells: tuple[str, ...]) -> bool:
    """Whether this is a line of dashes, as under the header of a Markdown table."""
    return all(map(_RULE.fullmatch, cells))


def _first_rows(text: str, delimiter: str) -> list[Row]:
    rows: list[Row] = []
    try:
        for row in itertools.islice(_rows(text[: 10**6], delimiter), ROWS_SEARCHED_FOR_HEADER):
            rows.append(row)
    except csv.Error:
        pass  # The full read reports it, if this delimiter is the right one.
    return rows


def _named_header(
    starts: dict[str, list[Row]], score: Callable[[Sequence[str]], int]
) -> tuple[str, Row] | None:
    candidates = [(delimiter, row) for delimiter, rows in starts.items() for row in rows]
    best = max(candidates, key=lambda candidate: score(candidate[1].cells), default=None)
    return best if best and score(best[1].cells) > 0 else None


def _filled(row: Row) -> int:
    return sum(map(bool, row.cells))


def _is_data(row: Row) -> bool:
    numeric = sum(bool(_LOOKS_NUMERIC.fullmatch(cell)) for cell in row.cells)
    return numeric > 0 and 2 * numeric >= _filled(row)


def _regularity(rows: list[Row]) -> tuple[int, int]:
    """How many rows of numbers, and how many rows in all, split into the usual width."""
    split = [row for row in rows if len(row.cells) > 1]
    data = Counter(len(row.cells) for row in split if _is_data(row))
    width, count = data.most_common(1)[0] if data else (0, 0)
    return count, sum(len(row.cells) == width or not data for row in split)


def _first_data_row(rows: list[Row]) -> int:
    data = [row for row in rows if _is_data(row)]
    if not data:
        return rows[0].number + 1 if rows else 0
    usual = Counter(map(_filled, data)).most_common(1)[0][0]
    # A line such as "Samples, 500" above the header is no data.
    names = [row for row in rows if not _is_data(row) and _filled(row) >= usual - 1]
    full = next(row for row in data if _filled(row) >= usual)
    header = next((row for row in names if _filled(row) >= usual), names[0] if names else None)
    if header and header.number < full.number and _filled(header) > 1:
        return header.number + 1
    # Pandas numbers the columns that have no names.
    numbered = [cell for cell in data[0].cells if cell] == [str(n) for n in range(_filled(data[0]))]
    if numbered and _filled(data[0]) > 2 and len(data) > 1:
        return data[1].number
    return data[0].number


def _names_among(above: list[Row], first: Row) -> tuple[str, ...] | None:
    if not above or _filled(above[-1]) < min(max(_filled(first) - 1, 2), _filled(first)):
        return None
    names = above[-1].cells
    # NumPy writes its header as a comment.
    if names[0] == "#" and len(names) > len(first.cells):
        return names[1:]
    return (names[0].removeprefix("# "), *names[1:])


def _with_units(names: tuple[str, ...], units: tuple[str, ...]) -> tuple[str, ...]:
    bare = itertools.chain((unit.strip("()[]-–—") for unit in units), itertools.repeat(""))
    return tuple(
        f"{name} ({unit})" if unit else name for name, unit in zip(names, bare, strict=False)
    )


def _tidy(path: Path, names: tuple[str, ...] | None, body: list[Row], delimiter: str) -> Table:
    width = len(names or body[0].cells)
    rows = []
    for row in body:
        if row.cells == names or (row.cells[0].startswith("# ") and _filled(row) < width):
            continue
        if len(row.cells) != width:
            if any(row.cells[width:]):
                hint = ": put a number with a decimal comma in quotes" if delimiter == "," else ""
                raise InputError(
                    f"{path}, row {row.number}, column {width + 1}: the row has "
                    f"{len(row.cells)} cells, but the table has {width} columns{hint}"
                )
            row = Row(row.number, (row.cells + ("",) * width)[:width])
        rows.append(row)
    if not rows:
        raise InputError(f"{path} has no rows below its header")
    used = [n for n in range(width) if (names and names[n]) or any(row.cells[n] for row in rows)]
    if len(used) < width:
        names = names and tuple(names[n] for n in used)
        rows = [Row(row.number, tuple(row.cells[n] for n in used)) for row in rows]
    return Table(path, names, tuple(rows), delimiter, tuple(n + 1 for n in used))
