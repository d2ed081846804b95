"""Scores a reader and a watcher against labelled photos and clips.

scores = list(score_all(read_labels(folder), reader, lambda: Watcher(reader)))
PhotoTally.of(scores).exact, ClipTally.of(scores).right
"""

from vision.evaluation.clip_tally import ClipTally
from vision.evaluation.clips import ClipScore, score_clip, watch_clip
from vision.evaluation.labels import ClipLabel, LabelError, PhotoLabel, read_labels
from vision.evaluation.photos import PhotoScore, score_photo
from vision.evaluation.run import Score, score_all
from vision.evaluation.tally import PhotoTally

__all__ = [
    "ClipLabel",
    "ClipScore",
    "ClipTally",
    "LabelError",
    "PhotoLabel",
    "PhotoScore",
    "PhotoTally",
    "Score",
    "read_labels",
    "score_all",
    "score_clip",
    "score_photo",
    "watch_clip",
]
