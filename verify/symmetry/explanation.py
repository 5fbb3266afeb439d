"""A result in words, for the command's output and for an assertion's message."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from verify.symmetry.coverage import named
from verify.symmetry.results import Counterexample, GroupResult
from verify.symmetry.trials import shape_text

MOST_SHOWN_ENTRIES = 16


def explain(result: GroupResult) -> list[str]:
    """Sentences that follow the verdict. The replay line is left to the caller."""
    if result.counterexample is not None:
        lines = [f"{result.cause}, {_how_far(result)}", *_describe(result.counterexample)]
    elif not result.holds:
        lines = [result.cause]
    else:
        lines = [
            f"{result.cause}, in {_counted(result.trials, 'trial')}",
            f"Tried: {shapes_and_steps(result)}",
            f"The runs differ by at most {result.residual:.1e} of the distance moved; the noise "
            f"floor there is {result.floor:.1e}",
        ]
        if result.agreed < result.trials:
            lines.append(
                f"{_counted(result.trials - result.agreed, 'trial')} showed nothing either way: "
                "the run barely moved, diverged, or was changed by rounding alone"
            )
    if result.residual_as_shipped is not None:
        lines.append(
            f"As shipped, without promotion to float64, they differ by "
            f"{result.residual_as_shipped:.2g} of the distance moved"
        )
    return [sentence(line) for line in (*lines, *result.notes)]


def shapes_and_steps(result: GroupResult) -> str:
    """The shapes at which it holds."""
    by_steps: dict[int, list[str]] = {}
    for shape, verdict in result.shapes.items():
        if verdict.startswith("holds"):
            by_steps.setdefault(result.steps_by_shape[shape], []).append(named(shape))
    return "; ".join(
        f"{_counted(steps, 'step')} at {', '.join(by_steps[steps])}"
        for steps in sorted(by_steps, reverse=True)
    )


def sentence(text: str) -> str:
    """A setting's name keeps its case."""
    return f"{text}." if "=" in text.split()[0] else f"{text[0].upper()}{text[1:]}."


def _how_far(result: GroupResult) -> str:
    assert result.counterexample is not None
    whole = "distance moved" if result.counterexample.differs == "iterates" else "outputs' size"
    return f"by {result.residual:.2g} of the {whole}; rounding explains {result.floor:.1e}"


def _describe(example: Counterexample) -> list[str]:
    return [
        f"Problem: {example.problem}",
        f"Transformation: {_describe_element(example.transformation)}",
    ]


def _describe_element(element: Mapping[str, Any]) -> str:
    name = next((key for key in element if len(key) == 1), None)
    if name is None:
        return str(element["action"])
    if element[name] is None:
        return f"{element['action']} with a large {name}"
    value = np.asarray(element[name])
    if value.size > MOST_SHOWN_ENTRIES:
        kind = "matrix" if value.ndim == 2 else "array"
        return f"{element['action']} with a {shape_text(value.shape)} {kind} {name}"
    return f"{element['action']} with {name} = {_rounded(element[name])}"


def _rounded(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_rounded, value))}]"
    return f"{value + 0.0:.4g}"


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
