import pytest

from rules import catalogue
from rules.history import Conflict
from rules.moves import Refused, parse

GAMES = list(catalogue.GAMES)


@pytest.mark.parametrize(
    "text", ["3 4", "3,4", "3, 4", " 3\t4\r\n", "\ufeff3;4", "\uff13\uff0c\uff14", "Throw 3 4"]
)
def test_ways_to_write_a_throw(text):
    assert parse(text).dice == (3, 4)


@pytest.mark.parametrize(
    ("move", "why"),
    [
        ("3 7", "not '7'"),
        ("0 1", "not '0'"),
        ("34", "not '34'"),
        ("3.5 4", "not '3.5'"),
        ("-3 4", "not a move"),
        ("d20:3 d6:4", "with d6, not with a d20"),
        ("d6:3 4", "with every kind"),
        ("", "empty"),
        ("9" * 5000, "at most 600"),
        ("stand", "not a move in Hazard"),
        ("end now", "Nothing follows"),
        ("undo", "nothing to undo"),
        ("fallen Bob", "Ann who is throwing"),
        ("join ann", "both be called"),
        ("leave Zed", "not playing"),
        ("rename Ann", "the new name"),
        ("rename Ann, BOB", "both be called"),
        ("correct 1 3 4", "no throw to correct"),
    ],
)
def test_refusals_give_the_reason(played, move, why):
    with pytest.raises(Refused, match=why):
        played("hazard").play(move)


@pytest.mark.parametrize(
    ("game", "players", "options", "why"),
    [
        ("chess", ["Ann"], {}, "no game 'chess'"),
        ("hazard", [], {}, "at least one player"),
        ("three-man", ["Ann"], {}, "at least two players"),
        ("ship-captain-crew", ["Ann"], {}, "at least two players"),
        ("beetle", list("ABCDEFGHIJKLM"), {}, "at most 12"),
        ("hazard", map(str, range(101)), {}, "at most 100"),
        ("hazard", ["Ann", "A\u200bnn"], {}, "both be called"),
        ("hazard", ["Ann", "Ann\ufe0f \u2060"], {}, "both be called"),
        ("hazard", ["\u3164"], {}, "blank"),
        ("hazard", ["\u2800\u2800"], {}, "blank"),
        ("ship-captain-crew", ["Ann", "Bob"], {"stake": " "}, "a few words"),
        ("hazard", ["Ann", " \u200b"], {}, "blank"),
        ("hazard", ["x" * 41], {}, "at most 40"),
        ("hazard", ["A\x00n"], {}, "cannot be shown"),
        ("hazard", ["A\ud800"], {}, "cannot be shown"),
        ("hazard", ["Zo\u00eb", "ZOE\u0308"], {}, "both be called"),
        ("hazard", ["Ann"], {"colour": "red"}, "no option 'colour'"),
        ("hazard", ["Ann"], {"main": "7"}, "standing, thrown or called"),
        ("hazard", ["Ann"], {"first-to": "0"}, "from 1 to"),
        ("three-man", ["Ann", "Bob"], {"three-man": "Cy"}, "not playing"),
    ],
)
def test_games_that_cannot_start(game, players, options, why):
    with pytest.raises(Refused, match=why):
        catalogue.start(game, players, options)


def test_twelve_players_with_names_in_any_script():
    names = ["李雷", "Ωμέγα", "فاطمة", "अनु", "👩‍🚀", "O'Neil, Jr", "7", "x" * 40, *"abcd"]
    game = catalogue.start("SHIP CAPTAIN CREW", names, {"First-To": "3"})
    assert game.players == names
    with pytest.raises(Refused, match="at most 12"):
        game.play(parse("join Max"))


@pytest.mark.parametrize("game", GAMES)
def test_skip_passes_the_turn_and_void_does_not(after, game):
    if catalogue.GAMES[game].thrown:
        assert after(game, "void / fallen")["turn"] == "Ann"
    state = after(game, "SKIP")
    assert (state["turn"], set(state["scores"].values())) == ("Bob", {0})


@pytest.mark.parametrize("game", GAMES)
def test_a_tie_has_no_winner_and_the_end_can_be_undone(played, game):
    match = played(game, "end")
    assert (match.game.over, match.game.winner) == (True, None)
    with pytest.raises(Refused, match="over"):
        match.play("skip")
    assert not match.play("undo").over


def test_the_best_score_wins_at_the_end(after):
    assert after("hazard", "1 1 / 3 4 / 2 2 / end")["winner"] == "Bob"


def test_a_rematch_keeps_players_and_options_and_can_be_undone(played):
    match = played("hazard", "3 4 / rematch", first_to="1")
    assert match.game == played("hazard", first_to="1").game
    assert match.play("undo").winner == 0


def test_players_join_leave_and_come_back(after):
    assert after("beetle", "6 / join Di / 6 / 6")["turn"] == "Di"
    assert after("beetle", "6 / leave bob")["turn"] == "Cy"
    assert after("beetle", "6 / leave Ann / join Ann")["scores"] == {"Ann": 1, "Bob": 0, "Cy": 0}
    assert after("beetle", "6 / rename Ann to Anna Lee")["beetles"]["Anna Lee"] == {"body": 1}


@pytest.mark.parametrize(
    ("game", "moves"), [("hazard", "2 2"), ("ship-captain-crew", "6 1 1 1 1"), ("three-man", "1 1")]
)
@pytest.mark.parametrize("move", ["join Di", "leave Cy"])
def test_seats_change_only_between_turns(played, game, moves, move):
    with pytest.raises(Refused, match="between turns"):
        played(game, moves).play(move)


def test_hazard_seats_a_hundred():
    game = catalogue.start("hazard", map(str, range(99))).play(parse("join Max"))
    assert len(game.players) == 100 and not game.allows("join Moe")


@pytest.mark.parametrize(("move", "name"), [("Ann, To Lam", "To Lam"), ("Ann to To Lam", "To Lam")])
def test_a_new_name_is_taken_whole(after, move, name):
    assert after("hazard", f"rename {move}")["players"][0] == name


def test_a_player_who_has_left_keeps_their_name(played):
    match = played("beetle", "6 / leave Ann")
    with pytest.raises(Refused, match="has left"):
        match.play("rename Bob, ann")
    assert match.play("join An\u200bn").scores == (1, 0, 0)


def test_the_last_players_cannot_leave(played):
    with pytest.raises(Refused, match="at least two"):
        played("three-man", "leave Ann / leave Bob")


def test_a_correction_replays_the_later_moves_and_can_be_undone(played):
    match = played("hazard", "3 4 / 2 2 / 1 3")
    before = match.game
    assert match.play("correct 1 1 1") == played("hazard", "1 1 / 2 2 / 1 3").game
    assert match.play("undo") == before


def test_a_correction_that_makes_a_later_move_illegal_says_so_first(played):
    match = played("hazard", "1 1 / 3 4 / main 6 / 3 3")
    before = match.game
    with pytest.raises(Conflict, match=r"move 3 \(main 6\) illegal.*drops two moves"):
        match.play("correct 2 2 2")
    assert match.game == before
    assert match.play("correct 2 2 2 anyway") == played("hazard", "1 1 / 2 2").game
    assert match.play("undo") == before


def test_only_throws_of_the_current_game_are_corrected(played):
    match = played("hazard", "3 4 / 3 4 / 3 4 / rematch / main 6 / 1 1")
    assert match.play("correct 2 3 3").scores == (1, 0, 0)
    for move, why in [("1 3 4", "not a throw"), ("3 3 4", "from 1 to 2"), ("2 3", "two dice")]:
        with pytest.raises(Refused, match=why):
            match.play(f"correct {move}")
