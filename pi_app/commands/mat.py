"""`dicewatch mat`: the sheets to print for calibration."""

import sys
from pathlib import Path

import click

from pi_app.calibration import mat as calibration_mat
from vision.calibration.mat import PAPERS
from vision.calibration.sheets import SEATS


@click.command()
@click.argument(
    "file", default="dicewatch-mat.pdf", type=click.Path(dir_okay=False, allow_dash=True)
)
@click.option(
    "--paper",
    type=click.Choice(list(PAPERS), case_sensitive=False),
    default="a4",
    show_default=True,
    help="The size of paper in the printer.",
)
@click.option(
    "--seats",
    type=click.IntRange(0, len(SEATS)),
    default=len(SEATS),
    show_default=True,
    help="How many station cards for DICE.",
)
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
def mat(file: str, paper: str, seats: int, force: bool) -> None:
    """Write a PDF of the tray sheet and the station cards.

    FILE is dicewatch-mat.pdf unless given, and - is standard output.
    """
    if file == "-":
        sys.stdout.buffer.write(calibration_mat.pdf(paper, seats))
        return
    if Path(file).exists() and not force:
        raise click.ClickException(f"{file} exists. Name another file, or add --force.")
    Path(file).write_bytes(calibration_mat.pdf(paper, seats))
    click.echo(f"Wrote {file}. Print it at 100%, and check its ruler.", err=True)
