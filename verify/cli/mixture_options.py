"""Flags that the commands about the paper's mixture share."""

import click

digits_option = click.option(
    "--digits", type=int, default=30, show_default=True, help="Significant digits, up to 1000."
)

SUBJECT = click.Choice(["assumption2", "conclusion"])
