from contextlib import suppress

import pytest

from rules import catalogue
from rules.dice import Misplaced
from rules.moves import Refused, parse

TOP, LEFT = "place d20 top", "place d8 left"
FOUR = "Ann,Bob,Cy,Di"
LAP = " / ".join([TOP] * 3)
BOB_FALLS = f"{LAP} / fell Bob"


def letters(state):
    return {name: held for name, held in state["letters"].items() if held}


def test_a_lap_goes_round_and_the_builds_grow(after):
    state = after("dice", f"{LAP} / {LEFT} / {LEFT}")
    assert (state["turn"], state["lap"], state["next"]) == (
        "Cy",
        2,
        {"kind": "d8", "place": "left"},
    )
    assert [len(build) for build in state["builds"].values()] == [2, 2, 1]
    assert state["prompt"] == "Cy to match a d8 on the left."


@pytest.mark.parametrize(
    ("moves", "taken", "leader"),
    [
        (f"{TOP} / no-die / {TOP} / {TOP}", {"Bob": "D"}, "Cy"),
        (f"{TOP} / {TOP} / no-die / {TOP}", {"Cy": "D"}, "Di"),
        (f"{TOP} / {TOP} / {TOP} / no-die", {"Di": "D"}, "Ann"),
        (f"{TOP} / no-die / no-die / no-die", {"Bob": "D", "Cy": "D", "Di": "D"}, "Ann"),
        (f"{TOP} / fell Di / {TOP} / {TOP}", {"Di": "D"}, "Bob"),  # before her turn
        (f"{TOP} / {TOP} / fell Bob / {TOP} / {TOP}", {"Bob": "D"}, "Cy"),  # after his
        (f"{TOP} / no-die / {TOP} / fell Cy / {TOP}", {"Bob": "D", "Cy": "D"}, "Cy"),
        (f"{LAP} / {TOP} / fell Cy", {"Cy": "D"}, "Ann"),  # between laps
        (f"{TOP} / fell Ann", {"Ann": "D"}, "Bob"),
        (f"{TOP} / no-die / {TOP} / fell Ann", {"Ann": "D", "Bob": "D"}, "Cy"),
        (f"{TOP} / no-die / skip / {TOP}", {"Bob": "D"}, "Di"),
        (f"{LAP} / {TOP} / pass", {}, "Bob"),
        (f"{LAP} / {TOP} / skip", {}, "Bob"),
        (f"{TOP} / no-die / bump", {}, "Ann"),
        ("order Di, Bob, Ann, Cy / pass", {}, "Bob"),
        (f"order Di, Bob, Ann, Cy / {TOP} / bump", {}, "Di"),
    ],
)
def test_how_a_build_ends(after, moves, taken, leader):
    state = after("dice", moves, FOUR)
    assert (letters(state), state["turn"], state["build"]) == (taken, leader, 2)
    assert state["calling"] and not state["out"] and not any(state["builds"].values())
    seats = FOUR.split(",") * 2
    assert state["order"] == seats[seats.index(leader) :][:4]


def test_letters_wait_for_the_end_of_the_lap(after):
    state = after("dice", f"{TOP} / no-die")
    assert (state["out"], state["turn"], letters(state)) == (["Bob"], "Cy", {})
    assert after("dice", f"{TOP} / no-die / end")["winner"] is None


@pytest.mark.parametrize(
    ("moves", "move"),
    [
        (TOP, "place d12 top"),
        (TOP, "place d20 left"),
        (LEFT, "place d8 left apart"),
        (f"{LAP} / {LEFT}", "place d8 left touching"),
    ],
)
def test_a_wrong_placement_is_put_right_or_when_strict_is_out(played, moves, move):
    match = played("dice", moves)
    before = match.game
    with pytest.raises(Misplaced, match="Put it right, Bob"):
        match.play(move)
    assert match.game == before
    assert played("dice", moves, strict="on").play(move).out == (1,)


def test_in_the_first_lap_a_side_die_need_only_touch(after):
    assert after("dice", f"{LEFT} touching / {LEFT} touching")["turn"] == "Cy"


def test_a_moved_anchor_costs_nothing_unless_strict(after):
    state = after("dice", f"{TOP} / moved Cy")
    assert (state["events"], state["out"], state["turn"]) == (["put-right"], [], "Bob")
    assert after("dice", f"{TOP} / moved Cy", strict="on")["out"] == ["Cy"]
    assert letters(after("dice", f"{TOP} / moved Ann", strict="on")) == {"Ann": "D"}


@pytest.mark.parametrize(
    "text", ["place d10 far", "PLACE  D100, Far", "place d% far", "place a d10 on the far side"]
)
def test_ways_to_match_a_d10(after, text):
    assert after("dice", f"place d100 far / {text}")["say"] == "Bob matches."


@pytest.mark.parametrize("text", ["No-Die", "no die", "nodie", "no_die", "no–die"])
def test_ways_to_have_no_die(after, text):
    assert after("dice", f"{TOP} / {text}")["out"] == ["Bob"]


@pytest.mark.parametrize("text", ["Cy, Ann, Bob", "cy,ann,bob,", "Cy Ann Bob", "Cy, Ann, and Bob"])
def test_ways_to_give_the_order(after, text):
    assert after("dice", f"order {text}")["order"] == ["Cy", "Ann", "Bob"]


def test_an_order_of_twelve_long_and_awkward_names():
    names = ["O'Neil, Jr", "O'Neil", "Ann and Bob", "Ann", *(letter * 40 for letter in "abcdefgh")]
    game = catalogue.start("dice", names).play(parse(f"order {', '.join(reversed(names))}"))
    assert game.panel()["order"] == names[::-1]


@pytest.mark.parametrize("strict", ["off", "on"])
@pytest.mark.parametrize(
    ("moves", "move", "why"),
    [
        ("", "3 4", "not a move in DICE"),
        ("", "void", "not a move in DICE"),
        ("", "no-die", "says: pass"),
        (TOP, "pass", "Only the leader"),
        (TOP, "place d7 top", "not 'd7'"),
        (TOP, "place d20", "Give a die and"),
        (TOP, "place d20 under", "Give a die and"),
        (TOP, "place d20 top touching", "Only a side die"),
        (f"{LEFT} / {LEFT} / {LEFT}", "place d4 left", "Each side takes one"),
        (TOP, "order Cy, Ann, Bob", "before a build's first"),
        ("", "order Cy, Ann", "everyone who is left"),
        ("", "order Cy, Ann, Ann", "everyone who is left"),
        ("", "fell", "Say who"),
        (BOB_FALLS, "fell Bob", "No tower can fall yet"),
        (f"{TOP} / no-die", "fell Bob", "out of this build already"),
        (" / ".join([BOB_FALLS] * 4), "moved Bob", "out of the game"),
        (" / ".join([BOB_FALLS] * 4), "order Ann, Bob, Cy", "as in: order Ann, Cy"),
        (TOP, "leave Cy", "between builds"),
    ],
)
def test_refusals(played, moves, move, why, strict):
    with pytest.raises(Refused, match=why):
        played("dice", moves, strict=strict).play(move)


def test_the_word_puts_a_player_out_and_the_last_one_left_wins(after):
    bob = " / ".join([BOB_FALLS] * 5)
    state = after("dice", f"{bob} / {TOP}", word="horse")
    assert (letters(state), state["order"], state["turn"]) == (
        {"Bob": "HORSE"},
        ["Ann", "Cy"],
        "Cy",
    )
    state = after("dice", " / ".join([bob, *[f"{TOP} / {TOP} / fell Ann"] * 5]), word="horse")
    assert (state["winner"], state["scores"]) == ("Cy", {"Ann": 5, "Bob": 5, "Cy": 0})


def test_a_player_who_takes_their_last_letter_does_not_lead(after):
    assert (
        after("dice", f"{TOP} / no-die / {TOP} / fell Cy / {TOP}", FOUR, word="X")["turn"] == "Di"
    )


def test_no_build_puts_out_everyone_who_is_left(played):
    """The rules would replay such a build. Every way to go out is tried: none gets there."""
    games, ends = [played("dice", players=FOUR, word="X", strict="on").game], 0
    moves = [
        parse(text) for text in (TOP, "no-die", "skip", *(f"fell {n}" for n in FOUR.split(",")))
    ]
    while games:
        game = games.pop()
        if game.build > 1:
            ends += 1
            assert 0 in game.scores
        elif game.lap == 1:
            for move in moves:
                with suppress(Refused):
                    games.append(game.play(move))
    assert ends > 100


def test_the_fewest_letters_win_at_the_end(after):
    assert after("dice", f"{LAP} / fell Ann / {LAP} / fell Cy / end")["winner"] == "Bob"


def test_players_come_and_go_between_builds(after):
    assert after("dice", "pass / join Di")["order"] == ["Bob", "Cy", "Di", "Ann"]
    assert after("dice", "leave Ann")["turn"] == "Bob"
    assert after("dice", f"{BOB_FALLS} / leave Ann", word="X")["winner"] == "Cy"


@pytest.mark.parametrize(("word", "length"), [("Straße", 6), ("cafe\u0301", 4), ("पासा", 2)])
def test_a_word_in_any_script(after, word, length):
    assert len(after("dice", "rematch", word=word)["word"]) == length


@pytest.mark.parametrize("word", ["", "two words", "x" * 21, "<b>"])
def test_a_word_that_is_none(word):
    with pytest.raises(Refused, match="one word"):
        catalogue.start("dice", ["Ann", "Bob"], {"word": word})
