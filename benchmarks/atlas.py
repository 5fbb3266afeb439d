"""Write docs/atlas.md: the symmetry profiles of real optimizers. Needs the `atlas` extra."""

import platform
import sys
import warnings
from importlib.metadata import version
from pathlib import Path

import torch
from joblib import Parallel, delayed

from verify.files.atomic import write_file
from verify.symmetry.check import DEFAULT_STEPS, CheckPlan, check, profile
from verify.symmetry.coverage import named
from verify.symmetry.group_check import DEFAULT_TRIALS
from verify.symmetry.groups import GROUPS
from verify.symmetry.layers import MEDIUM
from verify.symmetry.models.reading import read_model
from verify.symmetry.results import GroupResult
from verify.symmetry.trials import shape_text
from verify.testing import between

PAGE = Path(__file__).parents[1] / "docs" / "atlas.md"

# Each entry is a name in the module, then any numeric settings.
LIBRARIES = {
    "torch.optim": """SGD SGD,momentum=0.9 ASGD Muon LBFGS Adam AdamW NAdam RAdam Adamax Adagrad
        Adadelta RMSprop Rprop Adafactor""",
    "optax": """sgd lars fromage novograd polyak_sgd optimistic_gradient_descent lbfgs adam adamw
        adabelief adafactor adagrad adan lamb lion sign_sgd sm3 yogi""",
    "optax.contrib": "muon dog momo schedule_free_sgd prodigy",
    "pytorch_optimizer": """AccSGD AggMo QHM SGDP ScheduleFreeSGD DAdaptSGD Shampoo SOAP Muon SCION
        AdaMuon CAME MADGRAD Ranger Tiger""",
    "heavyball": "MuonAdamW",
}
LORA = {"LoRA orthogonal": "orthogonal", "LoRA linear": "linear"}
PACKAGES = ("torch", "optax", "jax", "pytorch_optimizer", "heavyball", "numpy", "hypothesis")
CELLS = {
    "holds": "**holds**",
    "holds-to-precision": "**holds**\\*",
    "fails": "fails",
    "unstable": "unstable",
    "vacuous": "vacuous",
}

INTRODUCTION = f"""\
# An atlas of optimizers' symmetries

Each row is what `rotaverify symmetry MODULE:NAME` finds with the library's default settings, and
a learning rate of 0.01 where there is no default. Each group gets the default check with seed 0:
{DEFAULT_TRIALS} sampled trials of {DEFAULT_STEPS} steps, and then the trials for real layers.
[Testing an optimizer](testing-an-optimizer.md) defines the groups and the verdicts.
`python benchmarks/atlas.py` writes this page.

The last two columns test [LoRA's gauge](testing-on-your-model.md#loras-gauge), which takes the
factors (A, B) to (RA, BR⁻¹). They train factors of rank 4 on a frozen 6x10 layer, from a start of
full rank, with an orthogonal R and with any invertible one.

| cell | meaning |
|---|---|
| **holds** | No trial showed a violation. This is sampled evidence and no proof. |
| **holds**\\* | `holds-to-precision` |
| fails† | It fails, but holds on a {shape_text(MEDIUM)} matrix. A note says where it fails. |

A symmetry is a property, not a merit, and settings change it: weight decay breaks `translation`,
and any fixed ε breaks `loss-scale`. To see the counterexample behind a cell, add `--group` and its
column's name.
"""

Row = tuple[str, dict[str, GroupResult]]


class Lora(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.base = torch.nn.Linear(10, 6).requires_grad_(False)
        self.a, self.b = torch.nn.Linear(10, 4, bias=False), torch.nn.Linear(4, 6, bias=False)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.base(x) + self.b(self.a(x))


def row_of(module: str, entry: str) -> Row:
    warnings.simplefilter("ignore")
    name, *assignments = entry.split(",")
    settings = {key: float(value) for key, value in (text.split("=") for text in assignments)}
    print(target := f"{module}:{name}", file=sys.stderr, flush=True)
    results = dict(profile(target, settings=settings).groups)
    torch.manual_seed(0)
    data = torch.randn(64, 10), torch.randn(64, 6)
    plan = CheckPlan(network=read_model(Lora(), torch.nn.functional.mse_loss, data))
    for column, kind in LORA.items():
        results[column] = check(target, between("a", "b", kind), settings, plan)
    return " ".join([name, *assignments]), results


def depends_on_shape(result: GroupResult) -> bool:
    on_real_layer = result.shapes.get(shape_text(MEDIUM), "")
    return result.verdict == "fails" and on_real_layer.startswith("holds")


def notes_on(label: str, results: dict[str, GroupResult]) -> list[str]:
    columns_by_note: dict[str, list[str]] = {}
    for column, result in results.items():
        notes = [f"{name}={value} was not reached" for name, value in result.not_reached.items()]
        if depends_on_shape(result):
            failing = [named(shape) for shape, found in result.shapes.items() if found == "fails"]
            notes.append(f"its trials fail only at {', '.join(failing)}")
        elif not result.holds and result.verdict != "fails":
            notes.append(result.cause.replace("your model", "the LoRA layer"))
        for note in notes:
            columns_by_note.setdefault(note, []).append(column)
    return [
        f"- `{label}`, {', '.join(where)}: {note}.\n" for note, where in columns_by_note.items()
    ]


def section(module: str, rows: list[Row]) -> str:
    header = ["optimizer", *GROUPS, *LORA]
    lines = [header, ["---"] * len(header)]
    for label, results in rows:
        cells = (CELLS[r.verdict] + "†" * depends_on_shape(r) for r in results.values())
        lines.append([f"`{label}`", *cells])
    table = "".join(f"| {' | '.join(line)} |\n" for line in lines)
    notes = "".join(note for row in rows for note in notes_on(*row))
    return f"\n## {module}\n\n{table}" + (notes and f"\n{notes}")


def main() -> None:
    with Parallel(n_jobs=-1) as parallel:
        found = {
            module: parallel(delayed(row_of)(module, entry) for entry in entries.split())
            for module, entries in LIBRARIES.items()
        }
    profiles = [each for entries in found.values() for _, each in entries]
    rotation, orthogonal, linear = (
        sum(each[column].holds for each in profiles) for column in ("input-rotation", *LORA)
    )
    versions = ", ".join(f"{package} {version(package)}" for package in PACKAGES)
    summary = (
        f"\nOf these {len(profiles)} optimizers, {rotation} follow a rotation of the data "
        f"(`input-rotation`). Under LoRA's gauge\n{orthogonal} follow an orthogonal R, and "
        f"{linear} any invertible one.\n\nVersions: {versions}; Python "
        f"{platform.python_version()} on {platform.machine()}.\n"
    )
    sections = "".join(section(module, entries) for module, entries in found.items())
    write_file(PAGE, INTRODUCTION + summary + sections)


if __name__ == "__main__":
    main()
