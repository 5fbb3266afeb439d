"""The sheets of a workbook (.xlsx, .xls or .ods), as rows of text."""

import io
from pathlib import Path

from verify.errors import InputError

MOST_CELLS = 20_000_000
# A zip archive, and Excel's older container.
_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def is_workbook(data: bytes) -> bool:
    return data.startswith(_SIGNATURES)


def read_sheets(path: Path, data: bytes) -> dict[str, list[list[str]]]:
    """Each visible sheet from its cell A1. A formula gives the value that was saved with it."""
    from python_calamine import CalamineError, SheetTypeEnum, SheetVisibleEnum, load_workbook

    sheets, cells = {}, 0
    try:
        book = load_workbook(io.BytesIO(data))
        for about in book.sheets_metadata:
            if (about.typ, about.visible) != (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible):
                continue
            sheet = book.get_sheet_by_name(about.name)
            cells += (sheet.total_height + 1) * (sheet.total_width + 1)
            if cells > MOST_CELLS:
                raise InputError(f"{path} spans more cells than the limit of {MOST_CELLS:,}")
            rows = sheet.to_python(skip_empty_area=False)
            sheets[about.name] = [list(map(_text, row)) for row in rows]
    except (CalamineError, OSError) as error:
        raise InputError(
            f"cannot read {path} as a workbook ({error}): save the table as .xlsx or CSV"
        ) from None
    return sheets


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    # A float's shortest form is the number as it was typed.
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)
