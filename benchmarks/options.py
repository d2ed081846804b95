"""What several benchmarks take on their command lines."""

from pathlib import Path

import click

data_option = click.option(
    "--data",
    type=click.Path(exists=True, path_type=Path),
    default="../shared",
    envvar="DICEWATCH_DATA",
    show_default=True,
    help="The folder of labelled photos.",
)
