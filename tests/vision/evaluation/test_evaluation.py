import json
from pathlib import Path

import numpy as np
import pytest

from tests.videos import number_of, numbered, write_video
from vision.draw import SURE
from vision.evaluation import (
    ClipLabel,
    ClipTally,
    LabelError,
    PhotoLabel,
    PhotoTally,
    read_labels,
    score_all,
    score_clip,
    score_photo,
)
from vision.evaluation.failures import failures
from vision.evaluation.labels import LabelledDie, LabelledThrow, Piles
from vision.evaluation.sheet import MAGENTA, MAX_TILES, TILE, contact_sheet
from vision.evaluation.tally import groups
from vision.events import Event
from vision.photos import PhotoError, save_photo
from vision.reading import Die, Reading

HERE, THERE = (10, 10, 30, 30), (50, 10, 70, 30)
LOGO = LabelledDie(6, HERE, symbol=True)


def die(value, box=THERE, doubt=None):
    return Die("d6", value, box, 0.9, doubt=doubt)


def reading(*dice, sure=True):
    dice = tuple(item if isinstance(item, Die) else die(item) for item in dice)
    doubts = tuple(item.doubt for item in dice if item.doubt)
    return Reading(dice, doubts if sure else ("Too dark.",))


def photo(*dice, path=Path("set/a.jpg"), **more):
    dice = tuple(item if isinstance(item, LabelledDie) else LabelledDie(item) for item in dice)
    return PhotoLabel(path, path.parent, dice, **more)


def call(at, *values, sure=True, lying=()):
    return Event("throw", at, reading(*values, sure=sure), tuple(map(die, lying)))


def write_labels(folder, *lines):
    folder.mkdir(parents=True, exist_ok=True)
    text = (line if isinstance(line, str) else json.dumps(line) for line in lines)
    (folder / "labels.jsonl").write_text("\n".join(text), encoding="utf-8")


@pytest.mark.parametrize(
    ("label", "read", "exact", "matched", "dice", "failure"),
    [
        (photo(1, 2, 2), reading(2, 1, 2), True, 3, 3, None),
        (photo(1, 2, 2), reading(1, 1, 2), False, 2, 3, "sure and wrong"),
        (photo(1, 2), reading(1), False, 1, 2, "sure and wrong"),
        (photo(1), reading(1, 5, sure=False), False, 1, 2, "wrong"),
        (photo(1), reading(1, None, sure=False), False, 1, 2, "wrong"),
        (photo(1), reading(1, sure=False), True, 1, 1, "right but unsure"),
        (photo(None, 3), reading(3, 5), True, 2, 2, None),
        (photo(), reading(), True, 0, 0, None),
        (photo(), reading(4), False, 0, 1, "sure and wrong"),
        (photo(LOGO, 2), reading(die(1, HERE, "A logo?"), 2), False, 2, 2, None),
        (photo(LOGO, 2), reading(die(2, HERE, "A logo?")), False, 1, 2, "wrong"),
        (photo(LOGO), reading(die(1, THERE, "A logo?")), False, 0, 1, "wrong"),
        (photo(LOGO), reading(die(1, HERE)), False, 0, 1, "sure and wrong"),
        (photo(LOGO), reading(die(6, HERE)), True, 1, 1, None),
        (photo(3, stacked=True), reading(3), True, 1, 1, "sure and wrong"),
        (photo(3, stacked=True), reading(5, sure=False), False, 0, 1, None),
    ],
)
def test_photo_scores(label, read, exact, matched, dice, failure):
    score = score_photo(label, read)
    assert (score.exact, score.matched, score.dice) == (exact, matched, dice)
    assert score.failure == failure


def test_photo_totals():
    scores = [
        score_photo(photo(1, 2), reading(1, 2)),
        score_photo(photo(1, 2), reading(1, 3, 4, sure=False)),
        score_photo(photo(), reading(6)),
        score_photo(photo(), reading()),
        score_photo(photo(5, stacked=True), reading(5)),
        score_photo(photo(5, stacked=True), reading(5, sure=False)),
    ]
    assert PhotoTally.of(scores) == PhotoTally(
        photos=6,
        readable=4,
        exact=2,
        dice=6,
        dice_right=3,
        sure=3,
        sure_and_wrong=2,
        stacks=2,
        stacks_refused=1,
        no_dice=2,
        sure_with_a_die=1,
        kinds_right=0,
        kinds=0,
        piles_right=0,
        piles=0,
        by_kind={},
    )


def test_kinds_and_towers_are_scored():
    d100, d8 = LabelledDie(40, kind="d100"), LabelledDie(3, kind="d8")
    read = Reading((Die("d10", 4, HERE, 1), Die("d8", 3, THERE, 1, level=1)))
    label = PhotoLabel(Path("a.jpg"), Path(), (d100, d8), piles=Piles(2, 2, 0))
    tally = PhotoTally.of([score_photo(label, read)])
    assert (tally.kinds_right, tally.kinds, tally.piles_right) == (2, 2, 1)
    assert tally.by_kind == {"d8": (1, 1), "d100": (0, 1)}


TWO_THROWS = (LabelledThrow((2, 5), 2.0), LabelledThrow((2, 5), 6.0))
CLIP = ClipLabel(Path("set/a.mp4"), Path("set"), TWO_THROWS)


@pytest.mark.parametrize(
    ("events", "outcomes", "false_calls"),
    [
        ([call(2.2, 5, 2), Event("cleared", 4), call(6.1, 2, 5)], ["right", "right"], 0),
        ([call(1.9, 5, lying=[2])], ["right", "missed"], 0),
        ([call(6.2, 2, 5)], ["missed", "right"], 0),
        ([call(2.2, 2, 6), call(6.2, 2, 6, sure=False)], ["wrong", "asked"], 0),
        ([call(2.2, 2, 5, None)], ["wrong", "missed"], 0),
        ([call(2.2, 2, 5), call(3.0, 2, 5)], ["doubled", "missed"], 0),
        ([call(2.2, 2), call(3.0, 2, 5)], ["wrong", "missed"], 0),
        ([call(1.0, 2, 5), call(2.2, 2, 5), call(4, 1, sure=False)], ["right", "missed"], 2),
        ([Event("void", 2.2), Event("fallen", 6.2)], ["missed", "missed"], 2),
    ],
)
def test_clip_scores(events, outcomes, false_calls):
    score = score_clip(CLIP, events)
    assert [throw.outcome for throw in score.throws] == outcomes
    assert len(score.false_calls) == false_calls


def test_clip_totals_time_calls_and_not_questions():
    scores = [
        score_clip(CLIP, [call(2.1, 2, 5), call(6.3, 2, 5)]),
        score_clip(CLIP, [call(0.5, 1), call(4.0, 2, 5, sure=False)]),
    ]
    assert ClipTally.of(scores) == ClipTally(
        clips=2,
        throws=4,
        right=2,
        asked=1,
        wrong=0,
        missed=1,
        doubled=0,
        false_calls=1,
        median_delay=0.2,
        silent=1,
    )


class ScriptedWatcher:
    """Calls a 3 on the sixth frame and a double 4 at the end, and notes what it was told."""

    def __init__(self):
        self.expected = ()
        self.hints = []

    def see(self, frame):
        self.hints.append(self.expected)
        return [call(frame.at, 3)] if number_of(frame) == 5 else []

    def finish(self):
        return [call(1.9, 4, 4)]


@pytest.mark.parametrize(("hint", "hints"), [(False, [()] * 20), (True, [(1,)] * 11 + [(2,)] * 9)])
def test_a_clip_runs_through_the_watcher(tmp_path, hint, hints):
    write_video(tmp_path / "a.avi", numbered(20), fps=10)
    throws = [{"values": [3], "rest_at_s": 0.4}, {"values": [4, 4], "rest_at_s": 1.7}]
    write_labels(tmp_path, {"file": "a.avi", "throws": throws})
    watcher = ScriptedWatcher()
    tally = ClipTally.of(score_all(read_labels(tmp_path), None, lambda: watcher, hint))
    assert (tally.right, tally.median_delay) == (2, 0.15)
    assert watcher.hints == hints


class BrightnessReader:
    def read(self, image):
        return reading(int(image[0, 0, 0]))


def test_an_unreadable_photo_raises_or_is_passed_over(tmp_path):
    save_photo(tmp_path / "b.png", np.full((8, 8, 3), 4, np.uint8))
    write_labels(tmp_path, {"file": "a.png", "dice": []}, {"file": "b.png", "dice": [{"value": 4}]})
    labels = read_labels(tmp_path)
    with pytest.raises(PhotoError, match=r"a\.png"):
        list(score_all(labels, BrightnessReader()))
    errors = []
    scores = list(score_all(labels, BrightnessReader(), on_error=errors.append))
    assert [score.exact for score in scores] == [True]
    assert len(errors) == 1


def test_real_and_rendered_are_totalled_apart():
    paths = ["all/pips/a/1.jpg", "all/pips/a/2.jpg", "all/pips/b/1.jpg", "all/hard/c/1.jpg"]
    labels = [photo(path=Path(path)) for path in paths]
    labels.append(photo(path=Path("all/hard/d/1.jpg"), rendered=True))
    rows = groups([score_photo(label, reading()) for label in labels], Path("all"))
    assert [(row.level, row.name, len(row.scores)) for row in rows] == [
        ("source", "pips/a", 2),
        ("source", "pips/b", 1),
        ("folder", "pips", 3),
        ("source", "hard/c", 1),
        ("total", "real", 4),
        ("source", "hard/d", 1),
        ("total", "rendered", 1),
    ]


@pytest.mark.parametrize(
    ("fields", "stacked", "values"),
    [
        ({"dice_count": 2, "tallest_stack": 1, "cocked": 0, "top_values": [5, 1]}, False, [1, 5]),
        ({"dice_count": 2, "tallest_stack": 1, "cocked": 0}, False, [None, None]),
        ({"dice_count": 2, "tallest_stack": 2, "cocked": 0, "top_values": [5]}, True, [5]),
        ({"dice_count": 1, "tallest_stack": 1, "cocked": 1}, True, [None]),
        ({"dice_count": None, "tallest_stack": None, "cocked": None, "top_values": None}, True, []),
    ],
)
def test_stack_labels(tmp_path, fields, stacked, values):
    write_labels(tmp_path / "deep" / "down", {"file": "a.jpg"} | fields)
    [label] = read_labels(tmp_path)
    assert (label.stacked, [die.value for die in label.dice]) == (stacked, values)


def test_labels_may_have_a_bom_crlf_and_blank_lines(tmp_path):
    write_labels(tmp_path, '\ufeff{"file": "é.jpg", "dice": []}\r', "\r", "")
    assert [label.path.name for label in read_labels(tmp_path)] == ["é.jpg"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{file: 1}", "not JSON"),
        ("[1]", '"file"'),
        ({"file": "a.jpg"}, '"dice"'),
        ({"file": "a.jpg", "dice": [4]}, "list of objects"),
        ({"file": "a.jpg", "dice": [{"kind": "d6"}]}, '"value"'),
        ({"file": "a.jpg", "dice": [{"value": "4"}]}, "whole number"),
        ({"file": "a.jpg", "dice": [{"value": 4, "box": [1, 2]}]}, '"box"'),
        ({"file": "a.jpg", "dice_count": 10**12}, '"dice_count"'),
        ({"file": "a.mp4", "throws": [{"values": [1]}]}, '"rest_at_s"'),
        ({"file": "a.mp4", "fallen": 0, "resting": []}, '"fallen"'),
        ({"file": "a.mp4", "thrown": 5, "fallen": 1, "resting": [2]}, '"thrown"'),
        ({"file": "a.mp4", "throws": [{"values": 1, "rest_at_s": 1}]}, '"values"'),
    ],
)
def test_a_bad_label_is_named_by_file_and_line(tmp_path, line, cause):
    write_labels(tmp_path, {"file": "good.jpg", "dice": []}, line)
    with pytest.raises(LabelError, match=rf"labels\.jsonl, line 2: .*{cause}"):
        read_labels(tmp_path)
    errors = []
    assert (len(read_labels(tmp_path, errors.append)), len(errors)) == (1, 1)


def test_a_folder_without_labels_is_refused(tmp_path):
    with pytest.raises(LabelError, match="no labels"):
        read_labels(tmp_path)
    with pytest.raises(LabelError, match="not a folder"):
        read_labels(tmp_path / "gone")


def test_every_real_label_is_understood(data):
    files = list(data.rglob("labels.jsonl"))
    lines = [line for file in files for line in file.read_bytes().splitlines() if line.strip()]
    assert len(read_labels(data)) == len(lines)


def test_the_sheet_puts_the_worst_first_and_enlarges_the_dice(tmp_path):
    picture = np.full((900, 1200, 3), 90, np.uint8)
    picture[10:30, 50:70] = (255, 0, 0)
    save_photo(tmp_path / "a.png", picture)
    video = write_video(tmp_path / "a.avi", numbered(30), fps=10)
    label = photo(LabelledDie(1, HERE), LabelledDie(2, THERE), path=tmp_path / "a.png")
    failed = failures(
        [
            score_clip(ClipLabel(video, tmp_path, TWO_THROWS[:1]), []),
            score_photo(label, reading(1, 2)),
            score_photo(label, reading(2)),
        ]
    )
    assert [failure.kind for failure in failed] == ["sure and wrong", "missed"]
    left, right = np.hsplit(contact_sheet(failed), 2)
    assert (left == (255, 0, 0)).all(axis=2).sum() > 100 * 100
    assert (left == SURE).all(axis=2).any()
    assert (left == MAGENTA).all(axis=2).any()
    assert right[TILE // 2, TILE // 2, 0] == pytest.approx(numbered(30)[20][0, 0, 0], abs=2)


@pytest.mark.slow
def test_the_sheet_has_a_limit(tmp_path):
    save_photo(tmp_path / "a.png", np.zeros((8, 8, 3), np.uint8))
    failed = failures([score_photo(photo(1, path=tmp_path / "a.png"), reading())])
    width = contact_sheet(failed * 3).shape[1]
    height = contact_sheet(failed).shape[0]
    assert contact_sheet(failed * 500).shape[:2] == (height * MAX_TILES // 3, width)


def offer(at, *values):
    return Event("offer", at, reading(*values))


def test_a_missed_throw_is_silent_only_if_nothing_at_all_was_said():
    scores = [
        score_clip(CLIP, [offer(2.4, 2, 5), Event("lapsed", 3), offer(4, 1)]),
        score_clip(CLIP, [Event("void", 2.2), call(6.2, 2, 5), offer(7, 2, 5)]),
    ]
    tally = ClipTally.of(scores)
    assert (tally.missed, tally.offered, tally.silent) == (3, 1, 1)
    assert (tally.needless_offers, tally.false_calls) == (2, 1)


@pytest.mark.parametrize(
    ("events", "outcome", "false_calls"),
    [
        ([Event("fallen", 3), Event("cleared", 4)], "noticed", 0),
        ([Event("fallen", 3), Event("fallen", 5)], "noticed", 1),
        ([call(2, 1, 4, sure=False)], "asked", 0),
        ([call(2, 1, 4), Event("fallen", 3)], "scored", 1),
        ([], "silent", 0),
    ],
)
def test_fall_scores(tmp_path, events, outcome, false_calls):
    write_labels(tmp_path, {"file": "a.mp4", "thrown": 3, "fallen": 1, "resting": [4, 1]})
    score = score_clip(read_labels(tmp_path)[0], events)
    assert (score.fall, len(score.false_calls)) == (outcome, false_calls)
    assert ClipTally.of([score]).silent == (outcome == "silent")
