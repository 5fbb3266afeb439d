"""CSV that a spreadsheet opens without running anything."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from verify.files.atomic import write_file

_PLAIN_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?", re.ASCII)
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def inert(cell: object) -> str:
    """The cell as text, behind an apostrophe if a spreadsheet would take it for a formula."""
    text = "" if cell is None else str(cell)
    bare = text.strip()
    if bare.startswith(_FORMULA_STARTS) and not _PLAIN_NUMBER.fullmatch(bare):
        return f"'{text}"
    return text


def csv_text(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(inert, header))
    writer.writerows(map(inert, row) for row in rows)
    return text.getvalue()


def write_table(path: Path, table: str | bytes) -> None:
    """Write this CSV, with tabs for its commas if the name ends in .tsv."""
    if path.suffix.lower() == ".tsv":
        commas, tabs = table if isinstance(table, str) else table.decode(), io.StringIO()
        mark = "\ufeff" * commas.startswith("\ufeff")
        rows = csv.reader(io.StringIO(commas.removeprefix(mark), newline=""))
        csv.writer(tabs, delimiter="\t").writerows(rows)
        table = mark + tabs.getvalue()
    write_file(path, table)
