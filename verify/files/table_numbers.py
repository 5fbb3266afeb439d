"""Numbers in cells: decimal marks are told by the evidence, and ambiguous forms are refused."""

import re
import unicodedata
from collections.abc import Iterable
from enum import Flag, auto

from verify.errors import InputError

_SPACES = " \u00a0\u2009\u202f'’"
_NUMERAL = re.compile(rf"(?<![\d.,])(?:\d{{1,3}}(?:[{_SPACES}]\d{{3}})+(?!\d)[\d.,]*|[\d.,]*\d)")
_WITHOUT_SPACES = str.maketrans("", "", _SPACES)
# Spreadsheets can show a negative number in brackets.
_ACCOUNTING = re.compile(r"\([\d.,]+\)")
_PLAIN = r"(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?(?:°|%|deg(?:rees?)?|rad(?:ians?)?)?"
_DASHES = str.maketrans(dict.fromkeys("−–—‐‑‒", "-"))
# Each of these would pass as arithmetic. The first is any tolerance, as in "pi/4 +- 0.1".
_TWO_READINGS = {
    re.compile(r".*[\w.)°](\+/?-|-/?\+|[±∓]).*"): "a value with a tolerance",
    re.compile(rf"\(?[-+]?{_PLAIN}-+{_PLAIN}\)?(°|deg)?"): "a range or a difference",
    re.compile(rf"[-+]?{_PLAIN}[(\[][\d.]+[)\]](e[-+]?\d+)?(°|deg|rad)?"): (
        "a value with its uncertainty, or a product"
    ),
}
_TAKES_COMMAS = re.compile(r"(min|max)\s*\(", re.IGNORECASE)


class Marks(Flag):
    """What numerals show of the convention that they were written in."""

    NONE = 0
    DECIMAL_POINT = auto()
    DECIMAL_COMMA = auto()
    THOUSANDS_POINT = auto()
    THOUSANDS_COMMA = auto()
    UNCLEAR_POINT = auto()
    UNCLEAR_COMMA = auto()


_POINT_STYLE = Marks.DECIMAL_POINT | Marks.THOUSANDS_COMMA
_COMMA_STYLE = Marks.DECIMAL_COMMA | Marks.THOUSANDS_POINT
_FORMS = (
    (re.compile(r"[1-9]\d{0,2}\.\d{3}"), Marks.UNCLEAR_POINT),
    (re.compile(r"[1-9]\d{0,2},\d{3}"), Marks.UNCLEAR_COMMA),
    (re.compile(r"\d*\.\d+"), Marks.DECIMAL_POINT),
    (re.compile(r"\d*,\d+"), Marks.DECIMAL_COMMA),
    (re.compile(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?"), Marks.THOUSANDS_COMMA),
    (re.compile(r"[1-9]\d{0,2}(\.\d{3})+(,\d+)?"), Marks.THOUSANDS_POINT),
)


def marks_in(cells: Iterable[str]) -> Marks:
    found = {
        _mark_of(numeral.translate(_WITHOUT_SPACES))
        for cell in cells
        if not _TAKES_COMMAS.search(cell)
        for numeral in _NUMERAL.findall(cell)
    }
    return Marks(sum(mark.value for mark in found))


def with_decimal_points(cell: str, column: Marks, table: Marks, delimiter: str) -> str:
    """The cell with each numeral written as 1234.5. One that reads two ways is refused."""
    if _TAKES_COMMAS.search(cell):
        return cell
    if _ACCOUNTING.fullmatch(cell):
        raise InputError(f"{cell} is ambiguous: write -{cell[1:-1]} or {cell[1:-1]}")

    def rewrite(match: re.Match[str]) -> str:
        numeral = match[0].translate(_WITHOUT_SPACES)
        mark = _mark_of(numeral)
        if mark is Marks.UNCLEAR_POINT:
            mark = _settle_point(column, table)
        elif mark is Marks.UNCLEAR_COMMA:
            mark = _settle_comma(column, table, delimiter)
        if mark in (Marks.UNCLEAR_POINT, Marks.UNCLEAR_COMMA):
            whole, rest = re.split("[.,]", numeral)
            raise InputError(
                f"{numeral} is ambiguous: write {whole}.{rest}0 for the decimal "
                f"or {whole}{rest} for the whole number"
            )
        if mark & _COMMA_STYLE:
            return numeral.replace(".", "").replace(",", ".")
        return numeral.replace(",", "") if mark else numeral

    text = _NUMERAL.sub(rewrite, cell)
    # A cell that starts with = is a formula, and does mean arithmetic.
    if not text.startswith("="):
        bare = unicodedata.normalize("NFKC", text).translate(_DASHES).lower().removeprefix("'")
        bare = "".join(bare.split())
        for form, reading in _TWO_READINGS.items():
            if form.fullmatch(bare):
                raise InputError(
                    f"{cell} looks like {reading}, so it is ambiguous: give one number"
                )
    return text


def _mark_of(numeral: str) -> Marks:
    return next((mark for form, mark in _FORMS if form.fullmatch(numeral)), Marks.NONE)


def _settle_point(column: Marks, table: Marks) -> Marks:
    if not table & (_COMMA_STYLE | Marks.UNCLEAR_COMMA):
        return Marks.DECIMAL_POINT
    if column & _POINT_STYLE and not column & _COMMA_STYLE:
        return Marks.DECIMAL_POINT
    if table & _POINT_STYLE and not table & _COMMA_STYLE:
        return Marks.DECIMAL_POINT
    if column & Marks.THOUSANDS_POINT and not column & _POINT_STYLE:
        return Marks.THOUSANDS_POINT
    return Marks.UNCLEAR_POINT


def _settle_comma(column: Marks, table: Marks, delimiter: str) -> Marks:
    if column & _COMMA_STYLE and not column & _POINT_STYLE:
        return Marks.DECIMAL_COMMA
    if column & Marks.THOUSANDS_COMMA and not column & _COMMA_STYLE:
        return Marks.THOUSANDS_COMMA
    # Spreadsheets separate cells by semicolons where the comma is the decimal mark.
    if not table & _POINT_STYLE and (table & _COMMA_STYLE or delimiter == ";"):
        return Marks.DECIMAL_COMMA
    return Marks.UNCLEAR_COMMA
