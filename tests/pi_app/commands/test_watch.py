import json
from itertools import chain

import numpy as np
import pytest

from tests.simulated import player
from tests.videos import write_video


@pytest.mark.slow
@pytest.mark.parametrize(
    ("clip", "values"),
    [
        ("tirada_1", [1, 1, 2, 3, 4]),
        ("tirada_2", [1, 2, 2, 3, 3]),
        ("tirada_4", [2, 2, 2, 3, 5]),
    ],
)
def test_five_real_dice_are_called_once(dicewatch, data, clip, values):
    result = dicewatch(
        "watch", "--json", "--dice", 5, data / f"clips/tuia-five-red-dice/{clip}.mp4"
    )
    events = [json.loads(line) for line in result.stdout.splitlines()]
    throws = [(event["values"], event["sure"]) for event in events if event["event"] == "throw"]
    assert (result.exit_code, throws) == (0, [(values, True)])


@pytest.mark.slow
def test_throws_as_text(dicewatch, data):
    result = dicewatch("watch", "--dice", 2, data / "clips/fabsousa-webcam/dice_roll.mp4")
    calls = [line.split(" s  ")[1] for line in result.stdout.splitlines() if "throw" in line]
    assert calls == ["throw 2 2", "throw 4 6"]


def test_advice_goes_to_stderr_once(dicewatch, tmp_path):
    night = write_video(tmp_path / "night.avi", [np.full((240, 320, 3), 3, np.uint8)] * 60, fps=5)
    result = dicewatch("watch", night)
    assert (result.exit_code, result.stdout) == (0, "")
    [advice] = result.stderr.splitlines()
    assert "dark" in advice.lower()


def test_an_unreadable_source_is_one_line(dicewatch, tmp_path):
    (tmp_path / "a.mp4").write_text("not a video")
    result = dicewatch("watch", tmp_path / "a.mp4")
    assert (result.exit_code, result.stdout) == (1, "")
    [message] = result.stderr.splitlines()
    assert "a.mp4: not a video" in message


@pytest.mark.parametrize("count", ["0", "-1", "five", "101"])
def test_an_impossible_count_is_wrong_usage(dicewatch, count):
    assert dicewatch("watch", "--dice", count, "a.mp4").exit_code == 2


@pytest.mark.slow
@pytest.mark.parametrize(("flags", "kind"), [([], "offer"), (["--cup", "--logo", 1], "throw")])
def test_dice_from_under_a_cup(dicewatch, tmp_path, flags, kind):
    ann = player()
    film = chain(
        ann.wait(0.4), ann.throw_from_cup(2, [2, 5]), ann.wait(1), ann.collect(), ann.wait(1)
    )
    video = write_video(tmp_path / "cup.avi", (frame.image for frame in film), ann.studio.rate)
    events = map(json.loads, dicewatch("watch", "--json", *flags, video).stdout.splitlines())
    assert [(e["event"], e.get("values")) for e in events] == [(kind, [2, 5]), ("cleared", None)]
