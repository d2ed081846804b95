import random
from dataclasses import replace

import pytest

from rules import catalogue
from rules.expression import parse_expression
from rules.history import Match
from rules.moves import Refused, parse


def rolled(*moves, **options):
    match = Match(catalogue.start("free-roll", [], options))
    for move in moves:
        match.play(move)
    return match.game


@pytest.mark.parametrize(
    ("throw", "say"),
    [
        ("3 4", "3 + 4 = 7."),
        ("17", "17."),
        ("D20=17, d4 3", "17 + 3 = 20."),
        ("d10:0", "10."),
        ("d100:40 d10:7", "47 percent."),
        ("d10:10 d100:40", "40 percent."),
        ("d100:00 d10:1", "1 percent."),
        ("d100:00 d10:0", "100 percent."),
        ("d100:90 d10:0 d6:2", "90 + 2 = 92."),
        ("d100:30", "30."),
        ("d100:20", "20."),
        ("d100:30 d10:10 d10:1", "30 + 10 + 1 = 41."),
        ("d20:20", "20. Natural 20."),
        ("d20:1 d6:3", "1 + 3 = 4. Natural 1."),
        ("d12:1", "1."),
    ],
)
def test_totals(throw, say):
    assert rolled(throw).say == say


@pytest.mark.parametrize(
    ("expression", "throw", "total", "cues"),
    [
        ("2d20kh1+5", "1 17", 22, []),
        ("2D20 KH + 5", "20 1", 25, ["natural-20"]),
        ("2d20kl1−2", "20 1", -1, ["natural-1"]),
        ("8d6", "1 2 3 4 5 6 6 6", 33, []),
        ("8d6>=4", "1 2 3 4 5 6 6 6", 5, []),
        ("3d10>7", "7 8 0", 2, []),
        ("4d6dl1", "2 1 6 1", 9, []),
        ("d20+d4", "d4:2 d20:11", 13, []),
        ("(2d6+3)×2", "1 2", 12, []),
        ("2d6/2", "3 4", 3, []),
        ("2d6*3/2", "3 4", 10, []),
        ("2d6/2*3", "3 4", 9, []),
        ("d%+10", "d10:10 d100:0", 110, []),
        ("d6-d6", "2 5", -3, []),
    ],
)
def test_an_expression_gives_the_total_its_meaning(expression, throw, total, cues):
    for game in (rolled(throw, expression=expression), rolled(f"roll {expression}", throw)):
        assert (game.total, game.as_json()["events"]) == (total, ["roll", *cues])


def test_expressions_agree_with_plain_arithmetic():
    luck = random.Random(1)
    for _ in range(12):
        signs = luck.choices("+-*", k=2)
        expression = parse_expression("3d20kh2{}2d6>=4{}7-3d4kl1".format(*signs))
        for _ in range(10):
            d20, d6, d4 = (luck.choices(range(1, n + 1), k=k) for n, k in [(20, 3), (6, 2), (4, 3)])
            rolls = [(f"d{n}", v) for n, each in [(4, d4), (6, d6), (20, d20)] for v in each]
            high, hits = sum(d20) - min(d20), sum(value >= 4 for value in d6)
            plain = f"{high}{signs[0]}{hits}{signs[1]}7-{min(d4)}"
            assert expression.work_out(rolls).total == eval(plain)


@pytest.mark.parametrize(
    ("expression", "moves"),
    [("2d20kh1+5", ["d8:3 d8:4"]), ("2d6", ["1 2 3"]), ("4d6r1", ["1 2 3 4", "5 5"])],
)
def test_dice_that_do_not_fit_never_join_a_roll(expression, moves):
    with pytest.raises(Refused, match="takes"):
        rolled(*moves, expression=expression)


@pytest.mark.parametrize(
    ("expression", "throws", "total"),
    [
        ("3d6!", "6 2 3 / 6 / 1", 18),
        ("4d6r1", "1 1 5 6 / 1 3", 15),
        ("4d6r<3", "1 2 3 6 / 2 / 5", 16),
        ("4d6r<=3dl1", "1 2 3 6 / 2 4 5", 15),
        ("8d6>=4", "1 2 3 4 5 6 6 / 6", 5),
        ("2d6r1!", "1 / 6 / 6 / 6 2 / 3", 23),  # a reroll may explode, and an extra die is final
        ("2d6!r1", "6 2 / 1", 9),
        ("3d6!kh2", "6 2 3 / 5", 11),
        ("3d6!dl1", "6 2 3 / 5", 14),
        ("2d10!>=8", "0 8 / 0 / 7", 3),
        ("d20r1+d4!", "d4:4 / d20:1 / 17 / 2", 23),
        ("d100r<10", "d10:7 / d100:0 / d100:40 / d10:2", 42),
        ("3d6", "1 2 / void / fallen / 4", 7),
        ("3d6", "1 2 / unanswered / 4 5 / 6", 15),
        ("3d6", "1 2 / roller Ann / 4 5 / 6", 15),
        ("3d6", "1 2 / roll 3d6 / 4 5 / 6", 15),
    ],
)
def test_a_roll_has_no_total_until_it_is_whole(expression, throws, total):
    moves = throws.split(" / ")
    totals = [rolled(*moves[: n + 1], expression=expression).total for n in range(len(moves))]
    assert totals == [None] * (len(moves) - 1) + [total]


def test_the_prompt_and_the_marks_say_what_is_still_to_be_thrown():
    def shown(*moves):
        game = rolled(*moves, expression="4d6r1!>=5")
        return game.prompt, [die["mark"] for die in game.panel()["dice"]]

    assert shown("1 6") == ("Throw two d6 more.", [None, None])
    assert shown("1 6 5 2") == ("Throw one d6 again.", ["again", None, None, None])
    assert shown("1 6 5 2", "3")[1] == ["replaced", "explodes", None, None, None]
    marks = ["replaced", "success", "success", None, None, "success"]
    assert shown("1 6 5 2", "3", "5") == ("Throw four d6.", marks)


def test_a_big_pool_is_read_out_by_its_counts_and_stops_at_200():
    game = rolled("6 6 6 6 1 2 2 2 2 5 5", "4", expression="12d6>=4")
    assert game.say == "7 successes, from four sixes, two fives, one four, four twos and one one."
    game = rolled(*["6 " * 40] * 5, expression="40d6!")
    assert game.total == 1200 and "stops at 200" in game.say


@pytest.mark.parametrize(
    ("text", "expression", "label"),
    [
        ("d20+5 Stealth", "d20+5", "Stealth"),
        ("d20 kobold", "d20", "kobold"),
        ("2d20 kh1 + 5 dart 2", "2d20kh1+5", "dart 2"),
        ("4d6 r1 rend", "4d6r1", "rend"),
        ("d8 2nd try", "d8", "2nd try"),
    ],
)
def test_a_label_begins_at_the_first_word_that_is_not_notation(text, expression, label):
    panel = rolled(f"roll {text}").panel()
    assert (panel["expression"], panel["label"]) == (expression, label)


def test_the_call_says_whose_roll_it_is_and_what_for():
    assert rolled("roll d20", "17").say == "17."
    game = rolled("roller Ann", "roll d20+5 Stealth", "17")
    assert (game.say, game.thrower) == ("Ann's Stealth: 22, from 17.", "Ann")
    assert rolled("roller Ann", "roll d20+5 Stealth", "roller", "roll d20", "17").say == "17."


@pytest.mark.parametrize(
    ("expression", "throw", "say"),
    [
        ("8d6>=4", "6 6 6 6 6 6 6", f"{'6 + ' * 6}6 = 42. For 8d6>=4, throw eight d6."),
        ("d20", "17", "17, from 17."),
        ("2d20kh1+5", "d8:3 d8:4", "3 + 4 = 7. For 2d20kh1+5, throw two d20."),
    ],
)
def test_a_stored_roll_replays_as_it_was_announced(expression, throw, say):
    assert rolled(expression=expression).play(replace(parse(throw), edition=2)).say == say


def test_the_panel_shows_which_dice_were_dropped():
    dice = rolled("d6:4 d20:3 d20:17", expression="2d20kh1+d6").panel()["dice"]
    assert [die["kept"] for die in dice] == [True, False, True]


def test_a_correction_keeps_the_kinds():
    game = rolled("d20:2 d8:3", "correct 1 1 8")
    assert (game.kinds, game.say) == (("d20", "d8"), "1 + 8 = 9. Natural 1.")


@pytest.mark.parametrize(
    ("move", "why"),
    [
        ("d20:21", "1 to 20"),
        ("d100:45", "0, 10, 20"),
        ("d7:1", "not 'd7'"),
        ("d20", "Write a throw"),
        ("47", "as its two dice"),
        ("throw", "Give the dice"),
        ("1 " * 41, "at most 40"),
        ("skip", "no turns"),
        *[
            (f"roll {text}", "not an expression")
            for text in ["2d6 3", "d6!!", "d6r", "d20 + STR", "Stealth", "(d6", "d6d6"]
        ],
        ("roll 201d6", "at most 200"),
        ("roll 4d6r7", "No d6 fits r7"),
        ("roll 17 4", "That is a throw"),
        ("roll d6 " + "x" * 41, "A label"),
        ("roll 0d6", "at least one"),
        ("roll 2d6kh3", "no more than"),
        ("roll 2d6>6", "No d6 can reach 7"),
        ("roll d6/0", "plain number"),
        ("roll d6/(1-1)", "plain number"),
        ("roll d100+d10", "cannot share"),
    ],
)
def test_refusals(move, why):
    with pytest.raises(Refused, match=why):
        rolled(move)


def test_a_named_die_is_tallied():
    moves = ["0", "10", "d10:3", "void", "unanswered", "4", "undo"]
    test = rolled(*moves, die="Old Red", kind="D10").panel()["fairness"]
    assert {face["face"]: face["count"] for face in test["faces"] if face["count"]} == {3: 1, 10: 2}
    assert (test["die"], test["throws"], test["unanswered"]) == ("Old Red", 3, 1)


@pytest.mark.parametrize("move", ["d20:3", "3 4", "roll 2d6"])
def test_a_named_die_is_thrown_by_itself(move):
    with pytest.raises(Refused, match="by itself"):
        rolled(move, die="Old Red", kind="d6")


def test_a_test_needs_a_name():
    with pytest.raises(Refused, match="both options"):
        rolled(kind="d20")


def test_a_test_takes_its_kind_from_the_first_throw():
    with pytest.raises(Refused, match="with its kind"):
        rolled("7", die="Old Red")
    assert rolled("17", die="Old Red").tested == "d20"
    game = catalogue.start("free-roll", [], {"die": "Old Red"})
    assert game.panel()["fairness"] is None
    game = game.play(parse("d12:7")).play(parse("3"))
    assert (game.kinds, game.panel()["fairness"]["throws"]) == (("d12",), 2)


@pytest.mark.parametrize("ending", [["17", "4"], ["once off"]])
def test_a_roll_that_is_asked_for_once_leaves_the_expression_as_it_was(ending):
    game = catalogue.start("free-roll", [], {})
    for move in ["roll 3d6 Strength", "once d8", "once 2d20kh1 Attack", *ending]:
        game = game.play(parse(move))
    assert game.prompt == "Throw three d6 for Strength."
    if ending != ["once off"]:
        assert game.whole_roll == {"total": 17, "expression": "2d20kh1", "label": "Attack"}
        assert [die["kept"] for die in game.panel()["dice"]] == [True, False]
    whole = game.play(parse("1 2 3")).whole_roll
    assert whole == {"total": 6, "expression": "3d6", "label": "Strength"}
