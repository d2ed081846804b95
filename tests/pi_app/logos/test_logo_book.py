"""A table learns logos from its players' answers, with the real reader on renders."""

import json
from contextlib import contextmanager

import pytest

from pi_app.logos import LogoBook, LogoError, book
from tests.rendered import die, marked, photo
from vision.events import Event
from vision.reader import Reader

pytestmark = pytest.mark.slow

SKULL, STAR = 0, 7


class Evening:
    def __init__(self, folder, table, reader):
        self.table, self.reader, self.book = table, reader, LogoBook(folder, reader, table)

    def throw(self, *bodies):
        """The values that were scored, or None if the table asks."""
        picture = photo(bodies)
        reading = self.reader.read(picture)
        self.table.see(Event("throw", 0, reading, picture=picture))
        return None if self.table.state["question"] else [found.value for found in reading.dice]

    def say(self, move):
        self.table.move(move)
        self.table.catch_up()
        return self.table.state["logo"]

    def teach(self, logo, value):
        assert self.throw(marked(logo), die(3, (3, 0))) is None
        offer = self.say(f"3 {value}")  # typed in any order
        assert offer["value"] == value
        self.book.answer_offer(offer["id"], remember=True)


@pytest.fixture
def sit_down(tmp_path, reopen):
    @contextmanager
    def sit_down(**how):
        table = reopen()
        table.start("hazard", ["Ann", "Bob"])
        evening = Evening(tmp_path, table, Reader(**how))
        with table.attached(evening.book):
            yield evening

    return sit_down


def test_two_logos_are_learned_kept_and_forgotten(sit_down):
    with sit_down() as evening:
        evening.teach(SKULL, 1)
        evening.teach(STAR, 6)
        assert evening.table.state["logo"] is None
    with sit_down() as evening:
        both = marked(STAR, (-2, 1), angle=2), marked(SKULL, (2, -1), angle=4)
        assert evening.throw(*both) == [6, 1]
        assert evening.throw(die(1), die(5, (3, 0))) == [1, 5]
        evening.book.forget(evening.book.learned[0].id)
        assert evening.throw(*both) is None


def test_an_undone_answer_takes_its_offer_with_it(sit_down):
    with sit_down() as evening:
        evening.throw(marked(SKULL), die(3, (3, 0)))
        offer = evening.say("6 3")
        assert evening.say("undo") is None
        with pytest.raises(LogoError, match="no longer"):
            evening.book.answer_offer(offer["id"], remember=True)


def test_a_declined_logo_is_not_offered_again(sit_down):
    with sit_down() as evening:
        evening.throw(marked(SKULL), die(3, (3, 0)))
        evening.book.answer_offer(evening.say("6 3")["id"], remember=False)
        assert evening.throw(marked(SKULL, angle=1), die(3, (3, 0))) is None
        assert evening.say("6 3") is None


def test_correcting_a_learned_logo_offers_its_new_value(sit_down):
    with sit_down() as evening:
        evening.teach(SKULL, 1)
        evening.throw(marked(SKULL, angle=1), die(3, (3, 0)))
        evening.book.answer_offer(evening.say("correct 2 6 3")["id"], remember=True)
        assert [logo.value for logo in evening.book.learned] == [6]


def test_corrected_pips_are_never_offered(sit_down):
    with sit_down() as evening:
        evening.throw(die(1), die(3, (3, 0)))
        assert evening.say("correct 1 6 3") is None


def test_a_full_book_says_so(sit_down, monkeypatch):
    monkeypatch.setattr(book, "MOST", 1)
    with sit_down() as evening:
        evening.teach(SKULL, 1)
        with pytest.raises(LogoError, match="forget one"):
            evening.teach(STAR, 6)


@pytest.mark.parametrize(
    "content",
    ["{", "[]", '{"format": 2}', '{"format": 1, "logos": [{"id": "a", "value": 1, "png": ""}]}'],
)
def test_an_unreadable_file_is_set_aside_and_not_lost(sit_down, tmp_path, caplog, content):
    (tmp_path / "logos.json").write_text(content)
    with sit_down() as evening:
        assert "logos.json " in caplog.text and "Logos will be asked about" in caplog.text
        evening.teach(SKULL, 1)
    assert (tmp_path / "logos.unreadable").read_text() == content
    assert json.loads((tmp_path / "logos.json").read_text())["format"] == 1
