"""The camera that the owner picks on the page. It is kept until the settings file names another."""

import logging
import threading
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from pi_app.camera.loop import CameraLoop
from pi_app.settings import Settings
from pi_app.storage.files import JsonFile, UnusableFile
from vision.cameras import Camera, CameraError, attached_cameras, lasting_camera, lasting_stream
from vision.cameras.stream import without_secrets
from vision.demo import DemoTray

log = logging.getLogger(__name__)

FILE = "camera.json"
SCHEMES = ("http", "https", "rtsp", "rtsps")  # FFmpeg's others reach this machine's own files
LONGEST_ADDRESS = 1000


@dataclass(frozen=True)
class Source:
    source: str  # as after --source, so it may hold a password
    name: str | None = None  # of an attached camera

    @property
    def shown(self) -> str:
        return without_secrets(self.source) if "://" in self.source else self.source


@dataclass(frozen=True)
class StoredChoice:
    in_place_of: str  # a hash of the settings' source, which may hold a password
    source: str
    name: str | None


PHONE = Source("phone", "A phone")


class CameraChoice:
    def __init__(self, folder: Path, settings: Settings, flag: str | None = None) -> None:
        """`flag` is what was given after --source, which comes first."""
        self._folder, self._setup = folder, settings.camera.setup
        self._file = JsonFile(folder / FILE, StoredChoice, private=True)
        self._in_place_of = sha256(settings.camera.source.encode(errors="replace")).hexdigest()
        self._lock = threading.Lock()
        self._offered: list[Source] = []
        self.chosen = (
            Source(flag) if flag is not None else self._kept() or Source(settings.camera.source)
        )

    def open(self, or_demo: bool = True) -> Camera:
        return lasting_camera(self.chosen.source, self._setup, or_demo, self.chosen.name)

    def look(self) -> list[Source]:
        """What there is to pick from now."""
        found = [Source(*camera) for camera in attached_cameras().items()]
        self._offered = [Source("auto", "Any camera"), *found, Source("demo", "Demo tray")]
        return self._offered

    def pick(self, source: str, loop: CameraLoop) -> None:
        """One of those offered. If it fails, the page says so and it is tried again and again."""
        with self._lock:
            if source == PHONE.source and loop.phone:
                return self._keep()  # its frames go on
            picked = _among(source, [PHONE, *self._offered]) or _among(source, self.look())
            if picked is None:
                raise CameraError("That camera is not there now. Plug it in, and look again.")
            self._switch(picked, lasting_camera(source, self._setup, False, picked.name), loop)

    def connect(self, typed: str, loop: CameraLoop) -> None:
        """A stream. Unless it gives live video, nothing changes and CameraError says why."""
        picked = Source(_address(typed))
        with self._lock:
            if picked == self.chosen:  # some phones serve only one viewer at a time
                self._keep()
            else:
                self._switch(picked, lasting_stream(picked.source), loop)

    def _switch(self, picked: Source, camera: Camera, loop: CameraLoop) -> None:
        was_demo, is_demo = loop.demo is not None, isinstance(camera, DemoTray)
        # The demo must never be seen by a real table's calibration, whichever way we go.
        if is_demo and not was_demo:
            loop.calibrator.use_folder(None)
        loop.switch(camera)
        if was_demo and not is_demo:
            loop.calibrator.use_folder(self._folder)
        self.chosen = picked
        self._keep()

    def _keep(self) -> None:
        try:
            self._file.save(StoredChoice(self._in_place_of, self.chosen.source, self.chosen.name))
        except OSError as error:
            why = f"That camera is in use, but the choice could not be kept: {error.strerror}."
            raise CameraError(why) from None

    def _kept(self) -> Source | None:
        try:
            stored = self._file.load()
        except UnusableFile as error:
            log.warning("%s Choose the camera again.", error)
            return None
        if stored and stored.in_place_of == self._in_place_of:
            return Source(stored.source, stored.name)
        return None


def _among(source: str, offered: list[Source]) -> Source | None:
    return next((each for each in offered if each.source == source), None)


def _address(typed: str) -> str:
    """Phone apps show theirs without the http://."""
    typed = typed.strip()
    scheme, _, rest = typed.partition("://") if "://" in typed else ("http", "", typed)
    if len(typed) > LONGEST_ADDRESS:
        raise CameraError(f"An address is at most {LONGEST_ADDRESS} characters.")
    if (
        scheme.lower() not in SCHEMES
        or rest[:1] in ("", "/")
        or " " in rest
        or not rest.isprintable()
    ):
        raise CameraError("Give an address that begins with http:// or rtsp://, with no spaces.")
    return f"{scheme.lower()}://{rest}"
