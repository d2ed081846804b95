"""`dicewatch doctor`: check each part, and say what to fix."""

import os
import signal
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain
from pathlib import Path

import click

from pi_app import settings as settings_file
from pi_app.app import open_pins
from pi_app.camera.choice import CameraChoice
from pi_app.commands._options import data_dir_option, settings_file_option, source_option
from pi_app.doctor import machine
from pi_app.doctor.findings import Finding
from pi_app.doctor.parts import check_parts, check_strips, someone_is_there
from pi_app.doctor.picture import PictureChecks
from pi_app.doctor.report import write_report
from pi_app.settings import Settings, SettingsError

COLOURS = {"ok": "green", "fix": "red", "skip": None}
REPORT = "dicewatch-report.zip"


@click.command()
@source_option
@data_dir_option
@settings_file_option
@click.option("--silent", is_flag=True, help="Do not sound the buzzer.")
@click.option(
    "--report",
    type=click.Path(dir_okay=False, path_type=Path),
    is_flag=False,
    flag_value=REPORT,
    metavar="[FILE]",
    help=f"Also write a file for a bug report, with the camera's picture: {REPORT}, or FILE.",
)
def doctor(
    source: str | None, data_dir: Path, file: Path | None, silent: bool, report: Path | None
) -> None:
    """Check the camera, light, focus, pins, storage, power and temperature.

    Put a few dice in the tray first. In a terminal, it asks whether each LED lights. The exit
    status is 1 if there is anything to fix.
    """
    for name in ("SIGTERM", "SIGHUP"):  # so that no LED is left lit
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.default_int_handler)
    settings, about_settings = _check_settings(file)
    source = CameraChoice(data_dir, settings, source).chosen.source
    settings = replace(settings, camera=replace(settings.camera, source=source))
    picture = PictureChecks(source, settings.camera.setup)
    parts = _check_pins(
        settings, silent or settings.table.silent, known=about_settings.verdict == "ok"
    )
    https = [machine.check_https(settings.page)] if source.lower() == "phone" else []
    findings = []
    for finding in chain([about_settings], picture, https, parts, _check_machine(data_dir)):
        click.secho(str(finding), fg=COLOURS[finding.verdict])
        findings.append(finding)
    faults = sum(finding.verdict == "fix" for finding in findings)
    click.echo(f"{faults} to fix." if faults else "Nothing to fix.")
    if report:
        if report == Path(REPORT) and not os.access(".", os.W_OK):  # as the service's user finds
            report = Path(tempfile.gettempdir(), REPORT)
        write_report(report, findings, settings, picture)
        click.echo(f"Wrote {report.absolute()}. Its picture may show people: look before you send.")
    sys.exit(1 if faults else 0)


def _check_settings(file: Path | None) -> tuple[Settings, Finding]:
    try:
        settings = settings_file.load(file)
    except SettingsError as error:
        return Settings(), Finding("settings", "fix", str(error))
    return settings, Finding("settings", "ok", f"{settings.file or 'No file, so the defaults'}.")


def _check_pins(settings: Settings, silent: bool, known: bool) -> Iterator[Finding]:
    if not known:  # something else may be wired to the default pins
        yield Finding("pins", "skip", "Put the settings right first.")
        return
    with closing(open_pins(settings)) as pins:
        pins.silent = silent
        if "pins" in pins.faults:
            yield Finding("pins", "fix", f"They cannot be used: {pins.faults['pins']}.")
        elif pins.mock:
            yield Finding("pins", "skip", "This machine has none: no LEDs, buzzer or button.")
        else:
            yield from check_parts(pins, settings.pins, someone_is_there())
    yield from check_strips(settings.strip, settings.wled, someone_is_there())


def _check_machine(folder: Path) -> Iterator[Finding]:
    yield machine.check_storage(folder)
    yield machine.check_power()
    yield machine.check_temperature()
