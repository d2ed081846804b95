"""`dicewatch serve`: watch the tray, referee the game and announce each result."""

import logging
import signal
import threading
from contextlib import closing
from pathlib import Path

import click
import platformdirs

from pi_app.app import open_table, running
from pi_app.commands._game import GAME_NAMES, PLAYERS_HELP, WrongUsage, game_from_flags, option_flag
from pi_app.journal import JournalError
from pi_app.pins import Pins
from pi_app.web.server import ServerError
from vision.cameras import CameraError, open_camera
from vision.reader import Reader
from vision.watcher import Watcher

log = logging.getLogger(__name__)


@click.command()
@click.option(
    "--source",
    default="auto",
    show_default=True,
    metavar="auto|pi|usb:N|URL|FILE|demo",
    help="Where the picture comes from. auto takes the first camera, or else the demo.",
)
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="The address to listen on. 0.0.0.0 lets in everyone on the network.",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
    help="The port to listen on. 0 takes any that is free.",
)
@click.option(
    "--data-dir",
    type=click.Path(path_type=Path),
    default=lambda: platformdirs.user_data_path("dicewatch", appauthor=False),
    show_default="your user data folder",
    help="Where the journal and the pictures are kept.",
)
@click.option("--game", type=GAME_NAMES, help="Begin this game at once, in place of the saved one.")
@click.option("--players", metavar="A,B", help=PLAYERS_HELP)
@option_flag
@click.option(
    "--buzzer",
    type=click.Choice(["active", "passive"], case_sensitive=False),
    default="active",
    show_default=True,
    help="An active buzzer beeps by itself; a passive one is played tunes.",
)
@click.option("--silent", is_flag=True, help="Never sound the buzzer.")
def serve(
    source: str,
    host: str,
    port: int,
    data_dir: Path,
    game: str | None,
    players: str | None,
    options: tuple[str, ...],
    buzzer: str,
    silent: bool,
) -> None:
    """Watch the tray, referee the game, and announce it on the page, LEDs and buzzer.

    The last game resumes where it stopped. A video file plays once at its own pace, and the
    page stays up afterwards.

    \b
    Example: dicewatch serve --source usb:0 --game hazard --players Ann,Bob
    """
    if (game is None) != (players is None) or (options and game is None):
        raise WrongUsage("To begin a game, give both --game and --players.")
    if not host.strip():
        raise WrongUsage("Give --host an address, such as 127.0.0.1 or 0.0.0.0.")
    opening = game_from_flags(game, players or "", options) if game else None
    logging.basicConfig(format="%(message)s", level=logging.WARNING)
    stop = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    folder = data_dir.expanduser().absolute()  # lgpio may change the working directory
    try:
        with closing(open_table(folder)) as table:
            if table.state["notice"]:
                log.warning("%s", table.state["notice"])
            watcher, camera = Watcher(Reader()), open_camera(source)
            pins = Pins(passive=buzzer == "passive", silent=silent)
            with running(table, camera, watcher, pins, host, port) as app:
                if opening:
                    table.start(opening.name, opening.players, opening.options)
                app.lookout.start()
                click.echo(f"dicewatch is at {app.url}")
                watching = "the demo tray: press Throw on the page" if app.lookout.demo else None
                click.echo(f"Watching {watching or camera.name}. Ctrl-C stops.", err=True)
                _wait(stop)
    except (CameraError, JournalError, ServerError) as error:
        raise click.ClickException(str(error)) from None


def _wait(stop: threading.Event) -> None:
    try:
        while not stop.wait(0.5):  # in slices, or Windows would not notice Ctrl-C
            pass
    except KeyboardInterrupt:
        click.echo("\nStopped. The game is saved.", err=True)
