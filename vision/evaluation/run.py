"""Runs a reader and a watcher over labelled files."""

from collections.abc import Callable, Iterable, Iterator
from typing import Protocol

from vision.cameras import CameraError
from vision.evaluation.clips import ClipScore, Watches, score_clip, watch_clip
from vision.evaluation.labels import GameLabel, Label, PhotoLabel
from vision.evaluation.photos import PhotoScore, score_photo
from vision.photos import PhotoError, load_photo
from vision.reading import Image, Reading

Score = PhotoScore | ClipScore


class Reads(Protocol):
    def read(self, image: Image, /) -> Reading: ...


def score_all(
    labels: Iterable[Label],
    reader: Reads,
    new_watcher: Callable[[], Watches] | None = None,
    hint: bool = False,
    on_error: Callable[[Exception], None] | None = None,
    condition: str | None = None,
) -> Iterator[Score]:
    """A score for each photo and clip. An unreadable file raises, unless `on_error` takes it.

    Clips are watched under the `condition`. Films of whole games are passed over.
    """
    for label in labels:
        if isinstance(label, GameLabel):
            continue
        try:
            if isinstance(label, PhotoLabel):
                yield score_photo(label, reader.read(load_photo(label.path)))
            elif new_watcher:
                yield score_clip(label, watch_clip(label, new_watcher(), hint, condition))
            else:
                raise ValueError(f"{label.path} is a clip, so new_watcher is needed")
        except (PhotoError, CameraError) as error:
            if on_error is None:
                raise
            on_error(error)
