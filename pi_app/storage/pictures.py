"""Pictures of throws on disk: the recent ones, and those that players have put an answer to."""

import json
import logging
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2

from pi_app.storage.files import write_whole
from pi_app.storage.sighting import Sighting
from rules.moves import Move
from vision.reading import Image

log = logging.getLogger(__name__)

MEGABYTE = 1_000_000
SOURCE = {
    "format": 1,
    "credit": "the players at this table",
    "licence": "none stated",
    "describes": "throws that dicewatch asked about or that were corrected, with the answer given",
}


class Shelf:
    """A folder of files that drops its oldest to stay under a size and a number."""

    def __init__(
        self, folder: Path, most_bytes: int, most_files: int, pattern: str = "*.jpg"
    ) -> None:
        self.folder = folder
        self._most_bytes, self._most_files = most_bytes, most_files
        with _forgiving():
            for draft in folder.glob(".*.tmp"):  # left by a kill
                draft.unlink()
        found = sorted((file.stat().st_mtime, file) for file in folder.glob(pattern))
        self._newest = found[-1][0] if found else 0.0
        self._sizes = {file.name: file.stat().st_size for _, file in found}

    def __contains__(self, name: object) -> bool:
        return name in self._sizes

    def read(self, name: str) -> bytes | None:
        try:
            return (self.folder / name).read_bytes() if name in self else None
        except OSError:
            return None

    def add(self, name: str, jpeg: bytes) -> None:
        self.remove(name)
        while self._sizes and (
            len(self._sizes) >= self._most_files
            or sum(self._sizes.values()) + len(jpeg) > self._most_bytes
        ):
            self.remove(next(iter(self._sizes)))
        write_whole(self.folder / name, jpeg)
        self._sizes[name] = len(jpeg)
        # Their times give their order after a restart, and a Pi's clock may go back.
        now = time.time()
        self._newest = max(now, self._newest + 0.01)
        os.utime(self.folder / name, (now, self._newest))

    def remove(self, name: str) -> None:
        if self._sizes.pop(name, None) is not None:
            (self.folder / name).unlink(missing_ok=True)

    def erase(self) -> None:
        self._sizes = {}
        if self.folder.is_dir():
            shutil.rmtree(self.folder)


class PictureStore:
    """A picture that cannot be written is lost with a warning: it must never stop the game."""

    def __init__(
        self, folder: Path, recent_bytes: int = 100 * MEGABYTE, labelled_bytes: int = 200 * MEGABYTE
    ) -> None:
        self._recent = Shelf(folder / "recent", recent_bytes, 500)
        self._labelled = Shelf(folder / "labelled", labelled_bytes, 2000)
        self._labels = self._labelled.folder / "labels.jsonl"

    def keep(self, seen: Sighting, picture: Image) -> None:
        with _forgiving():
            self._recent.add(name_of(seen), as_jpeg(picture))

    def has(self, seen: Sighting) -> bool:
        return name_of(seen) in self._recent or name_of(seen) in self._labelled

    def jpeg(self, name: str) -> bytes | None:
        return self._recent.read(name) or self._labelled.read(name)

    def erase(self) -> None:
        """Raises OSError, since whoever asked must know if pictures remain."""
        self._recent.erase()
        self._labelled.erase()

    def label(self, seen: Sighting, answer: Move) -> None:
        """File a picture with the players' word on it, in the format that `evaluate` reads."""
        jpeg = self.jpeg(name_of(seen))
        if jpeg is None:
            return
        label = {
            "file": name_of(seen),
            "dice": [{"kind": kind, "value": value} for kind, value in dice_shown(seen, answer)],
            "labelled_by": "player",
            "answer": str(answer),
            "read": [die.value for die in seen.dice],
            "doubts": seen.doubts,
        }
        with _forgiving():
            self._labelled.add(name_of(seen), jpeg)
            write_whole(self._labelled.folder / "source.json", json.dumps(SOURCE).encode())
            self._write_labels([*self._labels_but(seen), json.dumps(label)])

    def withdraw_label(self, seen: Sighting) -> None:
        if name_of(seen) in self._labelled:
            with _forgiving():
                self._write_labels(list(self._labels_but(seen)))
                self._labelled.remove(name_of(seen))

    def _labels_but(self, seen: Sighting) -> Iterator[str]:
        if not self._labels.exists():
            return
        for line in self._labels.read_text("utf-8-sig", errors="replace").splitlines():
            try:
                name = json.loads(line)["file"]
                wanted = name != name_of(seen) and (self._labelled.folder / name).exists()
            except (ValueError, KeyError, TypeError):
                wanted = bool(line.strip())  # the owner's own edit: not ours to drop
            if wanted:
                yield line

    def _write_labels(self, lines: list[str]) -> None:
        write_whole(self._labels, "".join(f"{line}\n" for line in lines).encode())


def as_jpeg(picture: Image) -> bytes:
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 90])[1].tobytes()


def name_of(seen: Sighting) -> str:
    return f"{seen.id}.jpg"


def dice_shown(seen: Sighting, answer: Move) -> list[tuple[str, int | None]]:
    """Every die in the picture. An answer such as `void` leaves the thrown values unknown."""
    thrown: list[tuple[str, int | None]]
    thrown = list(zip(answer.kinds or ["d6"] * len(answer.dice), answer.dice, strict=True))
    if seen.earlier and len(thrown) > 1:  # that die is either among `lying`, or gone
        earlier = ("d6", seen.earlier)
        thrown.remove(earlier if earlier in thrown else thrown[0])
    if not thrown:
        thrown = [(die.kind, None) for die in seen.dice]
    elif len(thrown) < len(seen.dice):  # a die of another kind, which the answer left out
        kinds = {kind for kind, _ in thrown}
        thrown += [(die.kind, None) for die in seen.dice if die.kind not in kinds]
    return [*thrown, *zip(seen.lying_kinds or ["d6"] * len(seen.lying), seen.lying, strict=True)]


@contextmanager
def _forgiving() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        log.warning("A throw's picture was not saved: %s.", error.strerror)
