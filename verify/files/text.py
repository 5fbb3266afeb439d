"""A table file's bytes as text, whichever encoding the spreadsheet chose."""

import json
import re
from pathlib import Path

from verify.errors import InputError

# With more code pages on offer, chardet takes short Western tables for Greek or Cyrillic.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
# It would take a table that starts with "BMI" for a bitmap, and DOS's final Ctrl-Z for binary data.
_MISLEADING_START = re.compile(rb"[A-Z]{2}")


def decoded(path: Path, data: bytes) -> str:
    import chardet

    sample = data[2 * bool(_MISLEADING_START.match(data)) :].rstrip(b"\x1a")
    found = chardet.detect(sample, include_encodings=_ENCODINGS, max_bytes=len(data) + 1)
    try:
        # UTF-16 without a mark has too few letters for chardet, when it is a table of numbers.
        text = data.decode(found["encoding"] or json.detect_encoding(data[-4:]))
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        kind = "a NUL byte or an unknown encoding" if found["encoding"] else found["mime_type"]
        raise InputError(
            f"{path} holds binary data ({kind}): save the table as CSV in UTF-8, or as .xlsx"
        )
    # Joined files carry marks in the middle.
    return text.replace("\ufeff", "").rstrip("\x1a")
