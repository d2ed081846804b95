"""Tells systemd that the service is ready, and that it is still well."""

import contextlib
import os
import socket
import time

from pi_app.camera.loop import CameraLoop

LONGEST_FRAME = 20.0  # seconds; a camera loop that takes longer over one frame has hung
SHORTEST_LIFE = 120.0  # seconds, so that a bad cable cannot keep interrupting a game by hand


class Watchdog:
    """Does nothing unless systemd started this process."""

    def __init__(self, camera_loop: CameraLoop) -> None:
        self._camera_loop = camera_loop
        self._address = os.environ.get("NOTIFY_SOCKET", "")
        self._began = time.monotonic()

    @property
    def wants_restart(self) -> bool:
        old_enough = time.monotonic() - self._began > SHORTEST_LIFE
        return bool(self._address) and old_enough and self._camera_loop.camera_is_stuck

    def ready(self) -> None:
        self._send("READY=1")

    def feed(self) -> None:
        """A missing camera is no reason to restart: the game goes on by hand."""
        if self._camera_loop.seconds_on_this_frame < LONGEST_FRAME:
            self._send("WATCHDOG=1")

    def _send(self, message: str) -> None:
        if not self._address:
            return
        address = "\0" + self._address[1:] if self._address[0] == "@" else self._address
        with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as line:
            line.sendto(message.encode(), socket.MSG_DONTWAIT, address)
