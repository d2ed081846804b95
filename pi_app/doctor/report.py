"""One file for a bug report. It holds no code, password or player's name."""

import platform
import re
import zipfile
from collections.abc import Sequence
from dataclasses import replace
from importlib import metadata
from pathlib import Path

import cv2

from pi_app.camera.choice import Source
from pi_app.doctor.findings import Finding
from pi_app.doctor.machine import output_of
from pi_app.doctor.picture import PictureChecks
from pi_app.pins import hardware
from pi_app.settings import Settings
from vision.cameras.stream import without_secrets
from vision.draw import annotate

FORMAT = 1
PACKAGES = ("dicewatch", "numpy", "opencv-python-headless", "onnxruntime", "picamera2", "gpiozero")


def write_report(
    file: Path, findings: Sequence[Finding], settings: Settings, picture: PictureChecks
) -> None:
    log = output_of("journalctl", "--unit=dicewatch", "--lines=200", "--no-pager", "--quiet")
    camera = replace(settings.camera, source=Source(settings.camera.source).shown)
    lines = [
        f"dicewatch report, format {FORMAT}",
        f"{hardware.model() or 'Not a Pi'}, {platform.platform()}, "
        f"Python {platform.python_version()}",
        ", ".join(f"{name} {_version(name)}" for name in PACKAGES),
        "",
        *map(str, findings),
        "",
        str(replace(settings, camera=camera)),
        "",
        _without_secrets(log) or "No service log can be read.",
    ]
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("report.txt", "\n".join(lines).encode(errors="replace"))
        if picture.image is not None:
            marked = annotate(picture.image, picture.dice)
            for name, image in (("picture.jpg", picture.image), ("marked.jpg", marked)):
                archive.writestr(name, cv2.imencode(".jpg", image)[1].tobytes())


def _without_secrets(log: str) -> str:
    """The log may reach back to a version that printed a stream's path."""
    log = re.sub(r"code=\S+", "code=...", log)
    return re.sub(r"\w+://\S+", lambda url: without_secrets(url[0]), log)


def _version(package: str) -> str:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return "absent"
