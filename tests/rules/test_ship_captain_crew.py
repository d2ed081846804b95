from functools import partial

import pytest

from rules.moves import Refused

GAME = "ship-captain-crew"
BLANK = "1 1 1 1 1"
NO_CARGO = f"{BLANK} / {BLANK} / {BLANK}"


@pytest.fixture
def state(after):
    return partial(after, GAME)


@pytest.mark.parametrize(
    ("moves", "aboard", "cargo"),
    [
        ("5 4 3 2 1", [False, False, False], None),
        ("6 4 4 2 1", [True, False, False], None),
        ("5 6 6 2 1", [True, True, False], None),
        ("4 5 6 6 5", [True, True, True], 11),
        ("6 1 1 1 1 / 4 5 2 3", [True, True, True], 5),
        ("6 4 1 1 1 / 5 1 1 1", [True, True, False], None),
    ],
)
def test_dice_are_set_aside_in_order(state, moves, aboard, cargo):
    now = state(moves)
    assert ([now["ship"], now["captain"], now["crew"]], now["cargo"]) == (aboard, cargo)


def test_three_throws_without_all_three_score_nothing(state):
    now = state("6 5 1 1 1 / 1 1 1 / 6 6 6")
    assert (now["turn"], now["cargoes"], now["point"]) == ("Bob", {"Ann": 0}, None)


def test_throwing_the_cargo_again_loses_the_old_one(state):
    assert state("6 5 4 6 5 / 1 1 / 1 2")["cargoes"] == {"Ann": 3}


def test_five_dice_mean_that_the_player_stood(state):
    now = state("6 1 1 1 1 / 5 4 3 3 / 6 1 1 1 1")
    assert (now["cargoes"], now["turn"], now["ship"]) == ({"Ann": 6}, "Bob", True)


def test_five_dice_after_the_hammer_begin_the_next_round(state):
    now = state(f"{NO_CARGO} / 6 5 4 1 1 / 6 2 2 2 2", players="Ann,Bob")
    assert now["scores"] == {"Ann": 0, "Bob": 1}
    assert (now["turn"], now["ship"], now["throws_left"]) == ("Bob", True, 2)


@pytest.mark.parametrize(
    ("limit", "moves", "throws"),
    [
        ("point", "6 5 4 3 3 / stand", 1),
        ("point", f"{BLANK} / 6 5 4 3 3 / stand", 2),
        ("point", f"{BLANK} / {BLANK} / 6 5 4 3 3", 3),
        ("point", f"{BLANK} / 6 5 4 3 3 / stand / 6 5 4 4 4 / stand", 1),
        ("point", f"{BLANK} / 6 5 4 3 3 / stand / 6 5 4 3 3 / stand", 2),
        ("point", f"{BLANK} / 6 5 4 3 3 / stand / 6 5 4 1 1 / stand", 2),
        ("any", f"{BLANK} / 6 5 4 3 3 / stand / 6 5 4 1 1 / stand", 1),
        ("off", "6 5 4 3 3 / stand", 3),
    ],
)
def test_finishing_early_limits_the_rest(state, limit, moves, throws):
    assert state(moves, limit=limit)["throws_left"] == throws


def test_the_best_cargo_takes_the_pot_and_starts_the_next_round(state):
    assert state("ante 2 / 6 5 4 1 1")["pot"] == 6
    assert state()["hammer"] == "Cy"
    now = state(f"ante 2 / 6 5 4 1 1 / stand / 6 5 4 3 3 / {BLANK}")
    assert now["scores"] == {"Ann": 0, "Bob": 1, "Cy": 0}
    assert now["tokens"] == {"Ann": -2, "Bob": 4, "Cy": -2}
    assert (now["turn"], now["hammer"], now["throws_left"], now["ante"]) == ("Bob", "Ann", 3, 2)


@pytest.mark.parametrize(
    ("moves", "event"),
    [
        ("6 5 4 3 3 / stand / 6 5 4 4 2", "tie"),
        (f"{NO_CARGO} / {NO_CARGO}", "tie"),
        ("6 5 4 6 6 / stand / 6 5 4 6 6", "dream-spider"),
    ],
)
def test_with_no_winner_the_pot_stays_and_the_same_player_starts(state, moves, event):
    now = state(moves, players="Ann,Bob")
    assert (now["pot"], now["turn"], now["scores"]) == (2, "Ann", {"Ann": 0, "Bob": 0})
    assert event in now["events"]
    then = state(f"{moves} / 6 5 4 1 1 / stand / {BLANK}", players="Ann,Bob")
    assert then["tokens"] == {"Ann": 2, "Bob": -2}


def test_midnight_is_called(state):
    assert "midnight" in state("6 6 6 5 4")["say"]


def test_playing_without_tokens(state):
    now = state(f"6 5 4 1 1 / stand / {BLANK}", players="Ann,Bob", ante="0")
    assert (now["scores"]["Ann"], now["tokens"]) == (1, {"Ann": 0, "Bob": 0})


def test_first_to_can_be_reached_by_picking_up_the_dice(state):
    now = state(f"{NO_CARGO} / 6 5 4 1 1 / {BLANK}", players="Ann,Bob", first_to="1")
    assert (now["over"], now["winner"]) == (True, "Bob")


def test_an_unfinished_round_does_not_count(state):
    now = state("6 5 4 6 6 / stand / end")
    assert (now["winner"], now["pot"], set(now["tokens"].values())) == (None, 0, {0})


def test_a_skipped_player_pays_no_ante(state):
    now = state(f"6 5 4 1 1 / stand / skip / {BLANK}")
    assert now["tokens"] == {"Ann": 1, "Bob": 0, "Cy": -1}


def test_a_void_throw_uses_no_throw(state):
    assert state("6 1 1 1 1 / void / fallen")["throws_left"] == 2


def test_the_round_ends_when_the_hammer_leaves(state):
    now = state(f"6 5 4 1 1 / stand / {BLANK} / leave Cy")
    assert (now["scores"], now["turn"]) == ({"Ann": 1, "Bob": 0, "Cy": 0}, "Ann")


@pytest.mark.parametrize(
    ("moves", "why"),
    [
        ("stand", "no cargo"),
        ("1 2", "five dice"),
        (f"6 1 1 1 1 / {BLANK}", "four dice"),
        ("6 5 4 1 1 / 1 2 3", "two or five dice"),
        (f"{BLANK} / ante 2", "before a round's first throw"),
        ("ante -1", "from 0 to 1000"),
    ],
)
def test_refusals(played, moves, why):
    with pytest.raises(Refused, match=why):
        played(GAME, moves)


TIED = "6 5 4 1 1 / 6 5 4 1 1 / skip"  # Ann and Bob each pay one, and nobody wins


def test_a_pot_that_nobody_won_goes_back_at_the_end(state):
    assert state(TIED)["tokens"] == {"Ann": -1, "Bob": -1, "Cy": 0}
    ended = state(f"{TIED} / ante 5 / {BLANK} / end")
    assert (ended["pot"], set(ended["tokens"].values())) == (0, {0})
    assert "The pot of 17 goes back" in ended["say"]  # as it was shown, with this round's antes


def test_a_limit_leaves_with_its_holder(state):
    assert state("6 5 4 6 6 / stand")["limit"] == 1
    assert state("6 5 4 6 6 / stand / leave Ann")["limit"] == 3
    two_limits = "6 5 4 1 1 / 1 2 / stand / 6 5 4 6 6 / stand"
    assert state(f"{two_limits} / leave Bob")["limit"] == 2


def test_leaving_and_coming_back_gives_no_second_turn(state):
    back = state(f"{NO_CARGO} / leave Ann / join Ann")
    assert (back["turn"], back["hammer"]) == ("Bob", "Cy")
    finished = state(f"{NO_CARGO} / leave Ann / join Ann / 6 5 4 6 6 / stand / {BLANK}")
    assert finished["scores"] == {"Ann": 0, "Bob": 1, "Cy": 0}


def test_the_stake_has_a_name_and_the_three_are_the_shooter(state):
    assert state("ante 2", stake="secrets")["say"] == "The ante is two, in secrets."
    assert "shooter" in state("6 1 1 1 1 / 5 4 1 1")["say"]
