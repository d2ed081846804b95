import sqlite3
from contextlib import closing

import pytest

from pi_app.app import open_table
from pi_app.storage.journal import JournalError
from tests.tables import thrown


def edit(folder, statement):
    with closing(sqlite3.connect(folder / "journal.sqlite3")) as db, db:
        db.execute(statement)


def test_everything_resumes(table, reopen):
    table.start("three-man", ["Ann", "Bob", "Robert'); DROP TABLE moves;--"], {"aim": "most"})
    for move in ["3 4", "1 2", "undo", "join Di", "correct 1 3 3", "1 1", "pick Di, Ann"]:
        table.move(move, request=move)
    table.mark_tray(((0.1, 0.1), (0.9, 0.1), (0.5, 0.9)))
    for event in [thrown(2), thrown(5, doubt="blur"), thrown(3, 4)]:
        table.see(event)
    before = table.move("pause")

    table = reopen()
    assert table.state == before
    assert table.move("3 4", request="3 4") == before
    assert table.move("5")["scores"]["Di"] == 4  # the roll-off, and then a seven from her right


def test_a_move_is_on_disk_before_it_is_announced(table, tmp_path):
    on_disk = []

    def look(news):
        with closing(sqlite3.connect(tmp_path / "journal.sqlite3")) as db:
            on_disk.append([move for (move,) in db.execute("SELECT move FROM moves")])

    table.listen(look)
    assert table.catch_up()
    table.see(thrown(3, 4))
    assert table.catch_up() and on_disk == [[], ["3 4"]]


def test_a_second_instance_is_refused(table, tmp_path):
    with pytest.raises(JournalError, match="Another dicewatch"):
        open_table(tmp_path)


def test_a_data_folder_that_cannot_be_made(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(JournalError, match="Choose another --data-dir"):
        open_table(tmp_path / "file")


@pytest.mark.slow
def test_on_a_full_disk_nothing_changes_and_nothing_is_lost(table):
    db = table._journal._db
    db.execute("PRAGMA max_page_count = 1")  # SQLite's own way to run out of room
    with pytest.raises(JournalError, match="disk is full"):
        for _ in range(1000):
            before = table.state
            table.move("3 4")
    assert table.state | {"trouble": None} == before and "disk is full" in table.state["trouble"]

    table.see(thrown(3, 4))
    assert "disk is full" in table.state["notice"]
    assert table.state["moves"] == before["moves"]
    db.execute("PRAGMA max_page_count = 100000")
    assert table.move(table.state["question"]["guess"])["moves"] == before["moves"] + 1


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"not a database at all" * 100,
        lambda content: content[: len(content) // 2],
        lambda content: content[:8192] + b"\xff" * 8192 + content[16384:],
    ],
    ids=["overwritten", "cut short", "pages spoilt"],
)
def test_a_damaged_file_is_kept_as_it_is(table, reopen, tmp_path, damage):
    table.move("3 4")
    table.close()
    journal = tmp_path / "journal.sqlite3"
    damaged = damage(journal.read_bytes())
    journal.write_bytes(damaged)

    table = reopen()
    (kept,) = tmp_path.glob("journal-damaged-*.sqlite3")
    assert kept.read_bytes() == damaged
    assert kept.name in table.state["notice"]
    assert table.start("beetle", ["Ann"])["game"] == "beetle"


@pytest.mark.parametrize(
    "statement",
    [
        "PRAGMA application_id=1",
        "ALTER TABLE moves DROP COLUMN say",
    ],
)
def test_a_journal_that_makes_no_sense_is_kept_too(table, reopen, tmp_path, statement):
    table.move("3 4")
    table.close()
    edit(tmp_path, statement)
    assert "damaged" in reopen().state["notice"]
    assert len(list(tmp_path.glob("journal-damaged-*.sqlite3"))) == 1


def test_a_spoilt_sighting_costs_only_its_picture(table, reopen, tmp_path):
    table.see(thrown(3, 4))
    table.close()
    edit(tmp_path, "UPDATE moves SET seen = CAST(x'7bff' AS TEXT)")
    table = reopen()
    assert [(move["move"], move["picture"]) for move in table.moves(5)] == [("3 4", None)]
    assert table.move("undo")["moves"] == 0


def test_a_newer_format_is_left_alone(table, tmp_path):
    table.close()
    edit(tmp_path, "PRAGMA user_version = 99")
    with pytest.raises(JournalError, match="newer dicewatch"):
        open_table(tmp_path)
    assert not list(tmp_path.glob("journal-damaged-*"))


@pytest.mark.slow
def test_a_move_takes_no_more_database_work_in_a_long_game(table):
    def steps_for_a_move_and_its_undo():
        steps = []
        table._journal._db.set_progress_handler(lambda: steps.append(1), 1)
        table.move("3 4", request=str(table.state["moves"]))
        table.moves(1)
        table.move("undo")
        table._journal._db.set_progress_handler(None, 1)
        return len(steps)

    table.move("3 4")
    early = steps_for_a_move_and_its_undo()
    for _ in range(300):
        table.move("3 4")
    assert steps_for_a_move_and_its_undo() <= early * 1.2
