"""The HTML report of `rotaverify prove`: one page, with no script and nothing to fetch."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from jinja2 import Environment, PackageLoader, StrictUndefined

from verify.report import graph, steps
from verify.report.contents import Entry
from verify.report.mathml import typeset
from verify.report.steps import MARKS

LONGEST_LABEL = 30
# With more claims than this, each one's steps are folded away.
MOST_UNFOLDED = 5


def render_page(entries: Sequence[Entry], subject: str, notation: str = "") -> str:
    """`subject` says whose claims these are, and `notation` what their letters mean."""
    numbers = {entry: number for number, entry in enumerate(entries)}
    labels = [_label(entry) for entry in entries]
    drawings = graph.draw_graph(
        {numbers[entry]: [numbers[ground] for ground in entry.rests_on] for entry in entries},
        {number: _columns_taken(label) for number, label in enumerate(labels)},
    )
    drawn = sorted(box.node for drawing in drawings for box in drawing.boxes)
    refuted = [entry for entry in entries if entry.result.verdict == "fails"]
    environment = Environment(
        loader=PackageLoader("verify.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(marks=MARKS, steps=steps, typeset=typeset)
    return environment.get_template("report.html").render(
        subject=subject,
        notation=notation,
        entries=entries,
        topics=[(topic, list(run)) for topic, run in groupby(entries, lambda entry: entry.topic)],
        counts=Counter(entry.result.verdict for entry in entries),
        evidence=Counter(entry.result.evidence for entry in entries),
        surprises=[entry for entry in entries if not entry.result.as_expected],
        errata=[entry for entry in refuted if entry.repair],
        unrepaired=[entry for entry in refuted if not entry.repair],
        drawings=drawings,
        drawn=drawn,
        alone=[entries[number] for number in sorted({*numbers.values()} - {*drawn})],
        labels=labels,
        box_height=graph.BOX_HEIGHT,
        box_padding=graph.BOX_PADDING,
        unfolded=len(entries) <= MOST_UNFOLDED,
    )


def _label(entry: Entry) -> str:
    name, verdict = entry.result.id, entry.result.verdict
    short = name if len(name) <= LONGEST_LABEL else f"{name[: LONGEST_LABEL - 1]}…"
    return short if verdict == "holds" else f"{MARKS[verdict]} {short}"


def _columns_taken(label: str) -> int:
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in label)
