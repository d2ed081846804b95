"""What every source of frames offers."""

from collections.abc import Iterator
from typing import Protocol

from vision.events import Frame


class CameraError(Exception):
    """One line that says what is wrong and what to do."""


class NoCamera(CameraError):
    """Nothing is attached, as opposed to a camera that is there and fails."""


class Camera(Protocol):
    @property
    def name(self) -> str:
        """For people to read. Never holds a password."""

    def frames(self) -> Iterator[Frame]:
        """Ends when a file ends or on `close`; raises CameraError when a camera stops."""

    def close(self) -> None: ...
