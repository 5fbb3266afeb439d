"""Write docs/atlas.md: the symmetry profiles of real optimizers. Needs the `atlas` extra."""

import platform
import sys
import warnings
from importlib.metadata import version
from pathlib import Path

from joblib import Parallel, delayed

from verify.files.atomic import write_file
from verify.symmetry.check import DEFAULT_STEPS, DEFAULT_TRIALS, profile
from verify.symmetry.groups import GROUPS
from verify.symmetry.results import Profile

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
}
PACKAGES = ("torch", "optax", "jax", "pytorch_optimizer", "numpy", "hypothesis")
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
a learning rate of 0.01 where there is no default: {DEFAULT_TRIALS} trials of {DEFAULT_STEPS} \
steps for each group, with seed 0.
[Testing an optimizer](testing-an-optimizer.md) defines the groups and the verdicts.
`python benchmarks/atlas.py` writes this page.

**holds** is sampled evidence and no proof, and **holds**\\* is `holds-to-precision`. A symmetry is
a property, not a merit, and settings change it: weight decay breaks `translation`, and any fixed ε
breaks `loss-scale`. To see the counterexample behind a cell, add `--group` and its column's name.
"""


def profile_of(module: str, entry: str) -> tuple[str, Profile]:
    warnings.simplefilter("ignore")
    name, *assignments = entry.split(",")
    settings = {key: float(value) for key, value in (text.split("=") for text in assignments)}
    print(f"{module}:{entry}", file=sys.stderr, flush=True)
    label = " ".join([name, *assignments])
    return label, profile(f"{module}:{name}", settings=settings)


def section(module: str, profiles: list[tuple[str, Profile]]) -> str:
    rows = [["optimizer", *GROUPS], ["---"] * (len(GROUPS) + 1)]
    notes = []
    for label, found in profiles:
        rows.append([f"`{label}`", *(CELLS[result.verdict] for result in found.groups.values())])
        undecided = [r for r in found.groups.values() if not r.holds and r.verdict != "fails"]
        if undecided:
            notes.append(f"\n`{label}` is {undecided[0].verdict}: {undecided[0].reason}.\n")
    table = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    return f"\n## {module}\n\n{table}{''.join(notes)}"


def main() -> None:
    with Parallel(n_jobs=-1) as parallel:
        found = {
            module: parallel(delayed(profile_of)(module, entry) for entry in entries.split())
            for module, entries in LIBRARIES.items()
        }
    profiles = [each for entries in found.values() for _, each in entries]
    equivariant = sum(each.groups["input-rotation"].holds for each in profiles)
    versions = ", ".join(f"{package} {version(package)}" for package in PACKAGES)
    summary = (
        f"\nOf these {len(profiles)} optimizers, {equivariant} follow a rotation of the data "
        f"(`input-rotation`).\n\nVersions: {versions}; Python {platform.python_version()} on "
        f"{platform.machine()}.\n"
    )
    sections = "".join(section(module, entries) for module, entries in found.items())
    write_file(PAGE, INTRODUCTION + summary + sections)


if __name__ == "__main__":
    main()
