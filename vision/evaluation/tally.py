"""Scores, added up."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from vision.evaluation.clip_tally import ClipTally as ClipTally
from vision.evaluation.photos import PhotoScore
from vision.evaluation.run import Score


@dataclass(frozen=True)
class PhotoTally:
    photos: int
    readable: int  # photos with no stack, cocked die or heap; the next four count only these
    exact: int
    dice: int  # the larger of labelled and read, photo by photo
    dice_right: int
    sure: int
    sure_and_wrong: int  # of all photos
    stacks: int
    stacks_refused: int
    no_dice: int
    sure_with_a_die: int  # of those with no dice
    kinds_right: int
    kinds: int
    piles_right: int
    piles: int  # photos whose labels count dice, towers and cocked dice
    by_kind: dict[str, tuple[int, int]]  # labelled dice with kind and value right, and all

    @classmethod
    def of(cls, scores: Iterable[Score]) -> Self:
        photos = [score for score in scores if isinstance(score, PhotoScore)]
        stacks = [score for score in photos if score.label.stacked]
        readable = [score for score in photos if not score.label.stacked]
        no_dice = [score for score in readable if not score.label.dice]
        dice = Counter(result for score in readable for result in score.by_kind)
        kinds = sorted({kind for kind, _ in dice}, key=lambda kind: (len(kind), kind))
        return cls(
            photos=len(photos),
            readable=len(readable),
            exact=sum(score.exact for score in readable),
            dice=sum(score.dice for score in readable),
            dice_right=sum(score.matched for score in readable),
            sure=sum(score.reading.sure for score in readable),
            sure_and_wrong=sum(score.sure_and_wrong for score in photos),
            stacks=len(stacks),
            stacks_refused=sum(not score.reading.sure for score in stacks),
            no_dice=len(no_dice),
            sure_with_a_die=sum(score.sure_and_wrong for score in no_dice),
            kinds_right=sum(score.kinds[0] for score in readable),
            kinds=sum(score.kinds[1] for score in readable),
            piles_right=sum(score.piles_right for score in photos),
            piles=sum(score.label.piles is not None for score in photos),
            by_kind={k: (dice[k, True], dice[k, True] + dice[k, False]) for k in kinds},
        )


@dataclass(frozen=True)
class Group:
    """The scores behind one row of a report. Real and rendered files never share one."""

    level: Literal["source", "folder", "total"]
    name: str
    rendered: bool
    scores: Sequence[Score]


def groups(scores: Sequence[Score], root: Path) -> Iterator[Group]:
    """Each source, each folder of sources if there are several, and the totals."""
    for rendered in (False, True):
        alike = [score for score in scores if score.label.rendered == rendered]
        folders: dict[Path, dict[Path, list[Score]]] = {}
        for score in alike:
            source = score.label.source
            folders.setdefault(source.parent, {}).setdefault(source, []).append(score)
        for folder, sources in folders.items():
            for source, own in sources.items():
                yield Group("source", _name(source, root), rendered, own)
            if len(folders) > 1 and len(sources) > 1:
                within = [score for own in sources.values() for score in own]
                yield Group("folder", _name(folder, root), rendered, within)
        if alike:
            yield Group("total", "rendered" if rendered else "real", rendered, alike)


def _name(folder: Path, root: Path) -> str:
    return root.resolve().name if folder == root else folder.relative_to(root).as_posix()
