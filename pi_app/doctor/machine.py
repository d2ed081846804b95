"""Checks of the storage, the power supply and the temperature."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

from pi_app.doctor.findings import Finding, judge
from pi_app.pins import hardware
from pi_app.settings.sections import PageSettings

SENSORS = Path("/sys/class")
LEAST_FREE = 400  # megabytes: the pictures' caps, and room for the journal
LONGEST_SAVE = 0.25  # seconds, for which every call waits
HOTTEST = 80  # degrees, at which a Pi slows itself down
LOW_NOW, LOW_SINCE_BOOT = 1 << 0, 1 << 16  # bits of `vcgencmd get_throttled`


def check_storage(folder: Path) -> Finding:
    seconds = []
    try:
        folder.mkdir(parents=True, exist_ok=True)
        free = shutil.disk_usage(folder).free // 1_000_000
        with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
            for _ in range(3):
                began = time.perf_counter()
                file.write(bytes(4096))
                os.fsync(file.fileno())
                seconds.append(time.perf_counter() - began)
    except OSError as error:
        fix = "Free some space, check its owner, or choose another --data-dir."
        return Finding("storage", "fix", f"{folder} cannot be written: {error.strerror}. {fix}")
    seen = f"{folder} has {free:,} MB free, and saves in {min(seconds) * 1000:.0f} ms."
    if free < LEAST_FREE:
        return judge("storage", seen, f"Free at least {LEAST_FREE} MB.")
    return judge("storage", seen, "Use a faster card." if min(seconds) > LONGEST_SAVE else None)


def check_power() -> Finding:
    if not hardware.model():
        return Finding("power", "skip", "This is not a Raspberry Pi.")
    flags = _throttled()
    if flags is None:
        return Finding("power", "skip", "vcgencmd gives no answer. Join the `video` group.")
    if not flags & (LOW_NOW | LOW_SINCE_BOOT):
        return Finding("power", "ok", "The voltage has held since the Pi started.")
    seen = "The voltage is low." if flags & LOW_NOW else "The voltage has dipped since the start."
    return judge("power", seen, "Use the official supply, or a shorter and thicker cable.")


def check_temperature() -> Finding:
    try:
        degrees = int((SENSORS / "thermal/thermal_zone0/temp").read_text()) / 1000
    except (OSError, ValueError):
        return Finding("temperature", "skip", "This machine does not say.")
    fix = "It will slow down. Fit a heat sink or a fan, and leave its vents clear."
    return judge("temperature", f"{degrees:.0f} °C.", fix if degrees >= HOTTEST else None)


def output_of(*command: str) -> str:
    """Empty if the program is missing or fails."""
    try:
        done = subprocess.run(command, capture_output=True, timeout=10, check=True)
    except (OSError, subprocess.SubprocessError):
        return ""
    return done.stdout.decode(errors="replace")


def _throttled() -> int | None:
    try:
        return int(output_of("vcgencmd", "get_throttled").partition("=")[2], 16)
    except ValueError:
        return None


def check_https(page: PageSettings) -> Finding:
    """A phone's browser lends its camera only over HTTPS."""
    if page.https_port is None:
        return Finding("https", "fix", "A phone needs it. Set [page] https_port to 8443.")
    family = socket.AF_INET6 if ":" in page.host else socket.AF_INET
    try:
        socket.create_server((page.host, page.https_port), family=family).close()
    except OSError as error:
        why = f"Port {page.https_port}: {os.strerror(error.errno or 0)}."
        return Finding("https", "fix", f"{why} Stop dicewatch first, or set [page] https_port.")
    return Finding("https", "ok", f"Port {page.https_port} is free for the phone.")
