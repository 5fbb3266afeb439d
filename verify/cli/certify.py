"""`rotaverify certify`: prove an inequality on a box."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import click

from verify.cli.options import EXIT_STATUS, json_option, output_file
from verify.cli.terminal import print_json, progress, say, warn
from verify.files.atomic import write_file

if TYPE_CHECKING:
    from verify.search.boxes.prover import Certification


class _ClaimCommand(click.Command):
    """Takes a claim that starts with a minus sign for the claim, not for a flag."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if "--" not in args:
            claims = [
                index
                for index, arg in enumerate(args)
                if arg.startswith("-")
                and ("<" in arg or ">" in arg or not arg.isascii())
                and not arg.startswith(("--for=", "--save=", "--timeout="))
            ]
            others = [arg for index, arg in enumerate(args) if index not in claims]
            args = [*others, "--", *(args[index] for index in claims)] if claims else args
        return super().parse_args(ctx, args)


@click.command("certify", cls=_ClaimCommand)
@click.argument("claim")
@click.option(
    "--for", "ranges", multiple=True, metavar='"x in [a, b]"', help="A variable's range. Repeat it."
)
@click.option("--timeout", type=float, default=60, metavar="SECONDS", help="Default 60.")
@click.option(
    "--save", type=output_file(".json"), help="Write the proof as a certificate for recheck."
)
@json_option
def command(
    claim: str, ranges: tuple[str, ...], timeout: float, save: Path | None, as_json: bool
) -> int:
    """Prove an inequality on a box, or find where it fails.

    \b
    rotaverify certify "sin(x) <= x" --for "x in [0, pi/2]"

    Relations: <, <=, > and >=. Functions: sqrt exp log sin cos tan atan sinh cosh tanh abs min max
    erf erfc, and Phi and phi for the normal distribution and density.
    """
    from verify.search.boxes.api import certify_text
    from verify.search.typed_input import split_ranges
    from verify.terms.grammar import decoded

    claim, box = decoded(claim), split_ranges(ranges)
    with progress("Proving") as on_progress:
        result = certify_text(claim, box, timeout, on_progress)
    if save and result.certificate:
        write_file(save, result.certificate)
    elif save:
        warn(f"{save} was not written: only a claim that holds has a certificate")
    if as_json:
        print_json(result)
    else:
        _explain(result, claim, box)
        if save and result.certificate:
            say(f"Saved the certificate. Replay it with: rotaverify recheck {save}")
    return EXIT_STATUS[result.verdict]


def describe_box(box: Mapping[str, tuple[str, str]]) -> str:
    """The words that follow a claim: " for x in [a, b], y in [c, d]"."""
    ranges = ", ".join(f"{name} in [{low}, {high}]" for name, (low, high) in box.items())
    return f" for {ranges}" if ranges else ""


def _explain(result: "Certification", claim: str, box: Mapping[str, tuple[str, str]]) -> None:
    say(f"{result.verdict}: {claim.strip()}{describe_box(box)}")
    say(f"{result.reason[0].upper()}{result.reason[1:]}.")
    if result.verdict != "undecided":
        return
    if result.stuck:
        say(f"The search stuck{describe_box(result.stuck)}.")
    if result.reason.startswith("time ran out"):
        say("Try a longer --timeout, a smaller box, or a small margin between the two sides.")
    else:
        say("Try a box that leaves this part out, or a small margin between the two sides.")
