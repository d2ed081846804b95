"""`dicewatch evaluate`: accuracy on labelled photos and clips."""

from pathlib import Path

import click
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from pi_app.commands._faults import Faults
from pi_app.commands._report import print_failures, print_json, print_tables
from vision.cameras import CameraError
from vision.evaluation import LabelError, Score, read_labels, score_all
from vision.evaluation.clips import Watches
from vision.evaluation.failures import Failure, failures
from vision.evaluation.labels import Label
from vision.evaluation.sheet import MAX_TILES, contact_sheet
from vision.photos import PhotoError, save_photo
from vision.reader import Reader


def _check_sheet(ctx: click.Context, param: click.Parameter, path: Path | None) -> Path | None:
    """Refuse now what would otherwise fail after minutes of work."""
    if path and path.suffix.lower() not in (".jpg", ".jpeg", ".png"):
        raise click.BadParameter("the name must end in .jpg or .png.")
    if path and not path.parent.is_dir():
        raise click.BadParameter(f"there is no folder {path.parent}.")
    return path


@click.command()
@click.argument("folder", type=click.Path(path_type=Path, readable=False))
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each row.")
@click.option("--failures", "list_failures", is_flag=True, help="Also list every failure.")
@click.option(
    "--sheet",
    type=click.Path(dir_okay=False, path_type=Path),
    callback=_check_sheet,
    metavar="FILE",
    help=f"Draw the worst {MAX_TILES} failures in FILE (.jpg or .png).",
)
@click.option("--hint", is_flag=True, help="Tell the watcher how many dice each throw has.")
def evaluate(
    folder: Path, as_json: bool, list_failures: bool, sheet: Path | None, hint: bool
) -> None:
    """Score the reader on labelled photos or clips.

    FOLDER is a source (a folder with a labels.jsonl) or any folder above some. Real and rendered
    files are totalled apart. The exit status is 1 only if a label or file could not be used.

    \b
    A line of labels.jsonl, for a photo and for a clip:
      {"file": "a.jpg", "dice": [{"value": 4}, {"value": 6}]}
      {"file": "b.mp4", "throws": [{"values": [4, 6], "rest_at_s": 2.3}]}

    \b
    Example:
      dicewatch evaluate my-table --sheet failures.jpg
    """
    faults = Faults()
    try:
        scores = _score(read_labels(folder, faults.report), hint, faults)
        failed = failures(scores)
        (print_json if as_json else print_tables)(scores, folder)
        if list_failures:
            print_failures(failed, as_json)
        if sheet:
            _write_sheet(failed, sheet)
    except (LabelError, PhotoError, CameraError) as error:
        faults.report(error)
    faults.exit_if_any()


def _score(labels: list[Label], hint: bool, faults: Faults) -> list[Score]:
    reader = Reader()

    def new_watcher() -> Watches:
        from vision.watcher import Watcher

        return Watcher(reader)

    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as progress:
        tracked = progress.track(labels, description="Reading")
        return list(score_all(tracked, reader, new_watcher, hint, faults.report))


def _write_sheet(failed: list[Failure], sheet: Path) -> None:
    save_photo(sheet, contact_sheet(failed))
    shown = min(len(failed), MAX_TILES)
    click.echo(f"{sheet} shows {shown} of {len(failed)} failures.", err=True)
