"""What must hold in every game, whatever is played."""

import json
import random
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rules import catalogue
from rules.history import CHECKPOINT_EVERY, Match
from rules.moves import Refused, parse
from rules.options import Choice

pytestmark = pytest.mark.slow

NAMES = ["Ann", "Bob", "Cy", "Di", "Eve"]
WORDS = ["stand", "stand", "skip", "void", "fallen", "main 6", "main 9", "ante 3", "undo", "undo"]
FIRST_WORDS = ["", "main", "pick", "join", "rename Ann", "correct", "place", "order", "roll", "d6"]
FIRST_WORDS += ["score", "keep", "roller", "roll d6", "once", "once d6"]

every_game = pytest.mark.parametrize("name", catalogue.GAMES)
seeded = settings(max_examples=25, derandomize=True, database=None, deadline=None)
seeds = st.integers(0, 2**32)


def any_start(name, luck):
    game = catalogue.GAMES[name]
    options = {
        option.key: luck.choice(list(option.choices))
        for option in game.offered
        if isinstance(option, Choice)
    }
    if any(option.key == "first-to" for option in game.offered) and luck.random() < 0.3:
        options["first-to"] = "1500" if name == "farkle" else "3"
    return game.start(NAMES[: luck.randint(game.fewest_players or 1, 4)], options)


def any_move(game, luck):
    """Mostly throws that fit, so that games get somewhere; the rest may well be illegal."""
    one, other = luck.choices(NAMES, k=2)
    count = luck.choice(game.dice_wanted or [2]) if luck.random() < 0.9 else luck.randint(1, 6)
    dice = " ".join(luck.choices("123445566", k=count))
    others = [
        *WORDS,
        *[f"{word} {one}" for word in ("join", "leave", "fallen")],
        *[f"{word} {one}, {other}" for word in ("pick", "pick", "pick", "rename")],
        f"correct {game.moves - luck.randint(0, 3)} {dice}",
        f"correct {luck.randint(1, game.moves + 1)} {dice} anyway",
    ]
    if game.name == "dice":
        die, place = luck.choice(["d6", "d20"]), luck.choice(["top", "top", "left", "far touching"])
        dice = " ".join(["place", *(game.wanted if game.wanted and count == 2 else (die, place))])
        order = ", ".join(luck.sample(game.players, len(game.order)))
        others += [f"fell {one}", f"moved {one}", f"order {order}", "no-die", "pass", "bump"] * 4
    if game.name == "yatzy":
        others += [f"score {box}" for box in luck.choices([*game.offers, "pair"], k=20)] + [
            "theirs"
        ] * 4
        dice = dice if game.dice_wanted else others[-5]
    if game.name == "farkle":
        others += ["bank", "keep 1", "keep 5", "keep 1 5", "theirs"] * 2
    if game.name == "free-roll":
        others += ["roll 3d6!", "roll 4d6r<3kh2 Luck", "roll 12d6>4", "roller Ann", "roller"]
        others += ["roll 2d6kh1+1", "roll", "unanswered", "d100:0 d10:0", "d20:20 d4:1"] * 2
    rare = luck.choice(["end", "rematch"])
    return luck.choices([dice, luck.choice(others), rare], weights=[60, 39, 1])[0]


def check_valid(game):
    state = json.loads(json.dumps(game.as_json()))
    players, panel = state["players"], state["panel"]
    assert game.fewest_players <= len(players) == len(set(players)) <= 12
    assert sorted(state["scores"]) == sorted(players + state["left"])
    assert min(state["scores"].values(), default=0) >= 0
    assert state["say"] and state["prompt"]
    assert state["turn"] in players or state["over"] or not players
    assert state["winner"] is None or (state["over"] and state["winner"] in players)
    if game.name == "hazard":
        assert panel["chance"] is None or panel["chance"] != panel["main"]
    if game.name == "beetle":
        for player, beetle in panel["beetles"].items():
            assert sum(beetle.values()) == state["scores"][player] <= 14
            assert not beetle or "body" in beetle
    if game.name == "ship-captain-crew":
        assert sum(game.tokens.values()) + game.carried == 0
        assert sum(game.paid.values()) == game.carried and game.turn not in game.played
        assert 1 <= panel["throws_left"] <= 3
        assert state["turn"] not in panel["cargoes"]
    if game.name == "dice":
        left = {player for player in players if state["scores"][player] < 4}
        assert sorted(panel["order"]) == sorted(left) and max(state["scores"].values()) <= 4
        assert len(left) > 1 or state["winner"] in left
        assert not {state["turn"], panel["leader"]} & set(panel["out"])
        assert panel["next"] or not panel["out"]
    if game.name == "yatzy":
        for name, card in panel["cards"].items():
            assert (
                sum(card.values()) + sum(panel["bonuses"][name].values()) == state["scores"][name]
            )
        assert state["over"] or len(panel["cards"][state["turn"]]) < len(panel["boxes"])
    if game.name == "farkle":
        assert len(panel["dice"]) + len(panel["set_aside"]) in (0, 6)
        assert bool(panel["dice"]) == bool(panel["at_stake"]) == bool(panel["kept"])
    if game.name == "three-man":
        assert {panel["three_man"], *panel["roll_off"]} <= set(players)


@every_game
@seeded
@given(seed=seeds)
def test_a_move_is_refused_or_leaves_a_valid_state(name, seed):
    luck = random.Random(seed)
    match = Match(any_start(name, luck))
    for _ in range(120):
        before = match.game.as_json()
        try:
            check_valid(match.play(any_move(match.game, luck)))
        except Refused as why:
            assert str(why) and match.game.as_json() == before


@every_game
@seeded
@given(word=st.sampled_from(FIRST_WORDS), text=st.text())
def test_any_text_is_refused_or_leaves_a_valid_state(name, word, text):
    match = Match(catalogue.start(name, NAMES[:3]))
    with suppress(Refused):
        match.play(f"{word} {text}")
    check_valid(match.game)


@every_game
@seeded
@given(seed=seeds)
def test_undo_restores_each_state_exactly(name, seed):
    luck = random.Random(seed)
    match = Match(any_start(name, luck))
    states = [match.game]
    for _ in range(3 * CHECKPOINT_EVERY):
        move = any_move(match.game, luck)
        if move != "undo":
            with suppress(Refused):
                states.append(match.play(move))
    for earlier in reversed(states[:-1]):
        assert match.play("undo") == earlier
    assert not match.history.length


@every_game
@seeded
@given(seed=seeds)
def test_replay_equals_live_play(name, seed):
    luck = random.Random(seed)
    start = any_start(name, luck)
    live, written = Match(start), []
    for _ in range(120):
        move = any_move(live.game, luck)
        if move != "rematch":
            with suppress(Refused):
                live.play(move)
                written.append(str(parse(move)))

    from_the_journal = Match(start)
    for move in written:
        from_the_journal.play(move)
    assert from_the_journal.game == live.game

    with_no_mistakes = start
    for played in live.history.played(1, live.game.moves):
        with_no_mistakes = with_no_mistakes.play(played.move)
    assert with_no_mistakes == live.game
