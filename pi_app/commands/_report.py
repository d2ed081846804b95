"""How `dicewatch evaluate` prints its figures."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

import click
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from vision.evaluation import ClipScore, ClipTally, PhotoScore, PhotoTally, Score
from vision.evaluation.failures import Failure
from vision.evaluation.tally import Group, groups

Row = tuple[Group, PhotoTally | ClipTally]


def print_json(scores: Sequence[Score], root: Path, condition: str | None = None) -> None:
    for kind, rows in _sections(scores, root):
        for group, tally in rows:
            line = {"kind": kind, group.level: group.name, "rendered": group.rendered}
            click.echo(
                json.dumps(line | asdict(tally) | ({"condition": condition} if condition else {}))
            )


def print_tables(scores: Sequence[Score], root: Path, condition: str | None = None) -> None:
    for kind, rows in _sections(scores, root):
        cells = [_cells(tally) for _, tally in rows]
        headings = [heading for heading in cells[0] if any(row[heading] for row in cells)]
        table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
        table.add_column(
            f"Source of {kind}" + (f", {condition}" if condition else ""), overflow="fold"
        )
        for heading in headings:
            table.add_column(heading, justify="right", no_wrap=True)
        for (group, _), row in zip(rows, cells, strict=True):
            is_sum = group.level != "source"
            table.add_row(
                Text(f"All {group.name}" if is_sum else group.name),
                *(row[heading] for heading in headings),
                style="bold" if is_sum else None,
                end_section=is_sum,
            )
        console = Console()
        if not console.is_terminal:
            console.width = 200  # a file or a pipe has no edge to wrap at
        console.print(table)
        for group, tally in rows:
            if group.level == "total" and isinstance(tally, PhotoTally):
                _print_notes(group.name, tally)


def _print_notes(name: str, tally: PhotoTally) -> None:
    if tally.no_dice:
        click.echo(
            f" Of {tally.no_dice} {name} photos with no dice, "
            f"sure with a die in it: {tally.sure_with_a_die}"
        )
    if tally.by_kind.keys() - {"d6"}:
        kinds = ", ".join(f"{kind} {_count(*both)}" for kind, both in tally.by_kind.items())
        click.echo(f" Kind and value right in {name} photos: {kinds}")


def print_failures(failed: Sequence[Failure], as_json: bool) -> None:
    for failure in failed:
        if as_json:
            click.echo(json.dumps(failure.as_json()))
            continue
        when = "" if failure.at is None else f" at {failure.at:.2f} s"
        values = f"labelled {failure.labelled_text}, read {failure.read_text}."
        click.echo(" ".join([f"{failure.path}{when}: {failure.kind}:", values, *failure.notes]))


def _sections(scores: Sequence[Score], root: Path) -> Iterator[tuple[str, list[Row]]]:
    if photos := [score for score in scores if isinstance(score, PhotoScore)]:
        yield "photos", [(group, PhotoTally.of(group.scores)) for group in groups(photos, root)]
    if clips := [score for score in scores if isinstance(score, ClipScore)]:
        yield "clips", [(group, ClipTally.of(group.scores)) for group in groups(clips, root)]


def _cells(tally: PhotoTally | ClipTally) -> dict[str, str]:
    if isinstance(tally, PhotoTally):
        mixed = bool(tally.by_kind.keys() - {"d6"})
        return {
            "Exact": _count(tally.exact, tally.readable),
            "Dice right": _share(tally.dice_right, tally.dice),
            "Sure": _share(tally.sure, tally.readable),
            "Sure and\nwrong": str(tally.sure_and_wrong),
            "Kind right": _share(tally.kinds_right, tally.kinds) if mixed else "",
            "Stacks\nrefused": _count(tally.stacks_refused, tally.stacks),
            "Stacks\ncounted": _count(tally.piles_right, tally.piles),
        }
    return {
        "Once and\nright": _count(tally.right, tally.throws),
        "Asked": str(tally.asked),
        "Wrong": str(tally.wrong),
        "Missed": str(tally.missed),
        "Doubled": str(tally.doubled),
        "False\ncalls": str(tally.false_calls),
        "Silent": str(tally.silent),
        "Offered": str(tally.offered),
        "Needless\noffers": str(tally.needless_offers or ""),
        "Falls\nnoticed": _count(tally.falls_noticed, tally.falls),
        "Falls\nscored": str(tally.falls_scored) if tally.falls else "",
        "Median\ndelay": "" if tally.median_delay is None else f"{tally.median_delay:.2f} s",
    }


def _count(part: int, whole: int) -> str:
    return f"{part}/{whole}" if whole else ""


def _share(part: int, whole: int) -> str:
    return f"{part}/{whole} {part / whole:6.1%}" if whole else ""
