import json
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow


@pytest.fixture
def play(pytestconfig):
    def play(typed, *flags):
        command = [sys.executable, "-m", "pi_app", "play", *flags]
        return subprocess.run(command, input=typed, capture_output=True, cwd=pytestconfig.rootpath)

    return play


def test_one_line_of_json_a_move(play):
    done = play(
        b"3 4\n\n  \n9 9\n\xff\n" + b"1" * 100_000 + b"\nundo",
        "hazard",
        "--players=Ann,Bob",
        "--json",
    )
    first, *refused, undone = map(json.loads, done.stdout.splitlines())
    assert (done.returncode, done.stderr) == (0, b"")
    assert (first["scores"], first["say"]) == ({"Ann": 1, "Bob": 0}, "Seven. Ann throws in.")
    assert [bool(state.pop("error")) for state in refused] == [True] * 3
    assert refused == [first] * 3
    assert undone["scores"] == {"Ann": 0, "Bob": 0}


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\r")])
def test_moves_as_editors_save_them_in_a_bare_locale(play, monkeypatch, encoding, newline):
    monkeypatch.setenv("LC_ALL", "C")
    monkeypatch.setenv("PYTHONUTF8", "0")
    typed = newline.join(["1 1", "pick Zoë, Cy", "6 1"]).encode(encoding)
    done = play(typed, "three-man", "--players", "Ann, Zoë, Cy", "--option", "unit=points")
    assert b"Cy takes five points." in done.stdout


@pytest.mark.parametrize(
    ("flags", "why"),
    [
        (["--players", "Ann,ann"], b"both be called"),
        (["--players", "Ann", "--option", "first-to"], b"KEY=VALUE"),
        (["--players", "Ann", "--option", "ante=1"], b"no option 'ante'"),
    ],
)
def test_wrong_usage_is_one_line(play, flags, why):
    done = play(b"", "hazard", *flags)
    assert (done.returncode, done.stdout) == (2, b"")
    assert why in done.stderr and done.stderr.count(b"\n") == 1


def test_dice_by_typed_moves(play):
    typed = b"order bob, ann\r\nPlace D20 Top\r\nplace d8 top\r\nno-die\r\n"
    done = play(typed, "dice", "--players=Ann,Bob", "--option=word=X", "--json")
    *_, refused, last = map(json.loads, done.stdout.splitlines())
    assert "Put it right" in refused["error"]
    assert (last["scores"], last["winner"]) == ({"Ann": 1, "Bob": 0}, "Bob")


def test_free_roll_needs_no_players(play):
    done = play(b"20 3\n", "free-roll", "--option=expression=2d20kh1+5")
    assert done.stdout.decode().strip() == "1  25, from 20 and 3. Natural 20."
