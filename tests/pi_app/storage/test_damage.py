"""Damage is told, and costs only what was damaged."""

import json
import os
import shutil
import subprocess
import sys
import threading
from contextlib import closing

import pytest

from pi_app.app import open_table
from pi_app.storage import upkeep
from pi_app.storage.journal import JournalError
from rules.free_roll import FreeRoll
from rules.hazard import Hazard
from rules.moves import EDITION
from tests.pi_app.storage.test_journal import edit
from tests.tables import eventually, thrown


def play(table, *moves):
    for move in moves:
        table.move(move)
    return table.state


@pytest.mark.slow
def test_moves_lost_with_the_end_of_the_log_are_counted(tmp_path, monkeypatch):
    monkeypatch.setattr(upkeep.Upkeep, "_tidy", lambda _: None)
    with closing(open_table(tmp_path / "live")) as table:
        table.start("hazard", ["Ann"])
        before = play(table, *["3 4"] * 40)
        killed = shutil.copytree(tmp_path / "live", tmp_path / "killed")
    log = bytearray((killed / "journal.sqlite3-wal").read_bytes())
    log[len(log) // 3] ^= 1
    (killed / "journal.sqlite3-wal").write_bytes(log)
    with closing(open_table(killed)) as table:
        missing = 40 - table.state["moves"]
        assert missing > 1 and f"The last {missing} moves are missing" in table.state["notice"]
        assert table.revision > before["revision"]
        assert table.move("3 4")["trouble"] and table.last_call > 40
    with closing(open_table(killed)) as table:
        assert table.state["trouble"] is None


@pytest.mark.slow
def test_an_idle_table_empties_its_log_and_makes_a_backup(table, tmp_path, monkeypatch):
    monkeypatch.setattr(upkeep, "IDLE_SECONDS", 0.01)
    table.move("3 4")
    eventually(lambda: not (tmp_path / "journal.sqlite3-wal").stat().st_size)
    eventually((tmp_path / "journal-backup.sqlite3").exists)


@pytest.mark.parametrize(
    "content", [b"", b"spoilt" * 1000, None], ids=["emptied", "spoilt", "gone"]
)
def test_the_backup_takes_the_place_of_a_lost_journal(table, reopen, tmp_path, content):
    table.move("3 4")
    table = reopen()
    backup = (tmp_path / "journal-backup.sqlite3").read_bytes()
    play(table, "3 4", "2 2")
    table.close()
    (tmp_path / "journal-backup.sqlite3").write_bytes(backup)
    journal = tmp_path / "journal.sqlite3"
    journal.unlink() if content is None else journal.write_bytes(content)
    state = reopen().state
    assert "backup has taken its place. The last 2 moves are missing" in state["notice"]
    assert state["scores"]["Ann"] == 1


def test_a_damaged_backup_is_named_too(table, reopen, tmp_path):
    table.close()
    for name in ("journal.sqlite3", "journal-backup.sqlite3"):
        (tmp_path / name).write_bytes(b"spoilt" * 1000)
    assert "journal-backup.sqlite3 was damaged too" in reopen().state["notice"]


@pytest.mark.parametrize(
    "spoilt", ["move = '9 9'", "move = 'stand'", "number = 7", "number = 'x'", "edition = 'x'"]
)
def test_a_move_that_will_not_replay_costs_only_the_rest_of_its_game(
    table, reopen, tmp_path, spoilt
):
    play(table, "3 4", "end", "rematch", "3 4", "2 2", "1 3", "correct 1 5 6")
    table.close()
    edit(tmp_path, f"UPDATE moves SET {spoilt} WHERE move = '2 2'")
    table = reopen()
    assert "Move 2 of this game of Hazard is damaged" in table.state["notice"]
    assert [(game["moves"], game["winner"]) for game in table.games(9)] == [(1, None), (2, "Ann")]
    table.move("1 1")
    table = reopen()
    assert ([move["move"] for move in table.moves(9)], table.state["notice"]) == (
        ["1 1", "5 6"],
        None,
    )


def test_damage_in_an_earlier_game_leaves_its_rematch_whole(table, reopen, tmp_path):
    before = play(table, "3 4", "2 2", "1 3", "join Cy", "end", "rematch", "5 6")
    table.close()
    edit(tmp_path, "UPDATE moves SET move = '9 9' WHERE move = '2 2'")
    table = reopen()
    assert table.state == before
    earlier = table.past_game(table.games(2)[1]["id"])
    assert (earlier["winner"], len(earlier["moves"])) == ("Ann", 1) and "Move 2" in earlier[
        "damage"
    ]


def test_a_die_that_changed_on_the_disk_is_noticed(table, reopen, tmp_path):
    table.move("3 4")
    table.close()
    edit(tmp_path, "UPDATE moves SET move = '3 5'")
    assert "no longer give the scores" in reopen().state["notice"]


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE matches SET players = '{' WHERE game = 'beetle'",
        "UPDATE matches SET game = 'bettle' WHERE game = 'beetle'",
        "UPDATE matches SET options = '{}' WHERE game = 'beetle'",
        "UPDATE matches SET players = '[]' WHERE game = 'beetle'",
        "UPDATE notes SET value = '{' WHERE key = 'backlog'",
        "UPDATE notes SET value = '[1]' WHERE key = 'backlog'",
        "UPDATE games SET result = '{' WHERE id = (SELECT max(id) FROM games)",
    ],
)
def test_a_spoilt_row_leaves_the_other_games(table, reopen, tmp_path, statement):
    play(table, "3 4", "end")
    table.start("beetle", ["Cy"])
    table.see(thrown(6, doubt="blur"))
    table.close()
    edit(tmp_path, statement)
    table = reopen()
    assert "damaged" in table.state["notice"] and table.games(9)[-1]["winner"] == "Ann"
    assert reopen().state["notice"] is None


@pytest.mark.slow
def test_a_deletion_that_was_killed_is_finished_at_the_next_start(
    table, tmp_path_factory, tmp_path, monkeypatch
):
    table.start("hazard", ["Rumpelstiltskin"])
    table.see(thrown(3, 4))
    table.set_cup(True)
    table.catch_up()
    killed = tmp_path_factory.mktemp("killed")

    def copy_as_if_killed():
        with table._journal._upkeep.working:
            shutil.copytree(tmp_path, killed, dirs_exist_ok=True)

    monkeypatch.setattr(table._pictures, "erase", copy_as_if_killed)
    table.delete_history()
    assert list(killed.rglob("*.jpg"))
    with closing(open_table(killed)) as table:
        assert (table.games(9), table.cup, table.state["notice"]) == ([], True, None)
    files = [file for file in killed.rglob("*") if file.is_file()]
    assert not any(file.suffix == ".jpg" or b"Rumpel" in file.read_bytes() for file in files)
    assert not (killed / "erasing").exists()


@pytest.mark.slow
def test_resuming_plays_each_move_once_however_many_were_corrected(table, reopen, monkeypatch):
    table.start("free-roll", [], {"die": "Old Red", "kind": "d20"})
    before = play(table, *["7"] * 60, *(f"correct {number} 9" for number in range(1, 11)))
    played, real = [], FreeRoll._tally
    monkeypatch.setattr(FreeRoll, "_tally", lambda game: played.append(1) or real(game))
    assert reopen().state["panel"] == before["panel"]
    assert len(played) <= 60 + 1  # and the example among the open moves


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.glob("journal*")}


def test_a_move_from_newer_rules_stops_the_start_and_is_left_alone(table, tmp_path):
    table.move("3 4")
    table.close()
    edit(tmp_path, f"UPDATE moves SET move = 'dance', edition = {EDITION + 1}")
    before = contents(tmp_path)
    with pytest.raises(JournalError, match=r"newer dicewatch \(edition"):
        open_table(tmp_path)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("slip", [TypeError, KeyError, AttributeError, ValueError])
def test_a_slip_in_the_rules_never_passes_for_damage(table, reopen, tmp_path, monkeypatch, slip):
    before = table.move("3 4")
    table.close()

    def throw(*_):
        raise slip

    with monkeypatch.context() as patch, pytest.raises(slip):
        patch.setattr(Hazard, "_throw", throw)
        open_table(tmp_path)
    assert reopen().state == before


@pytest.mark.parametrize("tally", [b"", None], ids=["empty", "gone"])
def test_a_cut_log_is_told_even_without_the_tally(tmp_path, monkeypatch, tally):
    monkeypatch.setattr(upkeep.Upkeep, "_tidy", lambda _: None)
    with closing(open_table(tmp_path / "live")) as table:
        table.start("hazard", ["Ann"])
        before = play(table, *["3 4"] * 10)
        killed = shutil.copytree(tmp_path / "live", tmp_path / "killed")
    log, file = killed / "journal.sqlite3-wal", killed / "journal-tally.json"
    os.truncate(log, log.stat().st_size // 2)
    file.unlink() if tally is None else file.write_bytes(tally)
    with closing(open_table(killed)) as table:
        assert table.state["moves"] < 10 and "last moves may be missing" in table.state["trouble"]
        assert table.revision > before["revision"] and table.last_call > 10


def test_a_checkpoint_waits_for_the_writer(table, tmp_path):
    journal, log = table._journal, tmp_path / "journal.sqlite3-wal"
    with journal._writing:
        with journal._upkeep.working:  # not the upkeep's own thread, just now
            journal._db.execute("INSERT INTO requests VALUES ('x')").connection.commit()
            journal._upkeep._backup_is_behind = True
        tidying = threading.Thread(target=journal._upkeep._tidy)
        tidying.start()
        tidying.join(0.3)
        assert log.stat().st_size
    tidying.join()
    assert not log.stat().st_size


@pytest.mark.skipif(os.name != "posix" or os.geteuid() == 0, reason="root may write to any file")
def test_a_read_only_journal_is_called_so(table, reopen, tmp_path):
    table.move("3 4")
    table.close()
    (tmp_path / "journal.sqlite3").chmod(0o444)
    table = reopen()
    with pytest.raises(JournalError) as why:
        table.move("3 4")
    for words in (table.state["trouble"], str(why.value)):
        assert "is read-only" in words and "full" not in words and "history" not in words
    assert table.state["scores"]["Ann"] == 1


ON_A_FULL_DISK = """
import json, sys
from contextlib import suppress
from pathlib import Path
from pi_app.app import open_table
from pi_app.storage.journal import JournalError

folder, told = Path(sys.argv[1]), {}

def fill():
    with suppress(OSError), (folder / "filler").open("ab", buffering=0) as filler:
        while True:
            filler.write(bytes(4096))

table = open_table(folder)
table.start("hazard", ["Rumpelstiltskin"])
table.move("3 4")
table.set_cup(True)
table.close()
fill()
table = open_table(folder)
told["start"] = table.state["scores"], table.state["trouble"]
try:
    table.move("3 4")
except JournalError as error:
    told["move"] = str(error)
(folder / "filler").unlink()
told["freed"] = table.move("3 4")["scores"], table.state["trouble"]
table.close()
(folder / "journal-backup.sqlite3").unlink()
fill()
table = open_table(folder)
table.delete_history()
table.start("hazard", ["Rumpelstiltskin"])
told["going on"] = table.move("3 4")["scores"], table.state["trouble"]
table.close()
(folder / "journal-backup.sqlite3").unlink()
fill()  # and now there is no reserve either
table = open_table(folder)
table.delete_history()
table.close()
(folder / "filler").unlink()
table = open_table(folder)
names = any(b"Rumpel" in file.read_bytes() for file in folder.glob("journal*"))
told["deleted"] = table.games(9), table.cup, names, table.state["trouble"]
print(json.dumps(told))
"""


@pytest.mark.slow
def test_on_a_really_full_disk_the_table_starts_says_so_and_frees_space(tmp_path):
    mount = 'mount -t tmpfs -o size=1m tmpfs "$1"'
    own_mounts = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    if (
        not shutil.which("unshare")
        or subprocess.run([*own_mounts, mount, "-", tmp_path], check=False).returncode
    ):
        pytest.skip("a small disk cannot be mounted here")
    script = f'{mount} && "$2" -c "$3" "$1"'
    told = json.loads(
        subprocess.check_output(
            [*own_mounts, script, "-", tmp_path, sys.executable, ON_A_FULL_DISK]
        )
    )
    assert told["start"][0] == {"Rumpelstiltskin": 1} and "disk is full" in told["start"][1]
    assert "full" in told["move"]
    assert told["freed"] == [{"Rumpelstiltskin": 2}, None]
    assert told["going on"] == [{"Rumpelstiltskin": 1}, None]
    assert told["deleted"] == [[], True, False, None]
