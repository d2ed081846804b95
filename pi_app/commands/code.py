"""`dicewatch code`: the table's address and codes, whether or not the server is running."""

from pathlib import Path

import click

from pi_app.access import Access, AccessError, Role, links
from pi_app.appliance import hotspot
from pi_app.commands._options import data_dir_option, settings_option
from pi_app.settings import Settings

ROLES = {role.name.lower(): role for role in Role}


@click.command()
@click.option(
    "--change",
    type=click.Choice(list(ROLES), case_sensitive=False),
    multiple=True,
    help="Make a new code, which shuts out every phone that used the old one. "
    "Changing player changes viewer too. May be repeated.",
)
@click.option("--port", type=click.IntRange(1, 65535), help="The port that `serve` was given.")
@data_dir_option
@settings_option
def code(change: tuple[str, ...], port: int | None, data_dir: Path, settings: Settings) -> None:
    """Show the address, the codes, and the QR code that lets a phone join.

    \b
    Example: dicewatch code --change player
    """
    ours, port = hotspot.installed(), port or settings.page.port
    try:
        data_dir.mkdir(parents=True, exist_ok=True)
        access = Access(data_dir, ours)
        for role in change:
            access.change(ROLES[role])
        click.echo(links.welcome(access, settings.page.host, port))
    except AccessError as error:
        raise click.ClickException(str(error)) from None
    if ours:
        click.echo(
            f"Away from known Wi-Fi, join {ours.name} with the password {ours.password}, "
            f"then open {links.link(links.site(ours.address, port), access)}"
        )
