"""`dicewatch serve`: watch the tray, referee the game and announce each result."""

import logging
import threading
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import click

from pi_app.access import AccessError, links
from pi_app.app import App, open_pins, open_table, running
from pi_app.appliance.systemd import Watchdog
from pi_app.camera.choice import CameraChoice
from pi_app.commands._game import GAME_NAMES, PLAYERS_HELP, WrongUsage, game_from_flags, option_flag
from pi_app.commands._options import checked_by, data_dir_option, settings_option, source_option
from pi_app.commands._signals import stop_on_signals
from pi_app.identity import IdentityError, clean_name
from pi_app.settings import Broker, Settings
from pi_app.settings.addresses import webhook_url, wled_host
from pi_app.settings.sections import BuzzerKind, BuzzerSettings, MqttSettings
from pi_app.storage.journal import JournalError
from pi_app.table import Table
from pi_app.web.server import ServerError
from rules.game import Game
from vision.cameras import CameraError
from vision.reader import Reader

log = logging.getLogger(__name__)


@click.command()
@source_option
@click.option(
    "--host",
    show_default="0.0.0.0, every network",
    help="The address to listen on. 127.0.0.1 keeps the page to this machine.",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    show_default="8000",
    help="The port to listen on. 0 takes any that is free.",
)
@click.option(
    "--https-port",
    type=click.IntRange(0, 65535),
    show_default="8443, or with --port 0 any that is free",
    help="The port for HTTPS, which a phone needs to be the camera.",
)
@data_dir_option
@settings_option
@click.option("--game", type=GAME_NAMES, help="Begin this game at once, in place of the saved one.")
@click.option("--players", metavar="A,B", help=PLAYERS_HELP)
@option_flag
@click.option(
    "--buzzer",
    type=click.Choice(["active", "passive"], case_sensitive=False),
    show_default="active",
    help="An active buzzer beeps by itself; a passive one is played tunes.",
)
@click.option("--silent", is_flag=True, help="No sound from the buzzer or from any page.")
@click.option("--cup", is_flag=True, help="Dice that come out from under a cup are a throw.")
@click.option(
    "--logo", type=click.IntRange(1, 6), metavar="N", help="The face of a d6 that carries a logo."
)
@click.option(
    "--wled",
    metavar="HOST[:PORT]",
    callback=checked_by(wled_host),
    help="Show the lights on this WLED controller too.",
)
@click.option(
    "--name", callback=checked_by(clean_name), help="The table's name, which is kept from then on."
)
@click.option(
    "--mqtt",
    "broker",
    metavar="URL",
    envvar="DICEWATCH_MQTT",
    show_envvar=True,
    callback=checked_by(Broker.parse),
    help="Publish the game to this broker, as in mqtt://USER:PASSWORD@HOST.",
)
@click.option(
    "--discord",
    metavar="URL",
    envvar="DICEWATCH_DISCORD",
    show_envvar=True,
    callback=checked_by(webhook_url),
    help="Post rolls and results to this Discord webhook.",
)
@click.option(
    "--service",
    is_flag=True,
    help="Run unattended: wait for a real camera in place of the demo, and print no codes.",
)
def serve(
    source: str | None,
    host: str | None,
    port: int | None,
    https_port: int | None,
    data_dir: Path,
    settings: Settings,
    game: str | None,
    players: str | None,
    options: tuple[str, ...],
    buzzer: BuzzerKind | None,
    silent: bool,
    cup: bool,
    logo: int | None,
    wled: str | None,
    name: str | None,
    broker: Broker | None,
    discord: str | None,
    service: bool,
) -> None:
    """Watch the tray, referee the game, and announce it on the page, LEDs and buzzer.

    The last game resumes where it stopped. A video file plays once at its own pace, and the
    page stays up afterwards. Flags override the settings file.

    \b
    Example: dicewatch serve --source usb:0 --game hazard --players Ann,Bob
    """
    if (players is not None or options) if game is None else (not players and game != "free-roll"):
        raise WrongUsage("To begin a game, give both --game and --players.")
    if host is not None and not host.strip():
        raise WrongUsage("Give --host an address, such as 127.0.0.1 or 0.0.0.0.")
    opening = game_from_flags(game, players or "", options) if game else None
    host = host or settings.page.host
    port = settings.page.port if port is None else port
    if https_port is None:
        https_port = port and settings.page.https_port
    logging.basicConfig(format="%(message)s", level=logging.WARNING)
    silent = silent or settings.table.silent
    stop = stop_on_signals()
    settings = replace(
        settings,
        buzzer=BuzzerSettings(buzzer or settings.buzzer.kind),
        mqtt=MqttSettings(broker or settings.mqtt.url),
        discord=replace(settings.discord, url=discord or settings.discord.url),
        wled=replace(settings.wled, host=wled or settings.wled.host),
    )
    try:
        with closing(open_table(data_dir, silent)) as table, closing(open_pins(settings)) as pins:
            pins.silent = silent
            if table.state["notice"]:
                log.warning("%s", table.state["notice"])
            reader = Reader(logo=logo or settings.table.logo)
            choice = CameraChoice(data_dir, settings, source)
            camera = choice.open(or_demo=not service)
            with running(
                data_dir,
                table,
                camera,
                reader,
                pins,
                host,
                port,
                settings=settings,
                name=name,
                choice=choice,
                https_port=https_port,
            ) as app:
                _prepare(table, opening, cup or settings.table.cup, settings.warning)
                click.echo(f"dicewatch is at {app.url}")
                if not service:  # whose output is kept in the system's log
                    click.echo(links.welcome(app.access, host, app.port), err=True)
                    demo = (
                        "the demo tray: press Throw on the page" if app.camera_loop.demo else None
                    )
                    click.echo(f"Watching {demo or camera.name}. Ctrl-C stops.", err=True)
                app.camera_loop.start()
                _wait(app, stop)
    except (AccessError, CameraError, IdentityError, JournalError, ServerError) as error:
        raise click.ClickException(str(error)) from None


def _prepare(table: Table, opening: Game | None, cup: bool, warning: str | None) -> None:
    try:
        if cup:
            table.set_cup(True)
        if opening:
            table.start(opening.name, opening.players, opening.options)
    except JournalError as error:  # the page must open all the same, since it can free space
        warning = str(error)
    if warning:
        log.warning("%s", warning)
        table.remark(warning)


def _wait(app: App, stop: threading.Event) -> None:
    watchdog = Watchdog(app.camera_loop)
    watchdog.ready()
    try:
        while not stop.wait(0.5):  # in slices, or Windows would not notice Ctrl-C
            watchdog.feed()
            if watchdog.wants_restart:
                raise CameraError("The camera's driver hangs. Restarting to free it.")
    except KeyboardInterrupt:
        click.echo("\nStopped. The game is saved.", err=True)
