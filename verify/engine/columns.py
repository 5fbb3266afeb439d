"""What each column of a user's table is: the labels, an identifier, words, or a feature."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from verify.errors import InputError
from verify.files.table_layout import LABEL_NAMES, MISSING

MOST_CLASSES = 1000
# Up to this many whole numbers or words are classes, however few the rows.
_FEW_CLASSES = 10
_ENOUGH_ROWS = 10
_NUMBER = re.compile(r"[-+−($€£]*[.,]?\d")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*")
_LABEL_WORDS = {*LABEL_NAMES, "species", "variety", "diagnosis", "outcome", "category", "digit"}
_ID_WORDS = {"id", "identifier", "uid", "uuid", "guid", "rowid", "rownames", "unnamed"}
# These name an identifier only if no value repeats.
_COUNTER = re.compile(
    r"(row|obs|observation|sample|case|record|subject|patient|serial|sl|sr|code| )*"
    r"(index|idx|key|no|nr|number)?"
)


@dataclass(frozen=True, eq=False)
class Column:
    heading: str
    position: int
    cells: Sequence[str]

    @property
    def name(self) -> str:
        return self.heading or f"column {self.position}"

    @cached_property
    def words(self) -> list[str]:
        return [word.casefold() for word in _WORD.findall(self.heading)]

    @cached_property
    def values(self) -> set[str | float]:
        """The distinct cells. 1 and 1.0 are one value, and so are "Cat" and "cat"."""
        return {_value(folded(cell)) for cell in set(self.cells)}

    @cached_property
    def is_wordy(self) -> bool:
        return not any(_NUMBER.match(folded(cell)) for cell in set(self.cells))

    @cached_property
    def is_whole(self) -> bool:
        present = self.values.difference(MISSING)
        return all(isinstance(value, float) and value.is_integer() for value in present)

    @cached_property
    def has_fractions(self) -> bool:
        return any(isinstance(value, float) and not value.is_integer() for value in self.values)

    @cached_property
    def is_identifier(self) -> bool:
        if self.has_fractions:
            return False
        if self.words and _ID_WORDS & {self.words[0], self.words[-1]}:
            return True
        if not self.is_whole or _classes_in(self) < len(self.cells):
            return False
        if self.heading == "#" or (self.words and _COUNTER.fullmatch(" ".join(self.words))):
            return True
        low, high = float(min(self.values)), float(max(self.values))
        # Ages and years can run without a gap too, but start neither at 0 or 1 nor so high.
        counts = high - low == len(self.cells) - 1 and (low in (0, 1) or low >= 10**4)
        return counts and len(self.cells) >= _ENOUGH_ROWS

    @property
    def may_be_labels(self) -> bool:
        """For a column that nothing names as the labels."""
        classes = _classes_in(self)
        # A column of remarks is often blank.
        if 5 * self.cells.count("") > len(self.cells):
            return False
        discrete = not self.has_fractions
        return classes == 2 or (discrete and are_classes(classes, len(self.cells), discrete))


def folded(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).casefold()


def are_classes(distinct: int, rows: int, discrete: bool) -> bool:
    """Whether so many distinct values are classes, and not measurements."""
    few = _FEW_CLASSES if discrete else 2
    return 2 <= distinct <= min(max(few, rows // 2), MOST_CLASSES)


def find_column(columns: Sequence[Column], wanted: str, source: object) -> Column:
    """By its name in any case, or else by its place from 1."""
    for key in (lambda each: each.name, lambda each: folded(each.name), lambda e: str(e.position)):
        for column in columns:
            if key(column) in (wanted, folded(wanted.strip())):
                return column
    known = ", ".join(repr(column.name) for column in columns[:70])
    raise InputError(f"{source} has no column {wanted!r}; its columns are {known}")


def find_labels(columns: Sequence[Column], source: object) -> tuple[Column, bool]:
    """The column of labels, and whether there was another that could have been."""
    by_name = {folded(column.name): column for column in reversed(columns)}
    named = next((by_name[name] for name in LABEL_NAMES if name in by_name), None)
    # In "x, y, species" the y is a coordinate.
    if named and (named is not by_name.get("y") or "x" not in by_name or _classes_in(named) <= 2):
        return named, False
    last = next((each for each in reversed(columns) if not each.is_identifier), columns[-1])
    rivals = [
        each
        for each in columns
        if each is not last
        and each.may_be_labels
        and (
            _sounds_like_labels(each)
            or (each.is_wordy and all(each.cells) and not each.is_identifier)
        )
    ]
    likely = [each for each in rivals if _sounds_like_labels(each)]
    if last.may_be_labels and (_sounds_like_labels(last) or _classes_in(last) == 2):
        return last, bool(likely) and not _sounds_like_labels(last)
    if last.may_be_labels and not likely and not (rivals and _is_a_measure(last)):
        return last, bool(rivals)
    if len(chosen := likely or rivals) > 1:
        listed = " or ".join(repr(column.name) for column in chosen[:8])
        raise InputError(f"{source}: the labels could be {listed}. Name them with --label")
    return (chosen[0], True) if chosen else (named or last, False)


def _classes_in(column: Column) -> int:
    return len(column.values.difference(MISSING))


def _sounds_like_labels(column: Column) -> bool:
    return column.words != ["y"] and bool(_LABEL_WORDS.intersection(column.words))


def _is_a_measure(column: Column) -> bool:
    """Classes repeat, and numbered ones count up from about 0."""
    values = column.values.difference(MISSING)
    if 2 * len(values) > len(column.cells):
        return True
    if not column.is_whole:
        return False
    low, high = float(min(values)), float(max(values))
    return abs(low) > 1 or high - low >= len(values)


def _value(cell: str) -> str | float:
    if cell in MISSING:
        return cell
    try:
        return float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        return cell
