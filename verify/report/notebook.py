"""Claims and pictures as notebook outputs that a repository browser can show too."""

import io
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from verify.errors import InputError
from verify.ledger.claim import Claim
from verify.ledger.discovery import builtin_ledger
from verify.ledger.ledger import Ledger
from verify.ledger.records import ClaimResult
from verify.ledger.runner import Runner
from verify.report.steps import MARKS, Row, listed, rows_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PICTURE_DPI = 90
PICTURE_COLOURS = 256
# Of LaTeX. The parts of a conjunction share a line if they are shorter than this together.
LONGEST_SHARED_LINE = 160
# A longer theorem or list of axioms is folded until the reader opens it.
LONGEST_UNFOLDED = 200

_MARKUP = re.compile(r"[\\`*_\[\]<>&|~#!$]")
# What would end the formula early, or start a tag.
_LEAVES_MATH = re.compile(r"[$`\n]|<\S")


@dataclass(frozen=True)
class Markdown:
    source: str

    def _repr_markdown_(self) -> str:
        return self.source

    def __repr__(self) -> str:
        return "<typeset text>"


@dataclass(frozen=True)
class Picture:
    png: bytes
    description: str

    def _repr_png_(self) -> tuple[bytes, dict[str, str]]:
        return self.png, {"alt": self.description}

    def __repr__(self) -> str:
        return f"<picture: {self.description}>"


def picture(figure: "Figure", description: str) -> Picture:
    """A small PNG, with no metadata."""
    from PIL import Image

    drawn, packed = io.BytesIO(), io.BytesIO()
    figure.savefig(drawn, format="png", dpi=PICTURE_DPI, bbox_inches="tight")
    colours = Image.open(drawn).convert("RGB")
    colours.quantize(PICTURE_COLOURS, Image.Quantize.MAXCOVERAGE).save(packed, "png", optimize=True)
    return Picture(packed.getvalue(), description)


class Walkthrough:
    """Checks a claim now, and shows its verdict or some of its steps.

    `claim` is an id of the ledger or a function under `@claim`. Text around a claim tells of its
    expected verdict, so any other is an error, unless `strict` is false.
    """

    def __init__(self, claim: str | Callable[[], None], strict: bool = True) -> None:
        declared = getattr(claim, "claim", None)
        if isinstance(declared, Claim):
            self.result = Runner(Ledger([declared], builtin_ledger)).result(declared.id)
        else:
            self.result = _builtin_runner().result(str(claim))
        result = self.result
        if strict and not result.as_expected:
            raise AssertionError(f"{result.id}: {result.verdict}: {result.reason}")

    def _repr_markdown_(self) -> str:
        return _summary(self.result)

    def __repr__(self) -> str:
        return f"<{self.result.id}: {self.result.verdict}>"

    def steps(
        self, start: str | None = None, before: str | None = None, only: Sequence[str] = ()
    ) -> Markdown:
        """The steps from one up to another. Each is named by how `rotaverify prove ID` begins it.

        A name must fit exactly one step, so a changed proof raises and never shifts the selection.
        `only` keeps the steps that begin in one of its ways, each of which must fit some step.
        """
        first = 0 if start is None else self._place(start)
        end = len(self.result.steps) if before is None else self._place(before)
        if first >= end:
            raise InputError(f"{self.result.id} has no steps from {start!r} up to {before!r}")
        chosen: set[int] = set()
        for name in only or [""]:
            places = [place for place in self._places(name) if first <= place < end]
            if not places:
                raise InputError(f"none of these steps of {self.result.id} begins with {name!r}")
            chosen.update(places)
        rows = rows_of(self.result)
        return Markdown("\n\n".join(_step(place + 1, rows[place]) for place in sorted(chosen)))

    def conclusion(self) -> Markdown:
        rows = (row for row in rows_of(self.result) if row.is_conclusion)
        return Markdown("\n\n".join(line for row in rows for line in _lines(row)))

    def _places(self, name: str) -> list[int]:
        lines = (f"{step.kind}: {step.text}" for step in self.result.steps)
        return [place for place, line in enumerate(lines) if line.startswith(name)]

    def _place(self, name: str) -> int:
        places = self._places(name)
        if len(places) != 1:
            raise InputError(f"{len(places)} steps of {self.result.id} begin with {name!r}, not 1")
        return places[0]


@cache
def _builtin_runner() -> Runner:
    """One for all cells, so that a lemma under several claims is checked once."""
    return Runner(builtin_ledger())


def _summary(result: ClaimResult) -> str:
    source = f" ({_text(result.source)})" if result.source else ""
    evidence = f", on {result.evidence} evidence" if result.evidence else ""
    verdict = f"{MARKS[result.verdict]} **{result.verdict}**{evidence}"
    parts = [f"**{_text(result.id)}**{source}: {verdict}", _text(result.statement)]
    if result.theorem:
        parts.append(_folded("Theorem", result.theorem))
    if result.verdict != "holds":
        parts.append(f"*Why:* {_text(result.reason)}")
    if result.witness:
        parts.append(f"*Counterexample:* {_text(listed(result.witness))}")
    if result.values:
        parts.append(f"*Values there:* {_text(listed(result.values))}")
    if result.claims_used:
        parts.append(f"*Rests on:* {_text(', '.join(result.claims_used))}")
    if result.axioms:
        parts.append(_folded("Axioms", "; ".join(result.axioms)))
    for gap in result.unchecked:
        place = f" (in {gap.claim})" * (gap.claim != result.id)
        parts.append(f"*Checked by no machine:* {_text(gap.text + place)}")
    return "\n>\n".join(f"> {part}" for part in parts)


def _folded(title: str, text: str) -> str:
    if len(text) <= LONGEST_UNFOLDED:
        return f"*{title}:* {_text(text)}"
    return f"<details><summary><em>{title}</em></summary>{_text(text)}</details>"


def _step(number: int, row: Row) -> str:
    step, lines = row.step, _lines(row)
    between = " and " if sum(map(len, lines)) < LONGEST_SHARED_LINE else " and  \n&emsp;"
    head = f"{'&emsp;&emsp;' * step.depth}**{number}. {_text(row.label)}**"
    shown = f"{head}&ensp;{between.join(lines)}"
    if step.verdict:
        notes = _text("; ".join(filter(None, (step.checker, step.detail))))
        shown += f" &emsp;{MARKS[step.verdict]} {step.verdict}" + (notes and f" ({notes})")
    if step.why:
        shown += f"  \n{'&emsp;&emsp;' * step.depth}&emsp;*{_text(step.why)}*"
    return shown


def _lines(row: Row) -> list[str]:
    if not row.lines or any(map(_LEAVES_MATH.search, row.lines)):
        return [_text(row.step.text)]
    return [rf"$\displaystyle {line}$" for line in row.lines]


def _text(text: str) -> str:
    """On one line, with nothing that Markdown or MathJax would act on."""
    coded = _MARKUP.sub(lambda match: f"&#{ord(match[0])};", " ".join(str(text).split()))
    # MathJax reads the rendered page, but pairs no delimiters across elements.
    return re.sub(r"&#(36|92);", r"<span>\g<0></span>", coded)
