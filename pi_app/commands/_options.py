"""Flags for the commands that need the data folder or the settings."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
import platformdirs

from pi_app import settings


def _absolute(_: click.Context, __: click.Parameter, folder: Path) -> Path:
    return folder.expanduser().absolute()


def _loaded(_: click.Context, __: click.Parameter, file: Path | None) -> settings.Settings:
    try:
        return settings.load(file)
    except settings.SettingsError as error:
        raise click.ClickException(str(error)) from None


def checked_by(read: Callable[[str], object]) -> Callable[..., object]:
    """Makes a ValueError wrong usage. The value may be secret, so it is not shown."""

    def check(_: click.Context, __: click.Parameter, given: str | None) -> object:
        try:
            return None if given is None else read(given)
        except ValueError as why:
            raise click.BadParameter(str(why)) from None

    return check


source_option = click.option(
    "--source",
    metavar="auto|pi|usb:N|phone|URL|FILE|demo",
    show_default="auto",
    help="Where the picture comes from. With no camera, `serve` takes auto to mean demo.",
)

data_dir_option = click.option(
    "--data-dir",
    type=click.Path(path_type=Path),
    envvar="DICEWATCH_DATA_DIR",
    default=lambda: platformdirs.user_data_path("dicewatch", appauthor=False),
    show_default="your user data folder",
    callback=_absolute,
    help="Where the journal and the pictures are kept.",
)

_SETTINGS: dict[str, Any] = {
    "type": click.Path(path_type=Path),
    "metavar": "FILE",
    "envvar": "DICEWATCH_SETTINGS",
    "help": "The settings file, in place of the usual one.",
}
settings_option = click.option("--settings", callback=_loaded, **_SETTINGS)
settings_file_option = click.option("--settings", "file", **_SETTINGS)  # not yet read
