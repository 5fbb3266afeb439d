"""A user's own samples, from a table, a workbook or an .npz file."""

import hashlib
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from verify.engine.archives import is_archive, read_archive
from verify.engine.arrays import Array, real_array
from verify.engine.columns import (
    MOST_CLASSES,
    Column,
    are_classes,
    find_column,
    find_labels,
    folded,
)
from verify.errors import InputError
from verify.files.table import Table, read_table
from verify.files.table_layout import LABEL_NAMES, MISSING


@dataclass(frozen=True, eq=False)
class Dataset:
    x: Array
    y: Array  # −1 or 1 for two classes; for more, each class's place from 0
    features: tuple[str, ...] = ("x₁", "x₂")
    classes: tuple[str, ...] = ("−1", "+1")
    notes: tuple[str, ...] = ()  # what the reader guessed or left out

    def take(self, rows: Array | slice) -> "Dataset":
        return Dataset(self.x[rows], self.y[rows], self.features, self.classes)

    def fingerprint(self) -> str:
        return hashlib.sha256(np.column_stack([self.x, self.y]).astype("<f8").tobytes()).hexdigest()

    @property
    def class_numbers(self) -> Array:
        """Each row's place in `classes`."""
        return np.maximum(self.y, 0).astype(int)


def read_dataset(
    path: Path, label: str | None = None, drop: Sequence[str] = (), keep: Sequence[str] = ()
) -> Dataset:
    """The classes come in order of number or word. `keep` makes an identifier a feature."""
    if is_archive(path):
        return _from_arrays(path, read_archive(path), label, drop, keep)
    return _from_table(read_table(path), label, drop, keep)


def _from_arrays(
    path: Path,
    arrays: dict[str, Array],
    label: str | None,
    drop: Sequence[str],
    keep: Sequence[str],
) -> Dataset:
    names = {name.casefold(): name for name in reversed(arrays)}
    wanted = [label.casefold()] if label else LABEL_NAMES
    y_name = next((names[name] for name in wanted if name in names), None)
    if "x" not in names or y_name is None:
        held = ", ".join(map(repr, arrays)) or "none"
        raise InputError(f"{path} must hold the arrays x and {label or 'y'}, and it holds {held}")
    x, labels = real_array(arrays[names["x"]], f"{path}: x", 2), arrays[y_name]
    if labels.shape not in ((len(x),), (len(x), 1)):
        raise InputError(f"{path}: x has {len(x)} rows, but the labels have shape {labels.shape}")
    labels = labels.ravel()
    if labels.dtype.kind != "U":
        labels = real_array(labels, f"{path}: {y_name}", 1)
    y, classes = _classes(labels, labels, f"{path}: {y_name}")
    columns = [Column(f"x{n + 1}", n + 1, ()) for n in range(x.shape[1])]
    dropped, _ = _chosen(columns, drop, keep, path)
    if not (used := [column for column in columns if column not in dropped]):
        raise InputError(f"--drop leaves {path} no features")
    x = np.ascontiguousarray(x[:, [column.position - 1 for column in used]])
    return Dataset(x, y, tuple(column.name for column in used), classes, _lone_classes(y, classes))


def _from_table(
    table: Table, label: str | None, drop: Sequence[str], keep: Sequence[str]
) -> Dataset:
    header, path = table.header or ("",) * table.width, table.path
    cells = zip(*(row.cells for row in table.rows), strict=True)
    columns = [Column(*parts) for parts in zip(header, table.positions, cells, strict=True)]
    dropped, kept = _chosen(columns, drop, keep, path)
    offered = [column for column in columns if column not in dropped]
    if len(offered) < 2:
        raise InputError(f"{path} needs a column of labels and at least one of features")
    labels, guessed = (
        (find_column(columns, label, path), False) if label else find_labels(offered, path)
    )
    if labels in dropped:
        raise InputError(f"--label and --drop both name {labels.name!r}")
    notes = [f"the sheet {table.sheet!r} was read"] * bool(table.sheet)
    notes += [f"{labels.name!r} was taken for the labels; --label names another"] * guessed
    # Pandas and R write the rows' names in a first column that has no name itself.
    row_names = columns[0] if not header[0] and all(header[1:]) else None
    features = []
    for column in offered:
        if column is labels:
            continue
        if column.is_wordy and column not in kept:
            notes.append(f"{column.name!r} holds no numbers, and was left out")
        elif (column is row_names or column.is_identifier) and column not in kept:
            flag = f"--keep {shlex.quote(column.name)}"
            notes.append(
                f"{column.name!r} looks like an id or index, and was left out; {flag} keeps it"
            )
        else:
            features.append(column)
    if not features:
        raise InputError(
            "; ".join([f"{path} needs a column of labels and at least one of features", *notes])
        )
    x = np.array(table.floats([columns.index(column) for column in features]))
    keys = _label_keys(table, columns.index(labels), labels)
    y, classes = _classes(keys, np.array(labels.cells, object), f"{path}: {labels.name!r}")
    return Dataset(
        x,
        y,
        tuple(column.name for column in features),
        classes,
        (*notes, *_lone_classes(y, classes)),
    )


def _chosen(
    columns: list[Column], drop: Sequence[str], keep: Sequence[str], path: Path
) -> tuple[set[Column], set[Column]]:
    """The columns to drop and to keep. One text may list several, with commas between them."""
    names = {folded(column.name) for column in columns}
    dropped, kept = (
        {
            find_column(columns, name, path)
            for text in texts
            for name in ([text] if folded(text) in names else text.split(","))
        }
        for texts in (drop, keep)
    )
    for column in dropped & kept:
        raise InputError(f"--drop and --keep both name {column.name!r}")
    return dropped, kept


def _label_keys(table: Table, place: int, column: Column) -> Array:
    words = [folded(cell) for cell in column.cells]
    for row, word in zip(table.rows, words, strict=True):
        if word in MISSING:
            raise InputError(f"{table.where(row, place)}: the label is missing")
    try:
        return np.array(table.floats([place])).ravel()
    except InputError:
        # One word among numbers is a mistake, not a class.
        if any(word.lstrip("+-−").replace(".", "").isdecimal() for word in words):
            raise
    return np.array(words, dtype=object)


def _classes(keys: Array, spellings: Array, name: str) -> tuple[Array, tuple[str, ...]]:
    distinct, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
    numeric = keys.dtype.kind == "f"
    shown = [f"{key:.15g}" for key in distinct] if numeric else list(map(str, spellings[firsts]))
    if not are_classes(len(distinct), len(keys), not numeric or bool((distinct % 1 == 0).all())):
        listed = ", ".join(repr(each[:40]) for each in shown[:4]) + ", ..." * (len(shown) > 4)
        raise InputError(
            f"{name} must hold labels of 2 to {MOST_CLASSES:,} classes that repeat, but it has "
            f"{len(distinct):,} in {len(keys):,} rows: {listed}. --label names the labels"
        )
    return 2.0 * places - 1 if len(distinct) == 2 else places.astype(float), tuple(shown)


def _lone_classes(y: Array, classes: tuple[str, ...]) -> tuple[str, ...]:
    """A mistyped label would otherwise pass as one more class."""
    lone = np.flatnonzero(np.bincount(y.astype(int)) == 1) if len(classes) > 2 else ()
    return tuple(f"the class {classes[n][:40]!r} has one row: is it mistyped?" for n in lone[:3])
