"""`dicewatch watch`: throws as they happen, with no game."""

import json
from collections.abc import Iterator
from contextlib import closing

import click

from vision.cameras import Camera, CameraError, open_camera
from vision.demo import DemoTray
from vision.draw import listing
from vision.events import Event
from vision.reader import Reader
from vision.watcher import Watcher


@click.command()
@click.argument("source")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each event.")
@click.option(
    "--dice",
    type=click.IntRange(1, 100),
    metavar="N",
    help="A throw is complete when N dice rest. Without this, any number will do.",
)
@click.option("--cup", is_flag=True, help="Dice that are newly uncovered are a throw.")
@click.option(
    "--logo",
    type=click.IntRange(1, 6),
    metavar="N",
    help="The face of a d6, 1 to 6, that has a logo instead of pips.",
)
def watch(source: str, as_json: bool, dice: int | None, cup: bool, logo: int | None) -> None:
    """Print throws as they happen, with no game.

    SOURCE is auto, pi, usb:N, demo, a stream's URL or a video file. A file runs as fast as it
    decodes, and times are the file's own. A camera runs until Ctrl-C. New dice that were not
    seen to be thrown are printed as an offer.

    \b
    Examples:
      dicewatch watch usb:0
      dicewatch watch --json --dice 5 throws.mp4
    """
    try:
        with closing(open_camera(source, paced=False)) as camera:
            if isinstance(camera, DemoTray):
                click.echo("Watching the demo tray, not a real camera. Ctrl-C stops.", err=True)
                camera.keep_throwing(dice or 2)
            elif source == "auto":
                click.echo(f"Watching {camera.name}.", err=True)
            watcher = Watcher(Reader(logo=logo), cup)
            watcher.expected = (dice,) if dice else ()
            for event in _events(camera, watcher):
                if event.kind != "lapsed":
                    click.echo(json.dumps(event.as_json()) if as_json else _describe(event))
    except CameraError as error:
        raise click.ClickException(str(error)) from error


def _events(camera: Camera, watcher: Watcher) -> Iterator[Event]:
    advice = None
    for frame in camera.frames():
        yield from watcher.see(frame)
        if watcher.advice != advice:
            advice = watcher.advice
            if advice:
                click.echo(advice, err=True)
    yield from watcher.finish()


def _describe(event: Event) -> str:
    words = [f"{event.at:7.2f} s ", event.kind]
    has_values = event.kind in ("throw", "offer")
    if has_values:
        words.append(listing(event.reading.dice))
    elif event.tower:
        words.append(f"tower {event.tower}: {' '.join(die.kind for die in event.reading.dice)}")
    if event.reading.doubts:
        doubts = " ".join(event.reading.doubts)
        words.append(f"(not sure: {doubts})" if has_values else f"({doubts})")
    return " ".join(words)
