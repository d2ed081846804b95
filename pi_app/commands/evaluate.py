"""`dicewatch evaluate`: accuracy on labelled photos and clips."""

import json
from dataclasses import replace
from pathlib import Path

import click
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from pi_app.commands._faults import Faults
from pi_app.commands._report import print_failures, print_json, print_tables
from pi_app.stacking import films
from vision.cameras import CameraError
from vision.evaluation import LabelError, Score, read_labels, score_all
from vision.evaluation.conditions import CONDITIONS
from vision.evaluation.failures import Failure, failures
from vision.evaluation.labels import ClipLabel, GameLabel, Label
from vision.evaluation.sheet import MAX_TILES, contact_sheet
from vision.photos import PhotoError, save_photo
from vision.reader import Reader
from vision.watcher import Watcher


def _check_sheet(ctx: click.Context, param: click.Parameter, path: Path | None) -> Path | None:
    """Refuse now what would otherwise fail after minutes of work."""
    if path and path.suffix.lower() not in (".jpg", ".jpeg", ".png"):
        raise click.BadParameter("the name must end in .jpg or .png.")
    if path and not path.parent.is_dir():
        raise click.BadParameter(f"there is no folder {path.parent}.")
    return path


def _check_conditions(
    ctx: click.Context, param: click.Parameter, given: tuple[str, ...]
) -> list[str]:
    conditions = [name for each in given for name in (CONDITIONS if each == "all" else [each])]
    for name in (name for each in conditions for name in each.split("+")):
        if name not in CONDITIONS:
            raise click.BadParameter(f"{name!r} is not one of {', '.join(CONDITIONS)}.")
    return conditions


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
@click.option("--cup", is_flag=True, help="Dice that are newly uncovered are a throw.")
@click.option(
    "--condition",
    "conditions",
    multiple=True,
    callback=_check_conditions,
    metavar="NAME",
    help=f"Score only the clips, made worse: {', '.join(CONDITIONS)}, or all in turn. Repeat it "
    "for several in turn, or join them, as in dim+8fps.",
)
def evaluate(
    folder: Path,
    as_json: bool,
    list_failures: bool,
    sheet: Path | None,
    hint: bool,
    cup: bool,
    conditions: list[str],
) -> None:
    """Score the reader on labelled photos or clips.

    FOLDER is a source (a folder with a labels.jsonl) or any folder above some. Real and rendered
    files are totalled apart. The exit status is 1 only if a label or file could not be used.

    \b
    A line of labels.jsonl, for a photo and for a clip:
      {"file": "a.jpg", "dice": [{"value": 4}, {"value": 6}]}
      {"file": "b.mp4", "throws": [{"values": [4, 6], "rest_at_s": 2.3}]}

    \b
    Examples:
      dicewatch evaluate my-table --sheet failures.jpg
      dicewatch evaluate my-clips --condition all
    """
    faults, reader, failed = Faults(), Reader(), []
    try:
        labels = read_labels(folder, faults.report)
        if conditions and not (labels := [each for each in labels if isinstance(each, ClipLabel)]):
            raise LabelError(f"{folder}: no clips here or below, and conditions are for clips.")
        for condition in [*conditions] if conditions else (None,):
            scores = _score(labels, reader, hint, cup, condition, faults)
            (print_json if as_json else print_tables)(scores, folder, condition)
            under = (f"Condition: {condition}.",) if condition else ()
            failed += [replace(each, notes=under + each.notes) for each in failures(scores)]
        _score_games(
            [each for each in labels if isinstance(each, GameLabel)], reader, as_json, faults
        )
        if list_failures:
            print_failures(failed, as_json)
        if sheet:
            _write_sheet(failed, sheet)
    except (LabelError, PhotoError, CameraError) as error:
        faults.report(error)
    faults.exit_if_any()


def _score(
    labels: list[Label],
    reader: Reader,
    hint: bool,
    cup: bool,
    condition: str | None,
    faults: Faults,
) -> list[Score]:
    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as progress:
        tracked = progress.track(labels, description=condition or "Reading")
        scores = score_all(
            tracked, reader, lambda: Watcher(reader, cup), hint, faults.report, condition
        )
        return list(scores)


def _score_games(labels: list[GameLabel], reader: Reader, as_json: bool, faults: Faults) -> None:
    for rendered in (False, True):
        scores = []
        for label in (label for label in labels if label.rendered == rendered):
            try:
                if not films.is_film(label.line):
                    raise ValueError('"game" must be "dice", the one game that is scored from film')
                scores.append(films.score_film(label.source, label.line, reader))
            except ValueError as error:
                faults.report(LabelError(f"{label.path}: its label is wrong: {error}."))
            except CameraError as error:
                faults.report(error)
        if as_json:
            for score in scores:
                click.echo(json.dumps({"kind": "game", "rendered": rendered} | score.as_json()))
        elif scores:
            click.echo("\n".join(["Rendered:" if rendered else "Real:", *films.report(scores)]))


def _write_sheet(failed: list[Failure], sheet: Path) -> None:
    save_photo(sheet, contact_sheet(failed))
    shown = min(len(failed), MAX_TILES)
    click.echo(f"{sheet} shows {shown} of {len(failed)} failures.", err=True)
