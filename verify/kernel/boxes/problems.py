"""A claim with its box, read from text."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from verify.errors import InputError
from verify.kernel.boxes.goals import Box
from verify.kernel.constants import as_text, check_constants, read_constant, sign
from verify.terms.grammar import RELATIONS, Reader
from verify.terms.term import Term
from verify.terms.tokens import Source, tokenize

MAX_VARIABLES = 30


@dataclass(frozen=True)
class Problem:
    """`excess` > 0 (if `strict`) or ≥ 0 on `box`. It is the greater side minus the lesser."""

    excess: Term
    strict: bool
    box: Box


def read_problem(claim: str, ranges: Mapping[str, tuple[str, str]]) -> Problem:
    if not isinstance(claim, str):
        raise InputError(f"the claim must be text such as 'x < 1', not {type(claim).__name__}")
    if len(ranges) > MAX_VARIABLES:
        raise InputError(f"{len(ranges)} variables are past the limit of {MAX_VARIABLES}")
    box: dict[str, tuple[Term, Term]] = {}
    for typed, (low, high) in ranges.items():
        name = _variable_name(typed)
        if name in box:
            raise InputError(f"the variable {name} has two ranges")
        box[name] = ordered_ends(
            name,
            read_constant(low, f"the lower end of {name}"),
            read_constant(high, f"the upper end of {name}"),
        )
    reader = Reader(Source(claim, "the claim"), box)
    left = reader.sum()
    if reader.next.kind not in RELATIONS:
        raise reader.unexpected("one of <, <=, > and >=")
    relation = reader.take().kind
    right = reader.sum()
    if reader.next.kind in RELATIONS:
        raise reader.source.error(reader.next.start, "give one inequality at a time")
    reader.expect("end")
    for side in (left, right):
        check_constants(reader, side)
    return compare(left, relation, right, box)


def compare(left: Term, relation: str, right: Term, box: Box) -> Problem:
    return Problem(left - right if ">" in relation else right - left, "=" not in relation, box)


def ordered_ends(name: str, low: Term, high: Term) -> tuple[Term, Term]:
    """The ends of a range, as one term twice if they are equal."""
    order = 0 if low is high else sign(high - low)
    if order is None:
        raise InputError(f"cannot tell which end of the range of {name} is the greater")
    if order < 0:
        raise InputError(f"the range of {name} is reversed: give the lower end first")
    return (low, high) if order else (low, low)


def ends_as_text(name: str, ends: object) -> tuple[str, str]:
    """A range given in Python."""
    is_sequence = isinstance(ends, tuple | list) or getattr(ends, "ndim", 0) == 1
    pair = list(ends) if is_sequence and isinstance(ends, Iterable) else []
    if len(pair) != 2:
        raise InputError(f'the range of {name} must be a pair of ends, such as ("0", "pi/2")')
    return as_text(pair[0], f"the lower end of {name}"), as_text(
        pair[1], f"the upper end of {name}"
    )


def split_ranges(texts: Iterable[str]) -> dict[str, tuple[str, str]]:
    """Texts such as "x in [a, b]" or "x, y in [a, b]" as each variable's two ends, as typed."""
    ranges: dict[str, tuple[str, str]] = {}
    for text in texts:
        names, ends = _split_range(Source(text, "--for"))
        for name in names:
            if name in ranges:
                raise InputError(f"the variable {name} has two ranges")
            ranges[name] = ends
    return ranges


def _split_range(source: Source) -> tuple[list[str], tuple[str, str]]:
    reader = Reader(source)
    names = []
    while reader.next.kind == "name":
        names.append(reader.take().text)
        if reader.next.kind != ",":
            break
        reader.take()
    if not names or reader.next.text != "in":
        raise reader.unexpected('a range such as "x in [0, 1]"')
    reader.take()
    marks = []
    for mark in ("[", ",", "]"):
        if reader.next.kind in ("(", ")"):
            problem = "a range includes both ends: write it as [a, b]"
            raise source.error(reader.next.start, problem)
        marks.append(reader.expect(mark).start)
        if mark != "]":
            reader.sum()
    reader.expect("end")
    low, high = source.text[marks[0] + 1 : marks[1]], source.text[marks[1] + 1 : marks[2]]
    return names, (low.strip(), high.strip())


def _variable_name(typed: str) -> str:
    first, *rest = tokenize(Source(typed, "a variable's name"))
    if first.kind != "name" or len(rest) > 1:
        raise InputError(f"{typed[:30]!r} is not a name for a variable")
    if first.text == "pi":
        raise InputError("pi is a constant, and cannot be given a range")
    return first.text
