"""Offers to remember the logos that players put a value to, and teaches them to the reader."""

import threading
from collections import deque
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from pi_app.logos.file import Logo, LogoFile
from pi_app.storage.sighting import Sighting
from pi_app.table import News, Table
from rules.moves import THROW
from vision.reader import Reader
from vision.reader.logos import Logos
from vision.reading import Image

MOST = 24  # logos. Each costs a little time whenever a logo is thrown


class LogoError(Exception):
    """Why not, in players' words."""


class LogoBook:
    """An output of the table. The offer on show is the state's "logo"."""

    def __init__(self, folder: Path, reader: Reader, table: Table) -> None:
        self._file, self._reader, self._table = LogoFile(folder), reader, table
        self._lock = threading.Lock()
        self._offers: list[Logo] = []
        self._offered_for: str | None = None  # a sighting
        self._declined: deque[Logo] = deque(maxlen=MOST)  # and not offered again until a restart
        self.learned = self._file.load()
        self._teach()
        self._offer([])

    @property
    def named(self) -> int | None:
        return self._reader.logos.named

    def hear(self, news: News) -> None:
        if (answer := news.answer) is None:
            return
        with self._lock:
            is_throw = answer.move is not None and answer.move.word == THROW
            jpeg = answer.picture() if is_throw else None
            offers: list[Logo] = []
            if jpeg and answer.move:
                image = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)
                for logo in self._valued(np.asarray(image), answer.seen, answer.move.dice):
                    if self._is_news(logo, offers):
                        offers.append(logo)
            if offers or answer.seen.id == self._offered_for:
                self._offered_for = answer.seen.id
                self._offer(offers)

    def close(self) -> None:
        """Everything was saved as it changed."""

    def find(self, id: str) -> Logo | None:
        return next((logo for logo in (*self._offers, *self.learned) if logo.id == id), None)

    def answer_offer(self, id: str, remember: bool) -> None:
        with self._lock:
            logo = next((offer for offer in self._offers if offer.id == id), None)
            if logo is None:
                raise LogoError("That logo is no longer on offer.")
            if remember:  # in place of any other value that it had
                kept = [old for old in self.learned if _value(logo, [old]) in (None, logo.value)]
                if len(kept) >= MOST:
                    raise LogoError(
                        f"The table knows {MOST} logos. Its owner must forget one first."
                    )
                self._keep([*kept, logo])
            else:
                self._declined.append(logo)
            self._offer([offer for offer in self._offers if offer is not logo])

    def forget(self, id: str) -> None:
        with self._lock:
            self._keep([logo for logo in self.learned if logo.id != id])

    def _valued(self, image: Image, seen: Sighting, values: tuple[int, ...]) -> Iterator[Logo]:
        """Each logo of a throw, with the value that the other dice leave for it in the answer."""
        scale, faces, left = image.shape[1] / seen.size[0], [], list(values)
        others = [seen.earlier] if seen.earlier else []
        for die in seen.dice:
            x1, y1, x2, y2 = (round(edge * scale) for edge in die.box)
            face = self._reader.logo_in(image, (x1, y1, x2, y2))
            if face is None:
                others.append(die.guess or 0)
            else:
                faces.append(face)
        for value in others:
            if value not in left:
                return  # another die was corrected too, so whose value is whose is unknown
            left.remove(value)
        if len(left) == len(faces):
            yield from (
                Logo(f, value) for f, value in zip(faces, left, strict=True) if 1 <= value <= 6
            )

    def _is_news(self, logo: Logo, offers: list[Logo]) -> bool:
        known = self._reader.logos.value_of(logo.face) or self.named
        return logo.value not in (known, _value(logo, [*offers, *self._declined]))

    def _keep(self, logos: list[Logo]) -> None:
        try:
            self._file.save(logos)
        except OSError as error:
            raise LogoError(f"The logos could not be saved: {error.strerror}.") from error
        self.learned = logos
        self._teach()

    def _teach(self) -> None:
        self._reader.logos.teach([(logo.face, logo.value) for logo in self.learned])

    def _offer(self, offers: list[Logo]) -> None:
        self._offers = offers
        self._table.show_status("logo", offers[0].as_json() if offers else None)


def _value(logo: Logo, among: list[Logo]) -> int | None:
    """What a reader that knew only these would take a logo for."""
    known = Logos()
    known.teach([(each.face, each.value) for each in among])
    return known.value_of(logo.face)
