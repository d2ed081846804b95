"""What every source of frames offers."""

from collections.abc import Iterator
from dataclasses import dataclass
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


@dataclass(frozen=True)
class Setup:
    """What the owner may choose for an attached camera. None leaves it to the camera."""

    mains: int | None = None  # hertz, so that lamps do not flicker
    width: int | None = None  # pixels
    focus: int | None = None  # centimetres from the lens to the dice; Pi cameras only
    exposure: int = 0  # stops brighter than the camera would choose; Pi cameras only
    upside_down: bool = False  # Pi cameras only


USUAL = Setup()
