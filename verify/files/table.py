"""Reads a table as people really save it: a workbook, or text in any usual dialect."""

import itertools
import math
import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from verify.errors import InputError
from verify.files.table_layout import (
    Row,
    filled,
    first_data_row,
    lacks_row_title,
    names_among,
    regularity,
)
from verify.files.table_numbers import Marks, marks_in, with_decimal_points
from verify.files.table_rows import ROWS_SEARCHED_FOR_HEADER, Splitting, splittings

MOST_MEGABYTES = 200

_UNIT = re.compile(
    r"[(\[]?([-–—°]|rad(ians?)?|deg(rees?)?|unitless|dimensionless)?[)\]]?", re.IGNORECASE
)
_TOTAL = re.compile(r"(grand )?(totals?|sum):?", re.IGNORECASE)


@dataclass(frozen=True)
class Table:
    """Rows of equal width, without blank rows or columns. Cells are stripped text."""

    path: Path
    header: tuple[str, ...] | None
    rows: tuple[Row, ...]
    delimiter: str
    positions: tuple[int, ...]
    """Each column's place in the file, counted from 1."""
    sheet: str | None = None
    """The sheet that was read, if the workbook has others."""

    @property
    def width(self) -> int:
        return len(self.positions)

    def where(self, row: Row, column: int) -> str:
        """A cell's place, to start a message with."""
        name = f" ({self.header[column]})" if self.header and self.header[column] else ""
        sheet = f", sheet {self.sheet!r}" if self.sheet else ""
        return f"{self.path}{sheet}, row {row.number}, column {self.positions[column]}{name}"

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
    """Read a delimited text file, or a workbook, that has at least one row of data.

    The header is the first row with the best `header_score` above 0. Without one it is the row
    of names above the first row of numbers, and None if there is no such row.
    """
    ways = splittings(path, most_megabytes)
    named = _named_header(ways, header_score) if header_score else None
    if named:
        way, first_number = named[0], named[1].number + 1
    else:
        way = max(ways, key=lambda each: regularity(each.first_rows))
        first_number = first_data_row(way.first_rows)
    rows = way.all_rows(path)
    if not rows:
        raise InputError(f"{path} is empty")
    above = [row for row in rows[:ROWS_SEARCHED_FOR_HEADER] if row.number < first_number]
    body = rows[len(above) :]
    if body and _TOTAL.fullmatch(next(filter(None, body[-1].cells))):
        body.pop()
    if not body:
        raise InputError(f"{path} has no rows below its header")
    names = named[1].cells if named else names_among(above, body[0])
    if names and len(body) > 1 and all(map(_UNIT.fullmatch, body[0].cells)):
        names = _with_units(names, body.pop(0).cells)
    if names and lacks_row_title(names, body, way.quotes_only_words(body[0]), way.delimiter):
        names = ("", *names)
    table = _tidy(path, names, body, way.delimiter)
    return replace(table, sheet=way.sheet) if len(ways) > 1 else table


def _named_header(
    ways: list[Splitting], score: Callable[[Sequence[str]], int]
) -> tuple[Splitting, Row] | None:
    candidates = [(way, row) for way in ways for row in way.first_rows]
    best = max(candidates, key=lambda candidate: score(candidate[1].cells), default=None)
    return best if best and score(best[1].cells) > 0 else None


def _with_units(names: tuple[str, ...], units: tuple[str, ...]) -> tuple[str, ...]:
    bare = itertools.chain((unit.strip("()[]-–—") for unit in units), itertools.repeat(""))
    return tuple(
        f"{name} ({unit})" if unit else name for name, unit in zip(names, bare, strict=False)
    )


def _tidy(path: Path, names: tuple[str, ...] | None, body: list[Row], delimiter: str) -> Table:
    width = len(names or body[0].cells)
    rows = []
    for row in body:
        if row.cells == names or (row.cells[0].startswith("# ") and filled(row) < width):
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
