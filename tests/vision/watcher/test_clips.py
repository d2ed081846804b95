"""Real clips, and films from another renderer, against the floors in clip_floors.toml."""

import tomllib
from dataclasses import asdict
from pathlib import Path

import pytest

from vision.evaluation import ClipTally, read_labels, score_all
from vision.watcher import Watcher

FLOORS = tomllib.loads(Path(__file__).with_name("clip_floors.toml").read_text())["floor"]
NEVER = dict.fromkeys(["silent", "wrong", "doubled", "false_calls", "falls_scored"], 0)


@pytest.mark.slow
@pytest.mark.parametrize("floor", FLOORS, ids=lambda floor: floor["name"])
def test_the_floor_holds(data, reader, floor):
    scores = score_all(
        read_labels(data / floor["folder"]),
        reader,
        lambda: Watcher(reader, floor.get("cup", False)),
        floor.get("hint", False),
        condition=floor.get("condition"),
    )
    tally = asdict(ClipTally.of(scores))
    short = [name for name, least in floor["least"].items() if tally[name] < least]
    over = [name for name, most in (NEVER | floor.get("most", {})).items() if tally[name] > most]
    assert not short + over, tally
