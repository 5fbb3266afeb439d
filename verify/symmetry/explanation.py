"""A result in words, for the command's output and for an assertion's message."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from verify.symmetry.results import Counterexample, GroupResult
from verify.symmetry.trials import describe_problem

MOST_SHOWN_ENTRIES = 16


def explain(result: GroupResult) -> list[str]:
    """Sentences that follow the verdict. The replay line is left to the caller."""
    reason = f"{result.reason[0].upper()}{result.reason[1:]}"
    if result.counterexample is not None:
        return [f"{reason}, {_how_far(result)}.", *_describe(result.counterexample)]
    if not result.holds:
        return [f"{reason}."]
    lines = [
        f"{reason}, in {_counted(result.trials, 'trial')} of {_counted(result.steps, 'step')}.",
        f"The runs differ by at most {result.residual:.1e} of the distance moved; the noise floor "
        f"there is {result.floor:.1e}.",
    ]
    if result.agreed < result.trials:
        lines.append(
            f"{_counted(result.trials - result.agreed, 'trial')} showed nothing either way: the "
            "run barely moved, diverged, or was changed by rounding alone."
        )
    return lines


def _how_far(result: GroupResult) -> str:
    assert result.counterexample is not None
    whole = "distance moved" if result.counterexample.differs == "iterates" else "outputs' size"
    return f"by {result.residual:.2g} of the {whole}; rounding explains {result.floor:.1e}"


def _describe(example: Counterexample) -> list[str]:
    return [
        f"Problem: {describe_problem(example.source, example.shape, example.gradient_scale)}.",
        f"Transformation: {_describe_element(example.transformation)}.",
    ]


def _describe_element(element: Mapping[str, Any]) -> str:
    name = next(key for key in element if len(key) == 1)
    value = np.asarray(element[name])
    if value.size > MOST_SHOWN_ENTRIES:
        return f"{element['action']} with a {len(value)}x{value.shape[1]} matrix {name}"
    return f"{element['action']} with {name} = {_rounded(element[name])}"


def _rounded(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_rounded, value))}]"
    return f"{value + 0.0:.4g}"


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
