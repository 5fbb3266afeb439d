"""A table file's bytes as text, whichever encoding the spreadsheet chose."""

import codecs
from pathlib import Path

from verify.errors import InputError
from verify.files.reading import read_start

# UTF-32's little-endian mark starts with UTF-16's, so it comes first.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_OTHER_FORMATS = {
    b"PK\x03\x04": "a workbook or a zip archive",
    b"\xd0\xcf\x11\xe0": "an Excel workbook",
    b"\x1f\x8b": "compressed",
    b"%PDF-": "a PDF",
}


def read_text(path: Path, most_megabytes: int) -> str:
    limit = most_megabytes * 10**6
    data = read_start(path, limit)
    if len(data) > limit:
        raise InputError(f"{path} is larger than the limit of {most_megabytes} MB")
    for signature, kind in _OTHER_FORMATS.items():
        if data.startswith(signature):
            raise InputError(f"{path} is {kind}, not text: save the table as CSV")
    try:
        text = _decode(data)
    except UnicodeDecodeError:
        raise InputError(f"{path} is not readable text: save the table as CSV in UTF-8") from None
    if "\0" in text:
        raise InputError(f"{path} holds binary data (a NUL byte): save the table as CSV")
    # Joined files carry marks in the middle, and DOS ended a file with Ctrl-Z.
    return text.replace("\ufeff", "").rstrip("\x1a")


def _decode(data: bytes) -> str:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return data.decode(encoding)
    start = data[:4096]
    if start.count(0) > len(start) // 4:
        return data.decode(
            "utf-16-le" if start[1::2].count(0) > start[::2].count(0) else "utf-16-be"
        )
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        return data.decode("cp1252")
