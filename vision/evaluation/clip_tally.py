"""The scores of clips, added up."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import median
from typing import Self

from vision.evaluation.clips import ClipScore
from vision.evaluation.run import Score


@dataclass(frozen=True)
class ClipTally:
    clips: int
    throws: int  # the sum of the next five
    right: int  # called once, unaided and right
    asked: int
    wrong: int
    missed: int
    doubled: int
    false_calls: int
    median_delay: float | None  # seconds from rest to call
    offered: int = 0  # of the missed
    silent: int = 0  # throws and falls of which nothing at all was said
    needless_offers: int = 0
    falls: int = 0
    falls_noticed: int = 0
    falls_scored: int = 0  # as a sure throw, with a die missing

    @classmethod
    def of(cls, scores: Iterable[Score]) -> Self:
        clips = [score for score in scores if isinstance(score, ClipScore)]
        throws = [throw for clip in clips for throw in clip.throws]
        outcomes = Counter(throw.outcome for throw in throws)
        falls = Counter(clip.fall for clip in clips if clip.fall)
        delays = [throw.delay for throw in throws if throw.delay is not None]
        return cls(
            clips=len(clips),
            throws=len(throws),
            right=outcomes["right"],
            asked=outcomes["asked"],
            wrong=outcomes["wrong"],
            missed=outcomes["missed"],
            doubled=outcomes["doubled"],
            false_calls=sum(len(clip.false_calls) for clip in clips),
            median_delay=round(median(delays), 3) if delays else None,
            offered=sum(throw.is_offered for throw in throws),
            silent=sum(throw.is_silent for throw in throws) + falls["silent"],
            needless_offers=sum(len(clip.needless_offers) for clip in clips),
            falls=falls.total(),
            falls_noticed=falls["noticed"],
            falls_scored=falls["scored"],
        )
