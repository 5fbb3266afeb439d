"""The ways in which a file may split into rows: at each delimiter, or sheet by sheet."""

import csv
import io
import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from verify.errors import InputError
from verify.files.reading import read_bytes
from verify.files.table_layout import Row
from verify.files.text import decoded
from verify.files.workbooks import is_workbook, read_sheets

ROWS_SEARCHED_FOR_HEADER = 100

# On a tie the earlier one wins: "1,5;2,5" splits at its commas too.
_DELIMITERS = ("\t", ";", "|", ",", " ")
_SEP_LINE = re.compile(r'"?sep=([^\r\n"])"?[,;\t ]*(?=[\r\n]|$)', re.IGNORECASE)
_RULE = re.compile(r"(:?-{3,}:?)?")
_END = "\0"


@dataclass(frozen=True)
class Splitting:
    delimiter: str
    text: str = ""
    sheet: str | None = None
    cells: Iterable[list[str]] = ()

    @cached_property
    def first_rows(self) -> list[Row]:
        rows: list[Row] = []
        try:
            for row in itertools.islice(self._rows(10**6), ROWS_SEARCHED_FOR_HEADER):
                rows.append(row)
        except csv.Error:
            pass  # The full read reports it, if this delimiter is the right one.
        return rows

    def all_rows(self, path: Path) -> list[Row]:
        try:
            return list(self._rows(len(self.text)))
        except csv.Error as error:
            raise InputError(f"cannot read {path}: {error}") from None

    def quotes_only_words(self, row: Row) -> bool:
        """Whether the row's first cell has quotation marks, and some other cell has none."""
        start = re.escape(f'"{row.cells[0]}"{self.delimiter}')
        line = re.search(rf"[\r\n]{start}[^\r\n]*", self.text)
        return line is not None and line[0].count('"') < 2 * len(row.cells)

    def _rows(self, characters: int) -> Iterator[Row]:
        records = self.cells if self.sheet else _records(self.text[:characters], self.delimiter)
        for number, record in enumerate(records, start=1):
            cells = tuple(map(str.strip, record))
            # Markdown fences a table, and rules off its header.
            if (
                any(cells)
                and not cells[0].startswith("```")
                and not all(map(_RULE.fullmatch, cells))
            ):
                yield Row(number, cells)


def splittings(path: Path, most_megabytes: int) -> list[Splitting]:
    data = read_bytes(path, most_megabytes)
    if not is_workbook(data):
        return _of_text(decoded(path, data))
    found = []
    for name, cells in read_sheets(path, data).items():
        if any(any(row[1:]) for row in cells):
            found.append(Splitting("\t", sheet=name, cells=cells))
        elif any(map(any, cells)):
            # A CSV file that was opened with the wrong delimiter fills only the first column.
            found += _of_text("\n".join(row[0] for row in cells))
    return found or _of_text("")


def _of_text(text: str) -> list[Splitting]:
    if declared := _SEP_LINE.match(text):
        return [Splitting(declared[1], text[declared.end() :])]
    return [Splitting(delimiter, text) for delimiter in _DELIMITERS]


def _records(text: str, delimiter: str) -> Iterator[list[str]]:
    # A last line of our own shows whether a stray quotation mark swallowed the rest of the file.
    lines: Iterable[str] = itertools.chain(io.StringIO(text, newline=""), [_END])
    if delimiter == " ":
        lines = (line.strip() for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    for number, record in enumerate(reader, start=1):
        if record == [_END]:
            return
        if record and record[-1].endswith(_END):
            raise csv.Error(f"a quotation mark in row {number} is never closed")
        yield record
