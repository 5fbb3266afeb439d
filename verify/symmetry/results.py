"""What a symmetry check returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from verify.results import NOT_IN_JSON, Result
from verify.symmetry.groups import Array

SymmetryVerdict = Literal["holds", "holds-to-precision", "fails", "unstable", "vacuous"]

WORST_FIRST: tuple[SymmetryVerdict, ...] = (
    "fails",
    "unstable",
    "vacuous",
    "holds-to-precision",
    "holds",
)


@dataclass(frozen=True)
class Counterexample(Result):
    """Parameters are flat, row by row. The four arrays are None where they would be long."""

    source: str
    shape: tuple[int, ...]
    gradient_scale: float
    transformation: Mapping[str, Any]
    # "iterates", "forward map" or "decision boundary"
    differs: str
    step: int
    gap: float
    start: list[float] | None
    # What the original run was given at each step.
    gradients: list[list[float]] | None
    # The original run's parameters, transformed, and the transformed run's.
    expected: list[float] | None
    actual: list[float] | None
    code: str
    replay: str
    # The first array that parts at that step.
    parameter: str
    # The problem in words.
    problem: str


@dataclass(frozen=True)
class NetworkAgreement(Result):
    """The greatest differences in the trained networks' outputs, relative to their size."""

    forward_residual: float
    boundary_residual: float
    boundary_points: int


@dataclass(frozen=True, eq=False)
class Trace:
    """One trial step by step, for drawing. Distances are shares of the distance moved."""

    description: str
    # The original run, transformed, and the run on the transformed problem.
    expected: Array
    actual: Array
    gaps: Array
    floors: Array


@dataclass(frozen=True)
class GroupResult(Result):
    """`residual` and `floor` are shares of the distance moved, in the trial that decided."""

    verdict: SymmetryVerdict
    residual: float | None
    floor: float | None
    steps: int
    counterexample: Counterexample | None
    trials: int
    # The trials in which the optimizer moved and the two runs agreed.
    agreed: int
    # Why it has this verdict, and then each of the notes.
    reason: str
    network: NetworkAgreement | None = None
    # Each shape that was tried, such as "4x10", with its verdict and its longest run.
    shapes: Mapping[str, SymmetryVerdict] = field(default_factory=dict)
    steps_by_shape: Mapping[str, int] = field(default_factory=dict)
    # The gap without promotion to float64, for an optimizer that was promoted.
    residual_as_shipped: float | None = None
    # The settings that no trial ran past, with their values.
    not_reached: Mapping[str, int] = field(default_factory=dict)
    # What limits the verdict.
    notes: tuple[str, ...] = ()
    trace: Trace | None = field(default=None, metadata=NOT_IN_JSON, repr=False, compare=False)

    @property
    def cause(self) -> str:
        """The reason without the notes."""
        return self.reason.removesuffix("".join(f"; {note}" for note in self.notes))

    @property
    def holds(self) -> bool:
        return self.verdict in ("holds", "holds-to-precision")


@dataclass(frozen=True)
class Profile(Result):
    target: str
    seed: int
    groups: Mapping[str, GroupResult]

    @property
    def worst(self) -> SymmetryVerdict:
        return min((result.verdict for result in self.groups.values()), key=WORST_FIRST.index)
