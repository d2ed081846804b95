import json

import numpy as np
import pytest

from tests.videos import write_video
from vision.photos import load_photo, save_photo

FELT = np.full((120, 160, 3), (60, 110, 40), np.uint8)


@pytest.fixture
def folder(tmp_path):
    """Bare felt throughout, so labels that claim dice are bound to fail."""
    sources = {
        "table [old]": [{"file": "a.png", "dice": []}, {"file": "a.png", "dice": [{"value": 4}]}],
        "renders": [{"file": "a.png", "dice": [], "labelled_by": "renderer"}],
    }
    for name, labels in sources.items():
        (tmp_path / name).mkdir()
        save_photo(tmp_path / name / "a.png", FELT)
        (tmp_path / name / "labels.jsonl").write_text("\n".join(map(json.dumps, labels)))
    return tmp_path


@pytest.mark.slow
def test_the_table_has_each_source_and_separate_totals(dicewatch, folder):
    result = dicewatch("evaluate", folder)
    rows = [" ".join(line.split()) for line in result.stdout.splitlines()]
    assert (result.exit_code, result.stderr) == (0, "")
    for start in ["table [old] 1/2 0/1", "All real 1/2 0/1", "renders 1/1", "All rendered 1/1"]:
        assert any(row.startswith(start) for row in rows), start
    assert "Of 1 real photos with no dice, sure with a die in it: 0" in rows


@pytest.mark.slow
def test_json_with_failures_and_a_sheet(dicewatch, folder):
    sheet = folder / "sheet.jpg"
    result = dicewatch("evaluate", folder / "table [old]", "--json", "--failures", "--sheet", sheet)
    source, total, failure = map(json.loads, result.stdout.splitlines())
    assert (source["source"], source["photos"], source["exact"]) == ("table [old]", 2, 1)
    assert (total["total"], total["dice"], total["dice_right"]) == ("real", 1, 0)
    assert (failure["labelled"], failure["read"]) == ([4], [])
    assert "1 of 1 failures" in result.stderr
    assert load_photo(sheet).shape[1] >= 640


def test_a_throw_that_is_never_called_is_missed(dicewatch, tmp_path):
    write_video(tmp_path / "a.avi", [FELT] * 10, fps=10)
    label = {"file": "a.avi", "throws": [{"values": [3], "rest_at_s": 0.2}]}
    (tmp_path / "labels.jsonl").write_text(json.dumps(label))
    result = dicewatch("evaluate", tmp_path, "--failures")
    assert "All real 0/1 0 0 1 0 0" in " ".join(result.stdout.split())
    assert "a.avi at 0.20 s: missed: labelled 3, read nothing." in result.stdout


@pytest.mark.slow
def test_bad_labels_and_files_are_named_and_the_rest_scored(dicewatch, folder):
    with (folder / "renders/labels.jsonl").open("a") as labels:
        labels.write('\noops\n{"file": "gone.jpg", "dice": []}')
    result = dicewatch("evaluate", folder / "renders", "--json")
    bad_line, bad_file = result.stderr.splitlines()
    assert result.exit_code == 1
    assert "labels.jsonl, line 2: not JSON" in bad_line
    assert "gone.jpg: no such file" in bad_file
    assert json.loads(result.stdout.splitlines()[-1])["photos"] == 1


def test_a_folder_without_labels_is_one_line(dicewatch, tmp_path):
    result = dicewatch("evaluate", tmp_path)
    assert (result.exit_code, result.stdout) == (1, "")
    assert result.stderr.count("\n") == 1


@pytest.mark.parametrize("sheet", ["sheet.txt", "nowhere/sheet.jpg"])
def test_a_sheet_that_cannot_be_written_is_refused_before_the_work(dicewatch, folder, sheet):
    result = dicewatch("evaluate", folder, "--sheet", folder / sheet)
    assert (result.exit_code, result.stdout) == (2, "")


@pytest.mark.slow
def test_clips_are_scored_under_each_condition_in_turn(dicewatch, folder):
    write_video(folder / "a.avi", [FELT] * 10, fps=10)
    (folder / "labels.jsonl").write_text('{"file": "a.avi", "fallen": 1, "resting": []}')
    result = dicewatch(
        "evaluate", folder, "--json", "--condition", "dim", "--condition", "8fps+gap"
    )
    totals = [row for row in map(json.loads, result.stdout.splitlines()) if "total" in row]
    figures = [(row["condition"], row["falls"], row["silent"]) for row in totals]
    assert figures == [("dim", 1, 1), ("8fps+gap", 1, 1)]


def test_a_condition_must_be_known_and_have_clips(dicewatch, folder):
    unknown = dicewatch("evaluate", folder, "--condition", "dim+foggy")
    assert (unknown.exit_code, "'foggy' is not one of dim" in unknown.stderr) == (2, True)
    photos = dicewatch("evaluate", folder, "--condition", "dim")
    assert (photos.exit_code, "no clips" in photos.stderr) == (1, True)


def test_a_film_of_a_game_is_scored_by_its_moves_and_a_bad_one_is_named(dicewatch, tmp_path):
    write_video(tmp_path / "a.avi", [FELT] * 10, fps=10)
    moves = [{"move": "order Ann, Bob", "by_s": 0.5}]
    film = {"file": "a.avi", "game": "dice", "players": ["Ann", "Bob"], "moves": moves}
    (tmp_path / "labels.jsonl").write_text(
        f"{json.dumps(film)}\n{json.dumps(film | {'game': 'go'})}"
    )
    result = dicewatch("evaluate", tmp_path, "--json")
    assert [step["outcome"] for step in json.loads(result.stdout)["steps"]] == ["missed"]
    assert (result.exit_code, '"game" must be "dice"' in result.stderr) == (1, True)
