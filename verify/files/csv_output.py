"""CSV that a spreadsheet opens without running anything."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

_PLAIN_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?", re.ASCII)
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def inert(cell: object) -> str:
    """The cell as text, behind an apostrophe if a spreadsheet would take it for a formula."""
    text = "" if cell is None else str(cell)
    bare = text.strip()
    if bare.startswith(_FORMULA_STARTS) and not _PLAIN_NUMBER.fullmatch(bare):
        return f"'{text}"
    return text


def csv_text(header: Sequence[str], rows: Iterable[Sequence[object]], delimiter: str = ",") -> str:
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter)
    writer.writerow(map(inert, header))
    writer.writerows(map(inert, row) for row in rows)
    return text.getvalue()
