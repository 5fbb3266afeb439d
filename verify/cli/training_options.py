"""The flags that `train`, `figures` and `sweep` share, and what they describe."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from verify.cli.settings import parse_float
from verify.cli.terminal import warn
from verify.errors import InputError

if TYPE_CHECKING:
    from verify.engine.egop import Egop
    from verify.engine.training import TrainingPlan
    from verify.experiments.experiment import Model
    from verify.mixture.sampling import Mixture

Flags = Mapping[str, Any]
Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

PAPER_OMEGA = "2(1+sqrt(2))"
PAPER_MU = "1.15"
OPTIMIZER_NAMES = "gd, momentum, signgd, adam, adagrad, shampoo, soap, muon or newton"


def flag(name: str, default: str | None, metavar: str, text: str) -> Decorator:
    """A flag whose value stays text until the exact parser reads it."""
    return click.option(name, default=default, metavar=metavar, help=text, show_default=True)


def _together(*decorators: Decorator) -> Decorator:
    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


mixture_options = _together(
    flag("--omega", PAPER_OMEGA, "W", "The mixture's slope."),
    flag("--mu", PAPER_MU, "M", "The clusters' offset."),
    flag("--sigma", "1", "D", "The clusters' standard deviation."),
    flag("--snr", None, "S", "mu/sigma, in place of --mu."),
)
size_options = _together(
    flag("--steps", "1000", "N", "Steps of the optimizer."),
    flag("--width", "200", "M", "Hidden neurons. 64,32 is two layers."),
    flag("--samples", "10000", "N", "Training samples."),
    flag("--seed", "0", "N", "Draws the data, the start and the batches."),
)
model_options = _together(
    flag("--model", None, "NAME", "eq1 (default), eq20, or deep (default for several widths)."),
    flag("--activation", "relu", "NAME", "relu, tanh or gelu."),
    flag("--loss", "correlation", "NAME", "correlation, logistic or squared."),
    flag("--batch", None, "N", "Samples in a minibatch.  [default: all]"),
    flag("--init-scale", "0.01", "D", "Standard deviation of the initial weights."),
    click.option("--population", is_flag=True, help="Train on the exact population gradient."),
)
egop_options = _together(
    flag("--egop-samples", None, "M", "Gradients sampled.  [default: one a parameter]"),
    flag("--egop-scale", "1", "D", "Standard deviation of the sampled weights."),
    flag("--egop-rank", None, "R", "Find only the top R eigenvectors."),
    click.option("--egop-by-layer", is_flag=True, help="A basis for each array of parameters."),
    click.option("--egop-literal", is_flag=True, help="Algorithm 4 as printed; not equivariant."),
)


def given(names: Iterable[str]) -> list[str]:
    """Which of these parameters the user set, as flags."""
    context, wanted = click.get_current_context(), set(names)
    return [
        parameter.opts[0]
        for parameter in context.command.params
        if parameter.name in wanted
        and context.get_parameter_source(parameter.name or "") is not ParameterSource.DEFAULT
    ]


def given_egop(flags: Flags) -> list[str]:
    return given(name for name in flags if name.startswith("egop_"))


def whole(text: str, name: str, least: int = 1) -> int:
    from verify.engine import checks

    number = parse_float(text, name)
    # Beyond 2⁵³ two seeds would round to one float.
    return checks.count(int(number) if number.is_integer() else number, name, least, 2**53 - 1)


def optional_whole(flags: Flags, name: str) -> int | None:
    return None if flags.get(name) is None else whole(flags[name], name.replace("_", "-"))


def warn_of_degrees(angles: Iterable[str]) -> None:
    from verify.mixture.parameters import degrees_notes
    from verify.search.exact_numbers import parse_number

    for note in degrees_notes(*(parse_number(text, "gamma") for text in angles)):
        warn(note)


def mixture_from(flags: Flags, gamma: float = 0.0) -> "Mixture":
    from verify.engine import checks
    from verify.mixture.sampling import Mixture

    if len(given(["snr", "mu"])) == 2:
        raise InputError("give either --snr or --mu, not both: snr is mu/sigma")
    omega, mu, sigma = (parse_float(flags[name], name) for name in ("omega", "mu", "sigma"))
    if flags["snr"] is not None:
        mu = checks.positive(parse_float(flags["snr"], "snr"), "snr") * checks.positive(
            sigma, "sigma"
        )
    return Mixture(gamma, omega, mu, sigma)


def model_from(flags: Flags) -> "Model":
    from verify.experiments.experiment import Model

    widths = tuple(whole(text, "width") for text in flags["width"].split(","))
    kind = flags["model"] or ("eq1" if len(widths) == 1 else "deep")
    return Model(kind, widths, flags["activation"], parse_float(flags["init_scale"], "init-scale"))


def plan_from(flags: Flags, **fields: Any) -> "TrainingPlan":
    from verify.engine.training import TrainingPlan

    return TrainingPlan(
        steps=whole(flags["steps"], "steps", least=0),
        loss=flags.get("loss", "correlation"),
        batch=optional_whole(flags, "batch"),
        seed=whole(flags["seed"], "seed", least=0),
        **fields,
    )


def egop_from(flags: Flags) -> "Egop":
    from verify.engine.egop import Egop

    return Egop(
        samples=optional_whole(flags, "egop_samples"),
        scale=parse_float(flags["egop_scale"], "egop-scale"),
        by_layer=flags["egop_by_layer"],
        rank=optional_whole(flags, "egop_rank"),
        literal=flags["egop_literal"],
    )


def samples_from(flags: Flags) -> int | None:
    if not flags["population"]:
        return whole(flags["samples"], "samples")
    if given(["samples"]):
        raise InputError("give either --samples or --population, not both")
    return None


def folder_option(default: str) -> Decorator:
    folder = click.Path(path_type=Path, readable=False)
    text = "The folder to write into."
    return click.option(
        "--out", type=folder, default=default, metavar="DIR", help=text, show_default=True
    )
