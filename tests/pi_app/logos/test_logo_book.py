"""A table learns faces from its players' answers, with the real reader on renders."""

import base64
import json
from contextlib import contextmanager
from itertools import product

import cv2
import numpy as np
import pytest

from pi_app.logos import FaceBook, FaceBookError, book
from tests.rendered import IVORY, RED, camera, die, marked, numbered, photo
from training.render import surfaces
from training.render.numerals import showing
from vision.events import Event
from vision.reader import Reader
from vision.reader.outputs import TEXTS

pytestmark = pytest.mark.slow

SKULL, STAR = 0, 7


class Evening:
    def __init__(self, folder, table, reader):
        self.table, self.reader, self.book = table, reader, FaceBook(folder, reader, table)

    def throw(self, *bodies, **view):
        """The values that were scored, or None if the table asks."""
        picture = photo(bodies, **view)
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
        with pytest.raises(FaceBookError, match="no longer"):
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
        assert [entry.face for entry in evening.book.learned] == [("d6", 6)]


def test_corrected_pips_are_never_offered(sit_down):
    with sit_down() as evening:
        evening.throw(die(1), die(3, (3, 0)))
        assert evening.say("correct 1 6 3") is None


def test_two_answers_that_agree_turn_a_question_into_a_call(sit_down):
    with sit_down() as evening:
        for angle, value in enumerate((1, 6, 6)):  # one wrong answer is outvoted
            assert evening.throw(marked(SKULL, angle=angle), die(3, (3, 0))) is None
            evening.say(f"{value} 3")
    with sit_down() as evening:
        assert evening.throw(marked(SKULL, angle=4), die(3, (3, 0))) == [6, 3]
        assert evening.throw(marked(STAR), die(3, (3, 0))) is None


def test_two_like_dice_in_one_answer_are_not_two_answers(sit_down):
    with sit_down() as evening:
        evening.throw(marked(SKULL), marked(SKULL, (3, 0), angle=1))
        evening.say("6 6")
        assert evening.throw(marked(SKULL, angle=2), die(3, (3, 0))) is None


def test_undo_withdraws_a_lesson(sit_down):
    with sit_down() as evening:
        for angle in (0, 1):
            evening.throw(marked(SKULL, angle=angle), die(3, (3, 0)))
            evening.say("6 3")
        evening.say("undo")
        assert len(evening.book.learned) == 1
        assert not evening.reader.read(photo([marked(SKULL, angle=2)])).sure


def test_d20s_that_are_hard_to_read_are_learned(sit_down, reader):
    asked, untaught = 0, 0
    with sit_down() as evening:
        evening.table.start("free-roll", ["Ann"])
        for make, angle in product(range(4), range(5)):
            body = numbered("d20", make, angle=angle)
            value = int(TEXTS[showing(body, camera(3, 32).eye)[0]])
            called = evening.throw(body, tilt=3, pixels=32)
            assert called in (None, [value])
            if called is None:
                evening.say(f"d20:{value}")
            if angle > 1:
                asked += called is None
                untaught += not reader.read(photo([body], tilt=3, pixels=32)).sure
    assert untaught >= 4 and asked < untaught


def test_two_answers_show_which_face_is_up_until_the_camera_moves(sit_down):
    def throw(make, table):
        body = numbered("d20", make, angle=make)
        value = int(TEXTS[showing(body, camera(38, 75).eye)[0]])
        return evening.throw(body, table=table, tilt=38, pixels=75), value

    cloth, other = (
        surfaces.wood(np.random.default_rng(n)).clip(0, 255).astype("u1") for n in (1, 2)
    )
    with sit_down() as evening:
        evening.table.start("free-roll", ["Ann"])
        for make in (0, 1):
            called, value = throw(make, cloth)
            assert called is None
            evening.say(f"d20:{value}")
    with sit_down() as evening:
        evening.table.start("free-roll", ["Ann"])
        for make in (2, 3):
            called, value = throw(make, cloth)
            assert called == [value]
        assert throw(2, other)[0] is None


def test_a_correction_turns_that_face_of_that_die_into_a_question(sit_down):
    with sit_down() as evening:
        evening.throw(die(4), die(3, (3, 0)))
        evening.say("correct 1 5 3")
        assert evening.throw(die(2), die(4, (3, 0), colour=RED, ink=IVORY)) == [2, 4]
        assert evening.throw(die(4, angle=1), die(3, (3, 0))) is None
        evening.say("4 3")  # it was a slip, and so the questions end
        assert evening.throw(die(4, angle=4), die(5, (3, 0))) == [4, 5]


def test_no_answers_make_plain_pips_count_as_other_pips(sit_down):
    with sit_down() as evening:
        evening.throw(die(4), die(3, (3, 0)))
        evening.say("correct 1 5 3")
        for angle in (1, 2, 3):
            assert evening.throw(die(4, angle=angle), die(3, (3, 0))) is None
            evening.say("5 3")


def test_logos_of_format_1_are_still_called(sit_down, tmp_path, reader):
    picture = photo([marked(SKULL)])
    look = reader.lesson(picture, reader.read(picture).dice[0].box, ("d6", 6))[0].look
    png = base64.b64encode(cv2.imencode(".png", look.picture)[1]).decode()
    stored = {"format": 1, "logos": [{"id": "a", "value": 6, "png": png}]}
    (tmp_path / "logos.json").write_text(json.dumps(stored))
    with sit_down() as evening:
        assert evening.throw(marked(SKULL, angle=2), die(3, (3, 0))) == [6, 3]


def test_a_full_book_says_so(sit_down, monkeypatch):
    monkeypatch.setattr(book, "MOST", 2)
    with sit_down() as evening:
        evening.teach(SKULL, 1)
        with pytest.raises(FaceBookError, match="forget one"):
            evening.teach(STAR, 6)


@pytest.mark.parametrize(
    "content",
    ["{", "[]", '{"format": 3}', '{"format": 1, "logos": [{"id": "a", "value": 1, "png": ""}]}'],
)
def test_an_unreadable_file_is_set_aside_and_not_lost(sit_down, tmp_path, caplog, content):
    (tmp_path / "logos.json").write_text(content)
    with sit_down() as evening:
        why = "was written by a newer dicewatch" if '"format": 3' in content else "is damaged"
        assert f"logos.json {why}" in caplog.text and "will be asked about" in caplog.text
        evening.teach(SKULL, 1)
    assert (tmp_path / "logos.unreadable").read_text() == content
    assert json.loads((tmp_path / "logos.json").read_text())["format"] == 2
