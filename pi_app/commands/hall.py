"""`dicewatch hall`: one screen for many tables."""

import logging
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

import click

from pi_app.access import Access, AccessError, Role, links
from pi_app.commands._game import WrongUsage
from pi_app.commands._options import data_dir_option
from pi_app.commands._signals import stop_on_signals
from pi_app.hall.app import running_hall
from pi_app.hall.mosquitto import MosquittoError
from pi_app.hall.store import StoreError
from pi_app.settings import Broker
from pi_app.settings.addresses import host_name
from pi_app.web.server import ServerError


@click.command()
@click.option(
    "--mqtt",
    metavar="URL",
    envvar="DICEWATCH_MQTT",
    help="The tables' broker, as in mqtt://USER:PASSWORD@HOST. DICEWATCH_MQTT can hold it.",
)
@click.option(
    "--host",
    default="0.0.0.0",
    show_default="0.0.0.0, every network",
    help="The address to listen on. 127.0.0.1 keeps the screen to this machine.",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8100,
    show_default=True,
    help="The port to listen on. 0 takes any that is free.",
)
@click.option(
    "--host-name",
    "names",
    metavar="NAME",
    multiple=True,
    type=host_name,
    help="A further name by which this machine is reached. It can be repeated.",
)
@data_dir_option
@click.option("--demo", is_flag=True, help="Start a broker and six tables that play by themselves.")
@click.option("--codes", is_flag=True, help="Print the hall's links and codes, and stop.")
@click.option("--service", is_flag=True, help="Run unattended: print no codes.")
def hall(
    mqtt: str | None,
    host: str,
    port: int,
    names: tuple[str, ...],
    data_dir: Path,
    demo: bool,
    codes: bool,
    service: bool,
) -> None:
    """Show every table on a broker, with results and standings across them.

    \b
    Example: dicewatch hall --mqtt mqtt://hall.local
    """
    if not host.strip():
        raise WrongUsage("Give --host an address, such as 127.0.0.1 or 0.0.0.0.")
    # Ctrl-C stops the demo's broker too, and each of its tables would warn of that.
    logging.basicConfig(format="%(message)s", level=logging.ERROR if demo else logging.WARNING)
    folder = data_dir / "hall"  # apart from a table's, so that the two share no codes
    try:
        if codes:
            click.echo(_welcome(Access(folder), host, port))
            return
        stop = stop_on_signals()
        with ExitStack() as parts:
            if demo:
                from pi_app.hall.demo import demo_tables  # tables need OpenCV, and a hall does not

                scratch = Path(parts.enter_context(tempfile.TemporaryDirectory()))
                broker, folder = parts.enter_context(demo_tables(scratch)), scratch / "hall"
            else:
                broker = _broker(mqtt)
            app = parts.enter_context(running_hall(folder, broker, host, port, names))
            click.echo(f"The hall is at {app.url}")
            if not service:  # whose output is kept in the system's log
                click.echo(_welcome(app.access, host, app.port), err=True)
                click.echo(f"Listening to the broker at {broker}. Ctrl-C stops.", err=True)
            with suppress(KeyboardInterrupt):
                while not stop.wait(0.5):  # in slices, or Windows would not notice Ctrl-C
                    pass
    except (AccessError, MosquittoError, ServerError, StoreError) as error:
        raise click.ClickException(str(error)) from None


def _broker(url: str | None) -> Broker:
    if not url:
        raise WrongUsage("Give the tables' broker with --mqtt URL, or try --demo.")
    try:
        return Broker.parse(url)
    except ValueError as error:
        raise WrongUsage(str(error)) from None


def _welcome(access: Access, host: str, port: int) -> str:
    site = links.site(host, port)
    return (
        f"For a TV or a phone: {links.link(site, access, Role.VIEWER)}\n"
        f"For the organiser:   {links.link(site, access, Role.OWNER)}"
    )
