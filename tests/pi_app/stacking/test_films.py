"""Scoring films of DICE."""

import json

import pytest

from pi_app.stacking import films

LABEL = {
    "file": "film.mp4",
    "game": "dice",
    "players": ["Ann", "Bob"],
    "moves": [
        {"move": "order Bob, Ann", "by_s": 5},
        {"move": "place d6 top", "by_s": 10},
        {"move": "place d6 top", "by_s": 15},
        {"move": "place d8 left", "by_s": 20},
    ],
}


def test_each_step_gets_one_outcome_and_a_mistake_counts_once(reopen):
    table = reopen()
    table.start("dice", LABEL["players"])
    marker = films.Marker(table, films.steps_of(LABEL), films.FilmScore("film.mp4"))
    camera = {
        3: lambda: table.see_move("order Bob, Ann"),
        7: lambda: table.see_doubt("Did it move?", ["moved Ann"], 0),
        8: lambda: table.see_doubt("Which die?", ["place d8 top", "place d6 top"], 1),
        18: lambda: table.see_move("place d10 left", 1),
    }
    for second in range(25):
        camera.get(second, lambda: None)()
        marker.mark(second)
    score = marker.finish()
    assert [how for _, how, _ in score.steps] == ["unaided", "asked", "missed", "wrong"]
    assert (len(score.needless), len(score.false_calls)) == (1, 1)
    assert "1 unaided, 1 asked, 1 wrong, 1 missed" in films.report([score])[-1]


@pytest.mark.parametrize(
    ("fault", "why"),
    [
        ({"players": "Ann"}, "list of names"),
        ({"moves": [{"move": "pass"}]}, "by_s"),
        ({"moves": [{"move": "fell Zed", "by_s": 1}]}, "move 1"),
    ],
)
def test_a_bad_label_is_explained(fault, why):
    with pytest.raises(ValueError, match=why):
        films.steps_of(LABEL | fault)


@pytest.mark.slow
@pytest.mark.parametrize("number", [0, 1])
def test_a_film_from_another_renderer_is_refereed(data, reader, number):
    folder = data / "films/dice"
    label = json.loads((folder / "labels.jsonl").read_text().splitlines()[number])
    score = films.score_film(folder, label, reader)
    outcomes = [how for _, how, _ in score.steps]
    assert (outcomes[0], score.false_calls) == ("unaided", [])
    assert set(outcomes) <= {"unaided", "asked"}
    assert outcomes.count("asked") + len(score.needless) <= 1
