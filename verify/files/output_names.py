"""An output whose name promises a known format gets that format, or is refused."""

from collections.abc import Sequence
from pathlib import Path

from verify.errors import InputError

_FORMATS = {
    "a table of text": "csv tsv tab psv",
    "a workbook": "xlsx xlsm xlsb xltx xls ods fods numbers",
    "a data file": "json jsonl ndjson xml yaml yml toml npz npy mat h5 hdf5 hdf nc parquet feather "
    "arrow avro orc arff rds rda rdata sav dta sqlite sqlite3 db",
    "a saved model or object": "pkl pickle joblib pt pth ckpt safetensors onnx keras",
    "a document": "html htm xhtml pdf doc docx odt rtf ppt pptx odp epub md rst tex latex ipynb",
    "a picture": "png svg jpg jpeg gif bmp tif tiff webp eps ps",
    "an archive": "zip gz tgz bz2 xz zst tar 7z rar",
    "a program": "py smt2 lean",
}
_KINDS = {f".{ending}": kind for kind, endings in _FORMATS.items() for ending in endings.split()}


def check_name(path: Path, endings: Sequence[str]) -> None:
    """Refuse a name of a known format other than these. A folder has no `endings`."""
    ending = path.suffix.lower()
    if ending in _KINDS and ending not in endings:
        ours = " or ".join(endings)
        advice = f"end it in {ours}" if ours else "this output is a folder, so leave the ending out"
        raise InputError(
            f"cannot write {path}: that name promises {_KINDS[ending]} ({ending}); {advice}"
        )
