"""The flags that `train`, `figures` and `sweep` share, and what they describe."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from verify.cli.options import OUTPUT_FOLDER
from verify.cli.settings import parse_float
from verify.cli.terminal import warn
from verify.errors import InputError

if TYPE_CHECKING:
    from verify.engine.datasets import Dataset
    from verify.engine.egop import Egop
    from verify.engine.training import TrainingPlan
    from verify.experiments.experiment import Experiment
    from verify.mixture.sampling import Mixture

Flags = Mapping[str, Any]
Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

PAPER_OMEGA = "2(1+sqrt(2))"
PAPER_MU = "1.15"
OPTIMIZER_NAMES = "gd, momentum, signgd, adam, adagrad, shampoo, soap, muon or newton"
USER_OPTIMIZERS = "module:name or file.py:name"
INPUT_FILE = click.Path(path_type=Path, readable=False)
DATA_FLAGS = ("label", "drop", "keep", "holdout")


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
    flag("--model", None, "NAME", "eq1 (default), eq20, or deep (for several widths or classes)."),
    flag("--activation", "relu", "NAME", "relu, tanh or gelu."),
    flag(
        "--loss",
        None,
        "NAME",
        "correlation (default), logistic, squared, or cross-entropy (for many classes).",
    ),
    flag("--batch", None, "N", "Samples in a minibatch.  [default: all]"),
    flag("--init-scale", "0.01", "D", "Standard deviation of the initial weights."),
    click.option("--population", is_flag=True, help="Train on the exact population gradient."),
)
egop_options = _together(
    flag("--egop-basis", None, "NAME", "full (default), layer, or kronecker (for many classes)."),
    flag("--egop-samples", None, "M", "Gradients sampled.  [default: one a parameter, or 50]"),
    flag("--egop-scale", "1", "D", "Standard deviation of the sampled weights."),
    flag("--egop-rank", None, "R", "Find only the top R eigenvectors."),
    click.option("--egop-by-layer", is_flag=True, help="The same as --egop-basis layer."),
    click.option("--egop-literal", is_flag=True, help="Algorithm 4 as printed; not equivariant."),
)
data_options = _together(
    click.option(
        "--data", type=INPUT_FILE, metavar="FILE", help="Your samples: CSV, .xlsx or .npz."
    ),
    flag("--label", None, "NAME", "The column of labels in --data."),
    click.option("--drop", multiple=True, metavar="COLUMN", help="Leave this column out."),
    click.option(
        "--keep", multiple=True, metavar="COLUMN", help="Use a column that looks like an id."
    ),
    flag("--holdout", "0.2", "SHARE", "The share of --data kept for measuring."),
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


def refuse_misplaced(rules: Mapping[str, list[str]]) -> None:
    """Each rule, such as "needs --data", comes with the flags that break it."""
    for rule, offenders in rules.items():
        if offenders:
            raise InputError(f"{offenders[0]} {rule}")


def data_rules(
    flags: Flags, for_data: Iterable[str], for_mixture: Iterable[str]
) -> dict[str, list[str]]:
    if flags["data"]:
        return {"is for the mixture, and does not go with --data": given(for_mixture)}
    return {"needs --data": given([*DATA_FLAGS, *for_data])}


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


def data_from(flags: Flags) -> "Dataset | None":
    from verify.engine.datasets import read_dataset

    if flags["data"] is None:
        return None
    data = read_dataset(flags["data"], flags["label"], flags["drop"], flags["keep"])
    for note in data.notes:
        warn(f"{flags['data']}: {note}")
    return data


def base_from(flags: Flags, data: "Dataset | None", gamma: float = 0.0) -> "Experiment":
    """The experiment but for its optimizer, on the data or else on the paper's mixture."""
    from verify.engine.losses import CROSS_ENTROPY
    from verify.experiments.experiment import DataFile, Experiment, Model, held_out_rows

    many = data is not None and len(data.classes) > 2
    plan = plan_from(flags, loss=flags["loss"] or (CROSS_ENTROPY if many else "correlation"))
    widths = tuple(whole(text, "width") for text in flags["width"].split(","))
    kind = flags["model"] or ("deep" if many or len(widths) > 1 else "eq1")
    model = Model(kind, widths, flags["activation"], parse_float(flags["init_scale"], "init-scale"))
    samples = samples_from(flags)
    if data is None:
        return Experiment(plan, model, samples=samples)
    holdout = parse_float(flags["holdout"], "holdout")
    file = DataFile(
        flags["data"].name, data.fingerprint(), data.features, data.classes, holdout, gamma
    )
    rows = len(data.y) - held_out_rows(len(data.y), holdout)
    return Experiment(
        plan, model, file, min(rows, samples) if samples and given(["samples"]) else rows
    )


def plan_from(flags: Flags, **fields: Any) -> "TrainingPlan":
    from verify.engine.training import TrainingPlan

    return TrainingPlan(
        steps=whole(flags["steps"], "steps", least=0),
        batch=optional_whole(flags, "batch"),
        seed=whole(flags["seed"], "seed", least=0),
        **fields,
    )


def egop_from(flags: Flags, base: "Experiment") -> "Egop":
    from verify.engine import checks
    from verify.engine.block_search import BASES
    from verify.engine.egop import Egop, full_basis_fits

    basis = flags["egop_basis"] and checks.choice(flags["egop_basis"], "egop-basis", BASES)
    if flags["egop_by_layer"] and basis not in (None, "layer"):
        raise InputError("give either --egop-basis or --egop-by-layer, not both")
    egop = Egop(
        samples=optional_whole(flags, "egop_samples"),
        scale=parse_float(flags["egop_scale"], "egop-scale"),
        by_layer=flags["egop_by_layer"] or basis == "layer",
        rank=optional_whole(flags, "egop_rank"),
        literal=flags["egop_literal"],
        kronecker=basis == "kronecker",
    )
    if basis or egop.by_layer or egop.literal or not flags["data"]:
        return egop
    fits = full_basis_fits(egop, base.parameters, base.inputs)
    return replace(egop, kronecker=base.outputs > 1 or not fits)


def samples_from(flags: Flags) -> int | None:
    if not flags["population"]:
        return whole(flags["samples"], "samples")
    if given(["samples"]):
        raise InputError("give either --samples or --population, not both")
    return None


def folder_option(default: str) -> Decorator:
    text = "The folder to write into."
    return click.option(
        "--out", type=OUTPUT_FOLDER, default=default, metavar="DIR", help=text, show_default=True
    )
