"""A user's own samples, from a table or an .npz file."""

import hashlib
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from verify.engine.archives import is_archive, read_archive
from verify.engine.arrays import Array, real_array
from verify.errors import InputError
from verify.files.table import Table, read_table

# In order of preference: beside a "label", a column "y" is a coordinate.
LABEL_NAMES = ("label", "labels", "class", "target", "y")
_MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "?")
_NUMBER = re.compile(r"[-+−($€£]*[.,]?\d")


@dataclass(frozen=True, eq=False)
class Dataset:
    x: Array
    y: Array  # −1 or 1
    features: tuple[str, ...] = ("x₁", "x₂")
    classes: tuple[str, str] = ("−1", "+1")
    notes: tuple[str, ...] = ()  # what the reader guessed or left out

    def take(self, rows: Array | slice) -> "Dataset":
        return Dataset(self.x[rows], self.y[rows], self.features, self.classes)

    def fingerprint(self) -> str:
        return hashlib.sha256(np.column_stack([self.x, self.y]).astype("<f8").tobytes()).hexdigest()


def read_dataset(path: Path, label: str | None = None) -> Dataset:
    """Of the two classes, the lesser number or the earlier word becomes −1."""
    if is_archive(path):
        return _from_arrays(path, read_archive(path), label)
    return _from_table(read_table(path), label)


def _from_arrays(path: Path, arrays: dict[str, Array], label: str | None) -> Dataset:
    names = list(arrays)
    x_at, y_at = _find(names, ["x"]), _find(names, [label] if label else LABEL_NAMES)
    if x_at is None or y_at is None:
        held = ", ".join(map(repr, names)) or "none"
        raise InputError(f"{path} must hold the arrays x and {label or 'y'}, and it holds {held}")
    x, labels = real_array(arrays[names[x_at]], f"{path}: x", 2), arrays[names[y_at]]
    if labels.shape not in ((len(x),), (len(x), 1)):
        raise InputError(f"{path}: x has {len(x)} rows, but the labels have shape {labels.shape}")
    labels = labels.ravel()
    if labels.dtype.kind != "U":
        labels = real_array(labels, f"{path}: {names[y_at]}", 1)
    y, classes = _two_classes(labels, f"{path}: {names[y_at]}")
    return Dataset(x, y, tuple(f"x{n + 1}" for n in range(x.shape[1])), classes)


def _from_table(table: Table, label: str | None) -> Dataset:
    header = table.header or ("",) * table.width
    names = [name or f"column {at}" for name, at in zip(header, table.positions, strict=True)]
    cells = [[_folded(row.cells[n]) for row in table.rows] for n in range(table.width)]
    wordy = [n for n in range(table.width) if not any(map(_NUMBER.match, cells[n]))]
    label_at, notes = _named_column(table, names, label), []
    if label_at is None or (not label and _is_coordinate(names, label_at, cells[label_at])):
        label_at = table.width - 1
        pairs = [n for n in wordy if len(set(cells[n]) - {""}) == 2 and all(cells[n])]
        if len(set(cells[-1])) != 2 and len(pairs) == 1:
            label_at = pairs[0]
            notes.append(f"{names[label_at]!r} was taken for the labels; --label names another")
    notes += [f"{names[n]!r} holds no numbers, and was left out" for n in wordy if n != label_at]
    # Pandas and R write the rows' numbers in a first column without a name.
    numbered = not header[0] and all(header[1:])
    columns = [n for n in range(numbered, table.width) if n != label_at and n not in wordy]
    if not columns:
        raise InputError(f"{table.path} needs a column of labels and at least one of features")
    x = np.array(table.floats(columns))
    labels = _labels(table, label_at, cells[label_at])
    y, classes = _two_classes(labels, f"{table.path}: {names[label_at]!r}")
    return Dataset(x, y, tuple(names[n] for n in columns), classes, tuple(notes))


def _is_coordinate(names: list[str], column: int, cells: list[str]) -> bool:
    """Whether this is the y of a table like "x, y, species". 1 and 1.0 count as one value."""
    if names[column].casefold() != "y" or _find(names, ["x"]) is None:
        return False
    values: set[str | float] = set()
    for cell in set(cells).difference(_MISSING):
        try:
            values.add(float(cell.replace(",", ".").replace("−", "-")))
        except ValueError:
            values.add(cell)
    return len(values) > 2


def _folded(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).casefold()


def _named_column(table: Table, names: list[str], label: str | None) -> int | None:
    found = _find(names, [label] if label else LABEL_NAMES)
    if found is not None or not label:
        return found
    if label in map(str, table.positions):
        return table.positions.index(int(label))
    known = ", ".join(map(repr, names))
    raise InputError(f"{table.path} has no column {label!r}; its columns are {known}")


def _find(names: Sequence[str], wanted: Sequence[str]) -> int | None:
    folded = [name.casefold() for name in names]
    return next((folded.index(w.casefold()) for w in wanted if w.casefold() in folded), None)


def _labels(table: Table, column: int, words: list[str]) -> Array:
    for row, word in zip(table.rows, words, strict=True):
        if word in _MISSING:
            raise InputError(f"{table.where(row, column)}: the label is missing")
    try:
        return np.array(table.floats([column])).ravel()
    except InputError:
        # One word among numbers is a mistake, not a class.
        if any(word.lstrip("+-−").replace(".", "").isdecimal() for word in words):
            raise
    return np.array(words, dtype=object)


def _two_classes(labels: Array, name: str) -> tuple[Array, tuple[str, str]]:
    classes, indices = np.unique(labels, return_inverse=True)
    shown = [f"{each:g}" if isinstance(each, float) else str(each)[:40] for each in classes[:4]]
    if len(classes) != 2:
        listed = ", ".join(map(repr, shown)) + (", ..." if len(classes) > 4 else "")
        raise InputError(
            f"{name} must hold labels of two classes, but it has {len(classes)}: {listed}. "
            "--label names the labels"
        )
    return 2.0 * indices - 1, (shown[0], shown[1])
