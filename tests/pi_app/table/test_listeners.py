"""No listener and no picture can hold up a move, or fail it."""

import threading
from types import SimpleNamespace

import pytest

from pi_app.storage.pictures import PictureStore
from tests.tables import thrown


@pytest.fixture
def gate():
    gate = threading.Event()
    yield gate
    gate.set()


def test_a_listener_that_raises_is_logged_and_the_rest_hear(table, caplog):
    heard = []
    table.listen(lambda news: 1 / 0)
    table.listen(heard.append)
    assert table.move("3 4")["moves"] == 1 and table.catch_up()
    assert [news.state["moves"] for news in heard] == [0, 1]
    assert "ZeroDivisionError" in caplog.text


@pytest.mark.slow
def test_a_listener_that_blocks_holds_up_nobody_and_misses_nothing(table, gate):
    late, heard = [], threading.Event()
    table.listen(lambda news: gate.wait() and late.append(news.state["moves"]))
    table.listen(lambda news: news.state["silent"] and heard.set())
    table.move("3 4")
    table.move("3 4")
    table.set_silent(True)
    assert heard.wait(20) and late == []
    gate.set()
    assert table.catch_up() and late == [0, 1, 2, 2]


def test_a_listener_may_call_the_table(table):
    table.listen(lambda news: news.state["moves"] == 1 and table.move("end"))
    table.move("3 4")
    assert table.catch_up() and table.state["winner"] == "Ann"


def test_an_attached_output_hears_until_it_is_closed(table):
    log = []
    output = SimpleNamespace(
        hear=lambda news: log.append(news.game.moves), close=lambda: log.append("closed")
    )
    with table.attached(output):
        table.move("3 4")
    table.move("3 4")
    assert table.catch_up() and log == [0, 1, "closed"]


@pytest.mark.slow
def test_a_stuck_disk_holds_up_no_throw_and_its_picture_still_shows(table, gate, monkeypatch):
    monkeypatch.setattr(PictureStore, "keep", lambda *_: gate.wait())
    table.see(thrown(3, 4, doubt="blur"))
    assert table.picture(table.state["question"]["picture"].split("/")[-1])[:2] == b"\xff\xd8"
    table.move("3 4")
    table.see(thrown(3, 4))
    assert table.state["scores"]["Ann"] == 2


@pytest.mark.slow
def test_listeners_hear_an_answer_and_its_undoing(table):
    heard = []
    table.listen(lambda news: news.answer and heard.append(news.answer))
    table.see(thrown(3, 4, doubt="blur"))
    table.move("3 5")
    table.move("undo")
    assert table.catch_up()
    assert [answer.move and answer.move.dice for answer in heard] == [(3, 5), None]
    assert heard[0].seen.guesses == [3, 4] and heard[0].picture()[:2] == b"\xff\xd8"
