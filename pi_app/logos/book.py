"""Makes a lesson for the reader of each die that players answer for or correct."""

import logging
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from pi_app.logos.answers import faces_given
from pi_app.logos.file import BookFile, Entry
from pi_app.storage.sighting import Sighting
from pi_app.table import News, Table
from rules.moves import THROW, Move
from vision.reader import Reader
from vision.reader.memory import Memory

log = logging.getLogger(__name__)

MOST = 160  # lessons: two for each face of a role-player's set. Each costs a little time


class FaceBookError(Exception):
    """Why not, in players' words."""


class FaceBook:
    """An output of the table. Its offer to remember a face at once is the state's "logo"."""

    def __init__(self, folder: Path, reader: Reader, table: Table) -> None:
        self._file, self._reader, self._table = BookFile(folder), reader, table
        self._lock = threading.Lock()
        self._offers: list[Entry] = []
        self._declined: deque[Entry] = deque(maxlen=24)  # and not learned again until a restart
        self.learned = reader.memory.lessons = self._file.load()
        self._offer([])

    @property
    def named(self) -> int | None:
        return self._reader.logo

    def hear(self, news: News) -> None:
        if (answer := news.answer) is None:
            return
        with self._lock:
            # An undo, or a second word on the same throw, withdraws what the first one taught.
            kept = [entry for entry in self.learned if entry.throw != answer.seen.id]
            taught, offers = [], []
            if answer.move and answer.move.word == THROW and (jpeg := answer.picture()):
                for entry, has_pips in self._entries(jpeg, answer.seen, answer.move):
                    if not _settles(self._declined, entry):
                        taught.append(entry)
                        if not has_pips and not _settles([*kept, entry], entry):
                            offers.append(entry)
            if taught or kept != self.learned:
                try:
                    self._keep(kept + taught)
                except FaceBookError as error:
                    log.warning("%s", error)
                self._offer([entry for entry in offers if entry in self.learned])

    def close(self) -> None:
        """Everything was saved as it changed."""

    def find(self, id: str) -> Entry | None:
        return next((entry for entry in self.learned if entry.id == id), None)

    def answer_offer(self, id: str, remember: bool) -> None:
        with self._lock:
            offer = next((entry for entry in self._offers if entry.id == id), None)
            if offer is None:
                raise FaceBookError("That face is no longer on offer.")
            vouched = replace(offer, remembered=True)
            others = [entry for entry in self.learned if entry is not offer]
            if remember:  # in place of any other value that it had
                kept = [e for e in others if e.face == offer.face or not _is_alike(e, vouched)]
                if sum(entry.remembered for entry in kept) >= MOST - 1:
                    raise FaceBookError(
                        "The table can remember no more faces. Its owner must forget one first."
                    )
                self._keep([*kept, vouched])
            else:
                self._declined.append(vouched)
                if not offer.misread:  # a correction must still be heeded
                    self._keep(others)
            self._offer([entry for entry in self._offers if not _is_alike(entry, vouched)])

    def forget(self, id: str) -> None:
        with self._lock:
            self._keep([entry for entry in self.learned if entry.id != id])
            self._offer([entry for entry in self._offers if entry.id != id])

    def _entries(self, jpeg: bytes, seen: Sighting, move: Move) -> Iterator[tuple[Entry, bool]]:
        """A lesson for each flat die that was in doubt or misread, and whether it has pips."""
        image = np.asarray(cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR), np.uint8)
        scale, entries = image.shape[1] / seen.size[0], list[Entry]()
        for die, face in zip(seen.dice, faces_given(seen, move), strict=False):
            read = None if die.value is None else (die.kind, die.value)
            if (die.doubt or read != face) and not die.cocked and not die.level:
                left, top, right, bottom = (round(edge * scale) for edge in die.box)
                lesson, has_pips = self._reader.lesson(image, (left, top, right, bottom), face)
                misread = None if read == face else read
                entry = Entry(lesson.look, face, misread, bearing=lesson.bearing, throw=seen.id)
                # Two like dice in one throw are one answer, and not two that agree.
                if not any(each.face == face and _is_alike(entry, each) for each in entries):
                    entries.append(entry)
                    yield entry, has_pips

    def _keep(self, entries: list[Entry]) -> None:
        """When the book is full, the oldest lessons that nobody asked it to remember make room."""
        spare = [entry for entry in entries if not entry.remembered][: max(len(entries) - MOST, 0)]
        entries = [entry for entry in entries if entry not in spare]
        try:
            self._file.save(entries)
        except OSError as error:
            raise FaceBookError(
                f"What was learned could not be saved: {error.strerror}."
            ) from error
        self.learned = self._reader.memory.lessons = entries

    def _offer(self, offers: list[Entry]) -> None:
        self._offers = offers
        self._table.show_status("logo", offers[0].as_json() if offers else None)


def _is_alike(entry: Entry, other: Entry) -> bool:
    return Memory([other]).recall(entry.look) is not None


def _settles(lessons: Sequence[Entry], entry: Entry) -> bool:
    """Whether a reader that knew only these lessons would call that face so."""
    known = Memory(lessons).recall(entry.look)
    return known is not None and known.is_settled and known.face == entry.face
