import random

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
            assert expression.total(rolls) == eval(plain)


def test_other_dice_than_the_expression_wants_are_just_added_up():
    game = rolled("d8:3 d8:4", expression="2d20kh1+5")
    assert game.say == "3 + 4 = 7. For 2d20kh1+5, throw two d20."
    assert rolled("roll off", "3 4", expression="2d20kh1+5").total == 7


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
        *[(f"roll {text}", "not an expression") for text in ["5", "2d6 3", "d6!", "(d6", "d6d6"]],
        ("roll 99d6", "at most 40"),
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
    game = catalogue.start("free-roll", [], {"die": "Old Red"})
    assert game.panel()["fairness"] is None
    game = game.play(parse("d12:7")).play(parse("3"))
    assert (game.kinds, game.panel()["fairness"]["throws"]) == (("d12",), 2)


def test_a_plain_sum_is_not_passed_off_as_the_expression():
    game = catalogue.start("free-roll", [], {"expression": "2d20kh1+5"})
    assert game.play(parse("4 6")).panel()["worked_out"]
    assert not game.play(parse("d6:4 d6:6")).panel()["worked_out"]
