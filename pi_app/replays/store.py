"""Replays on disk: the recent ones, and clips of those that players have put an answer to."""

import io
import logging
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec
import numpy as np

from pi_app.storage.files import write_whole
from pi_app.storage.pictures import MEGABYTE, Shelf, dice_shown
from pi_app.storage.sighting import SeenDie, Sighting
from rules.moves import Move
from vision.events import Watched

log = logging.getLogger(__name__)

LEAST_FREE = 200 * MEGABYTE  # of the disk, which the journal needs more than a clip does
# Seconds for which a clip shows its first and its last picture, so that a watcher can learn the
# tray and come to its call, and between their repeats.
BEFORE, AFTER, STEP = 2.0, 1.0, 0.2
SOURCE = b"""{"format": 1, "credit": "the players at this table", "licence": "none stated",
 "describes": "throws that dicewatch asked about or that were corrected, with the answer given"}
"""


class Shot(NamedTuple):
    at: float
    jpeg: bytes


class Replay(msgspec.Struct, frozen=True):
    id: str
    size: tuple[int, int]
    shots: tuple[Shot, ...]  # the first shows the tray before the throw, perhaps long before
    watched: Watched
    photo_size: tuple[int, ...]  # of the picture in which the dice are boxed
    dice: tuple[SeenDie, ...]
    area: tuple[float, ...] = ()  # of a DICE station: the photo's edges, as shares of a shot
    format: Literal[1] = 1


class ReplayStore:
    """A replay that cannot be written is lost with a warning: it must never stop the game."""

    def __init__(
        self, folder: Path, recent_bytes: int = 100 * MEGABYTE, clip_bytes: int = 200 * MEGABYTE
    ) -> None:
        self._folder = folder
        self._recent = Shelf(folder / "replays", recent_bytes, 100, "*.msgpack")
        self._clips = Shelf(folder / "clips", clip_bytes, 200, "*.mkv")
        self._labels = self._clips.folder / "labels.jsonl"

    def keep(self, replay: Replay) -> None:
        with self._forgiving():
            self._add(self._recent, f"{replay.id}.msgpack", msgspec.msgpack.encode(replay))

    def find(self, id: str) -> Replay | None:
        try:
            return msgspec.msgpack.decode(self._recent.read(f"{id}.msgpack") or b"", type=Replay)
        except msgspec.DecodeError:
            return None

    def label(self, seen: Sighting, answer: Move | None) -> None:
        """File a clip with the players' word on it, for `evaluate`. None takes that word back."""
        name, replay = f"{seen.id}.mkv", self.find(seen.id)
        if not (replay or name in self._clips):
            return
        with self._forgiving():
            earlier = [label for label in self.labels() if label["file"] != name]
            if answer and replay:
                self._add(self._clips, name, as_video(replay))
                write_whole(self._clips.folder / "source.json", SOURCE)
                earlier.append(_label(replay) | _answered(seen, answer))
            else:
                self._clips.remove(name)
            write_whole(self._labels, _as_lines([e for e in earlier if e["file"] in self._clips]))

    def labels(self) -> list[dict[str, Any]]:
        """Those of the clips that are kept, oldest first."""
        found = []
        for line in self._labels.read_bytes().splitlines() if self._labels.exists() else ():
            try:
                label = msgspec.json.decode(line, type=dict[str, Any])
            except msgspec.DecodeError:
                continue
            if isinstance(label.get("file"), str) and label["file"] in self._clips:
                found.append(label)
        return found

    def files(self, id: str | None = None) -> Iterator[tuple[str, bytes]]:
        """A folder for `evaluate`, of one throw or of every one that has an answer."""
        labels = [label for label in self.labels() if id is None or label["file"] == f"{id}.mkv"]
        if id and not labels and (replay := self.find(id)):  # nobody has disputed it
            values = sorted(die.value for die in replay.dice if die.value is not None)
            throws = [{"values": values, "rest_at_s": BEFORE}]
            yield f"{id}.mkv", as_video(replay)
            yield "labels.jsonl", _as_lines([_label(replay) | {"throws": throws}])
        elif labels:
            clips = ((label["file"], self._clips.read(label["file"])) for label in labels)
            yield from ((name, clip) for name, clip in clips if clip)
            yield "labels.jsonl", _as_lines(labels)
        else:
            return
        yield "source.json", SOURCE

    def erase(self) -> None:
        self._recent.erase()
        self._clips.erase()

    def _add(self, shelf: Shelf, name: str, content: bytes) -> None:
        if shutil.disk_usage(self._folder).free < LEAST_FREE + len(content):
            raise OSError(0, "the disk is nearly full")
        shelf.add(name, content)

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            log.warning("A throw's clip was not saved: %s.", error.strerror)


def timed(replay: Replay) -> list[Shot]:
    """The shots on a clip's own clock, with the first and the last one held."""
    opening, *shots = replay.shots
    start, last = shots[0].at - BEFORE, shots[-1]
    before = [Shot(at, opening.jpeg) for at in (*np.arange(0, BEFORE - STEP, STEP), BEFORE - 0.04)]
    after = [Shot(last.at - start + n * STEP, last.jpeg) for n in range(1, int(AFTER / STEP))]
    return [*before, *(Shot(s.at - start, s.jpeg) for s in shots), *after]


def as_video(replay: Replay) -> bytes:
    """The JPEGs in a Matroska file, each at its own time. Nothing is encoded again."""
    import av  # here, so that a Pi holds FFmpeg in memory only once a clip is wanted

    file = io.BytesIO()
    with av.open(file, "w", "matroska") as video:
        stream = video.add_stream("mjpeg", 30)
        stream.width, stream.height, stream.pix_fmt = *replay.size, "yuvj420p"
        for shot in timed(replay):
            packet = av.Packet(shot.jpeg)
            packet.stream, packet.time_base, packet.is_keyframe = stream, Fraction(1, 1000), True
            packet.pts = packet.dts = round(1000 * shot.at)
            video.mux(packet)
    return file.getvalue()


def _label(replay: Replay) -> dict[str, object]:
    return {"file": f"{replay.id}.mkv", "watched": replay.watched, "labelled_by": "camera"}


def _answered(seen: Sighting, answer: Move) -> dict[str, object]:
    label: dict[str, object] = {"labelled_by": "player", "answer": str(answer)}
    label |= {"called": seen.kind, "read": [die.value for die in seen.dice], "doubts": seen.doubts}
    if answer.word == "fallen":
        resting = [die.value for die in seen.dice if die.value is not None]
        return label | {"fallen": max(seen.missing, 1), "resting": resting}
    # Nobody has said when the dice stopped, so the label gives the moment when the throw began.
    values = sorted(value for _, value in dice_shown(seen, answer) if value is not None)
    throw = {"values": values if answer.dice else [], "rest_at_s": BEFORE}
    return label | {"throws": [] if answer.word == "discard" else [throw]}


def _as_lines(labels: list[dict[str, Any]]) -> bytes:
    return msgspec.json.Encoder().encode_lines(labels)
