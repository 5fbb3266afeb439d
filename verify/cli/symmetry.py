"""`rotaverify symmetry`: which symmetries an optimizer has."""

import ctypes
import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from verify.cli.options import PICTURE_FILE, json_option, set_option
from verify.cli.settings import parse_settings
from verify.cli.terminal import print_json, print_table, progress, say
from verify.errors import InputError

if TYPE_CHECKING:
    from verify.symmetry.results import GroupResult, Profile

EXIT_STATUS = {"holds": 0, "holds-to-precision": 0, "fails": 1, "unstable": 3, "vacuous": 3}
FULL_TABLE_WIDTH = 80


@click.command("symmetry")
@click.argument("target")
@click.option(
    "--group",
    "groups",
    multiple=True,
    metavar="NAME",
    help="input-rotation, output-rotation, orthogonal, permutation, signed-permutation, linear, "
    "translation, loss-scale or transpose; with --model also file.py:name of a Symmetry. Repeat "
    "it for more.  [default: all]",
)
@click.option(
    "--model",
    "--network",
    metavar="FILE.py:NAME",
    help="Test on your own model, with its loss and data.",
)
@set_option
@click.option("--shape", metavar="SIDES", help="Test only this shape, such as 64, 4x10 or 8x4x3x3.")
@click.option(
    "--steps", type=int, help="Steps in each run.  [default: 30, or past a period or warm-up]"
)
@click.option(
    "--trials", type=int, help="Sampled trials for each group.  [default: 20; on a model 2]"
)
@click.option("--seed", type=int, default=0, show_default=True, help="Seed of the trials.")
@click.option("--replay", metavar="CODE", help="Run only this trial, from a counterexample.")
@click.option("--plot", type=PICTURE_FILE, help="Draw the two runs and the gap between them.")
@json_option
def command(
    target: str,
    groups: tuple[str, ...],
    model: str | None,
    assignments: tuple[str, ...],
    shape: str | None,
    steps: int | None,
    trials: int | None,
    seed: int,
    replay: str | None,
    plot: Path | None,
    as_json: bool,
) -> int:
    """Test which symmetries an optimizer has.

    TARGET is a built-in optimizer (adam), its EGOP form (egop:adam), module:name
    (torch.optim:Adam, optax:adam) or file.py:name.

    With --group the exit status is 0 if it holds, 1 if it fails, and 3 if it is unstable or
    vacuous. Without, it prints the whole profile and exits with 0.
    """
    from verify.symmetry.check import CheckPlan, profile
    from verify.symmetry.models.reading import model_in_file

    if replay is not None and len(groups) != 1:
        raise InputError("--replay needs the one --group that the counterexample was found under")

    def replay_line(group: str, code: str) -> str:
        settings = [word for assignment in assignments for word in ("--set", assignment)]
        words = [
            "rotaverify",
            "symmetry",
            target,
            *settings,
            *(["--model", model] if model else []),
        ]
        return shlex.join([*words, "--group", group, "--replay", code])

    settings, sides = parse_settings(assignments), _parse_shape(shape)
    with progress("Testing symmetries") as advance, _printing_to_standard_error():
        network = None if model is None else model_in_file(model)
        chosen = {text: _parse_group(text) for text in groups}
        plan = CheckPlan(steps, trials, seed, sides, network, replay, bool(plot), replay_line)
        found = profile(target, chosen or None, settings, plan, advance)
    if plot is not None:
        from verify.report.style import save_figure
        from verify.report.symmetry import draw_symmetry

        save_figure(draw_symmetry(found), plot)
    if as_json:
        print_json(found)
    elif len(found.groups) == 1:
        _print_group(found.target, *next(iter(found.groups.items())))
    else:
        _print_profile(found)
    return EXIT_STATUS[found.worst] if groups else 0


def _print_group(target: str, group: str, result: "GroupResult") -> None:
    from verify.symmetry.explanation import explain

    say(f"{target} under {group}: {result.verdict}")
    for line in explain(result):
        say(line, indent=2)
    if result.counterexample is not None:
        # Not wrapped, so that it can be pasted.
        print(f"  Replay: {result.counterexample.replay}")


def _print_profile(found: "Profile") -> None:
    from verify.symmetry.explanation import shapes_and_steps

    def share(value: float | None) -> str:
        return "-" if value is None else f"{value:.1e}"

    def evidence(result: "GroupResult") -> str:
        if result.counterexample is not None:
            return f"parts at step {result.counterexample.step}"
        return f"{result.agreed} of {result.trials} trials agree"

    results = found.groups
    say(f"Symmetries of {found.target}:\n")
    if shutil.get_terminal_size((FULL_TABLE_WIDTH, 24)).columns < FULL_TABLE_WIDTH:
        print_table(("group", "verdict"), [(g, r.verdict) for g, r in results.items()])
        say()
    else:
        print_table(
            ("group", "verdict", "residual", "floor", "evidence"),
            [
                (g, r.verdict, share(r.residual), share(r.floor), evidence(r))
                for g, r in results.items()
            ],
        )
        say("\nThe residual and the noise floor are shares of the distance moved.")
    notes: dict[str, list[str]] = {}
    for group, result in results.items():
        remarks = [] if result.verdict in ("holds", "fails") else [result.cause]
        if result.holds:
            remarks.append(f"tried for {shapes_and_steps(result)}")
        if result.holds and result.residual_as_shipped is not None:
            remarks.append(f"as shipped, the residual is {result.residual_as_shipped:.1e}")
        for remark in (*remarks, *result.notes):
            notes.setdefault(remark, []).append(group)
    for remark, groups in notes.items():
        say(f"{'All groups' if len(groups) == len(results) else ', '.join(groups)}: {remark}.")
    if found.worst == "fails":
        say("To see a counterexample, give one --group.")


def _parse_group(text: str) -> Any:
    from verify.symmetry.importing import is_reference, resolve
    from verify.symmetry.models.symmetries import ModelSymmetry

    if not is_reference(text):
        return text
    if not isinstance(group := resolve(text), ModelSymmetry):
        raise InputError(f"{text} is no symmetry: make it with verify.testing.Symmetry or between")
    return group


def _parse_shape(text: str | None) -> tuple[int, ...] | None:
    if text is None:
        return None
    sides = [side.strip() for side in re.split("[xX×]", text)]
    if not all(re.fullmatch(r"\d{1,9}", side) for side in sides):
        raise InputError(f"--shape takes sides such as 64, 4x10 or 8x4x3x3, not {text!r}")
    return tuple(map(int, sides))


@contextmanager
def _printing_to_standard_error() -> Iterator[None]:
    """Whatever a user's code prints, from Python, C or a child process, stays out of the answer."""
    sys.stdout.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        if sys.__stdout__ is not None:
            sys.__stdout__.flush()
        # The C library has a buffer of its own. Windows cannot reach it in this way.
        with suppress(OSError, TypeError, AttributeError):
            ctypes.CDLL(None).fflush(None)
        os.dup2(saved, 1)
        os.close(saved)
