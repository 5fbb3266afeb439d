"""What a verdict rests on: the shapes and steps that were tried, and what was not reached."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from verify.symmetry.comparison import Comparison, Finding
from verify.symmetry.groups import Shape
from verify.symmetry.milestones import Milestone
from verify.symmetry.results import WORST_FIRST, GroupResult, SymmetryVerdict
from verify.symmetry.runs import OptimizerUnderTest
from verify.symmetry.trials import MODEL_SOURCE, NETWORK_SOURCE, Trial, shape_text
from verify.symmetry.verdicts import holding, is_fragile

NOT_REACHED = "not reached"


def described(
    result: GroupResult,
    tested: OptimizerUnderTest,
    comparisons: Sequence[Comparison],
    missed: Mapping[Trial, str],
    remarks: Sequence[str],
) -> GroupResult:
    """The result with its shapes and its notes."""
    verdicts, steps = _by_shape(result, tested, comparisons)
    on_model = comparisons[0].trial.source == MODEL_SOURCE
    notes = [] if on_model else list(_disagreement(verdicts))
    if tested.refuses_vectors and any(len(s) < 2 for c in comparisons for s in c.shapes):
        notes.append("it refuses vectors, so biases reached it as one-column matrices")
    not_reached = {}
    if result.holds:
        agreed = [comparison for comparison in comparisons if comparison.finding is Finding.AGREED]
        for milestone in tested.milestones:
            if advice := _short_of(milestone, agreed, on_model):
                not_reached[milestone.name] = milestone.value
                notes.append(f"{milestone.name}={milestone.value} was {NOT_REACHED}: {advice}")
        notes += [*_missed(missed), *remarks]
    return replace(
        result,
        reason="; ".join([result.reason, *notes]),
        shapes={shape_text(shape): verdict for shape, verdict in verdicts.items()},
        steps_by_shape={shape_text(shape): count for shape, count in steps.items()},
        not_reached=not_reached,
        notes=tuple(notes),
    )


def _by_shape(
    result: GroupResult, tested: OptimizerUnderTest, comparisons: Sequence[Comparison]
) -> tuple[dict[Shape, SymmetryVerdict], dict[Shape, int]]:
    """Each shape's verdict, and the steps of the longest trial that bears it out."""
    votes: dict[Shape, list[tuple[int, SymmetryVerdict, int]]] = {}
    for comparison in comparisons:
        for shape, (weight, verdict) in _votes(tested, comparison):
            # To stop before the step at which others fail shows nothing.
            example, steps = result.counterexample, comparison.trial.steps
            if verdict == "fails" or example is None or steps >= example.step:
                votes.setdefault(shape, []).append((weight, verdict, steps))
    best = {shape: max(votes[shape]) for shape in sorted(votes, key=_smallest_first)}
    if result.verdict == "vacuous" or not tested.repeatable:
        best = {shape: (0, result.verdict, steps) for shape, (_, _, steps) in best.items()}
    return {s: vote[1] for s, vote in best.items()}, {s: vote[2] for s, vote in best.items()}


def _votes(
    tested: OptimizerUnderTest, comparison: Comparison
) -> Iterator[tuple[Shape, tuple[int, SymmetryVerdict]]]:
    """What one trial says of each shape in it. Among a shape's trials the weightiest counts."""
    finding, trial = comparison.finding, comparison.trial
    # A built-in network goes by its first layer.
    by_array = trial.source != NETWORK_SOURCE
    for index, shape in enumerate(comparison.shapes if by_array else [trial.shape]):
        if finding is Finding.VIOLATED:
            if not by_array or comparison.violations[comparison.first_violation, index]:
                yield shape, (4, "fails")
        elif finding in (Finding.NAN, Finding.RANDOM) or is_fragile(comparison):
            yield shape, (3, "unstable")
        elif finding is Finding.AGREED and comparison.moves[-1, index]:
            yield shape, (2, holding(tested)[0])
        else:
            yield shape, (1, "unstable") if finding is Finding.PARTED else (0, "vacuous")


def _smallest_first(shape: Shape) -> tuple[bool, int, Shape]:
    return len(shape) < 2, math.prod(shape), shape


def _disagreement(verdicts: Mapping[Shape, SymmetryVerdict]) -> Iterator[str]:
    parts = []
    for verdict in WORST_FIRST:
        shapes = [shape for shape, found in verdicts.items() if found == verdict]
        if not shapes:
            continue
        verb = f"is {verdict}" if verdict in ("unstable", "vacuous") else verdict.partition("-")[0]
        listed = ", ".join(named(shape_text(shape)) for shape in shapes)
        matrices = {shape: found == verdict for shape, found in verdicts.items() if len(shape) > 1}
        smallest = min((shape for shape in matrices if matrices[shape]), key=min, default=(0,))
        others = [min(shape) for shape in matrices if not matrices[shape]]
        if verb == "holds" and others and min(smallest) > max(others):
            parts.append(f"holds from {shape_text(smallest)} (at {listed})")
        else:
            parts.append(f"{verb} at {listed}")
    if len(parts) > 1:
        yield f"it {', '.join(parts[:-1])}, but {parts[-1]}"


def named(shape: str) -> str:
    return shape if "x" in shape else f"a vector of {shape}"


def _short_of(milestone: Milestone, agreed: Sequence[Comparison], on_model: bool) -> str | None:
    """How to run past a setting, if no trial in which the runs agreed did."""
    value, advice = milestone.value, []
    if milestone.could_be_steps and max(c.trial.steps for c in agreed) <= value:
        advice.append(f"if it counts steps, ask for more than {value} of them")
    # A user's model has the sizes that matter.
    if milestone.could_be_size and not on_model:
        shapes = [comparison.trial.shape for comparison in agreed]
        if max(map(max, shapes)) <= value:
            advice.append("if it is a size, ask for a larger shape")
        elif max(min(shape[:2]) for shape in shapes) <= value:
            advice.append("only one side of a matrix was longer, so ask for a shape with two")
    return ", and ".join(advice) or None


def _missed(missed: Mapping[Trial, str]) -> Iterator[str]:
    by_cause: dict[str, dict[str, None]] = {}
    for trial, cause in missed.items():
        bias = " with a bias" if trial.bias else ""
        what = f"{trial.steps} steps at {shape_text(trial.shape)}{bias}"
        by_cause.setdefault(cause, {})[what] = None
    for cause, trials in by_cause.items():
        yield f"{', '.join(trials)} were {NOT_REACHED}: {cause}"
