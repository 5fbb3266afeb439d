"""What checking a claim produces: checks, steps and the result."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

import sympy
from sympy.logic.boolalg import Boolean

from verify.results import NOT_IN_JSON, Result, Verdict

Evidence = Literal["symbolic", "certified", "sampled"]
STRONGEST_FIRST: tuple[Evidence, ...] = ("symbolic", "certified", "sampled")

# A counterexample: names, and exact numbers or short descriptions as text.
Witness = Mapping[str, str]


def weakest(kinds: Iterable[Evidence | None]) -> Evidence:
    return max((kind for kind in kinds if kind), key=STRONGEST_FIRST.index, default="symbolic")


def strongest(kinds: Iterable[Evidence]) -> Evidence:
    return min(kinds, key=STRONGEST_FIRST.index)


@dataclass(frozen=True)
class Check(Result):
    """A verdict that some checker computed on one statement."""

    text: str
    verdict: Verdict
    evidence: Evidence
    checker: str
    witness: Witness | None = None
    detail: str = ""
    latex: str | None = field(default=None, metadata=NOT_IN_JSON)
    # The textbook rules that the checker trusted.
    relies_on: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.verdict == "fails" and not self.witness:
            raise ValueError(f"the check that {self.text} fails without a witness")

    def __bool__(self) -> bool:
        # Or else `first and second` would drop a failed first check, and `assert` pass any.
        raise TypeError("a check is not True or False: read its verdict, and join checks by commas")


@dataclass(frozen=True)
class Step(Result):
    """One line of a proof. A line that states nothing to check has no verdict."""

    kind: str
    text: str = ""
    why: str = ""
    verdict: Verdict | None = None
    evidence: Evidence | None = None
    checker: str = ""
    detail: str = ""
    depth: int = 0
    formula: Boolean | None = field(default=None, metadata=NOT_IN_JSON)
    typeset: str | None = field(default=None, metadata=NOT_IN_JSON)

    @property
    def latex(self) -> str | None:
        """The statement as mathematics, unless it is prose."""
        return self.typeset if self.formula is None else str(sympy.latex(self.formula))


@dataclass(frozen=True)
class Theorem:
    """A proved implication, free of abbreviations, for other proofs to use."""

    assumptions: tuple[Boolean, ...]
    conclusions: tuple[Boolean, ...]
    # What was shown for the conclusions to be defined as written. SymPy's rewriting of them can
    # ask for more: it turns √(y²z) into |y|√z.
    domain: tuple[Boolean, ...]


@dataclass(frozen=True)
class ClaimResult(Result):
    """A checked claim. `relies_on` has the ids in `claims_used`, then facts and unchecked steps."""

    id: str
    statement: str
    source: str
    verdict: Verdict
    expected: Verdict
    evidence: Evidence | None
    relies_on: tuple[str, ...]
    witness: Witness | None
    seconds: float
    reason: str
    steps: tuple[Step, ...] = field(default=(), metadata=NOT_IN_JSON)
    claims_used: tuple[str, ...] = field(default=(), metadata=NOT_IN_JSON)
    theorem: Theorem | None = field(default=None, metadata=NOT_IN_JSON)

    @property
    def as_expected(self) -> bool:
        return self.verdict == self.expected
