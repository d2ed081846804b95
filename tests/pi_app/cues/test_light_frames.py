"""What lights with a colour at each seat are told to show."""

from dataclasses import replace

import numpy as np
import pytest

from pi_app.calibration.mat import LIGHTS
from pi_app.cues import beats
from pi_app.cues.colours import LIGHT_COLOURS, SEAT_COLOURS, stylesheet
from pi_app.cues.game_lights import lights_of
from pi_app.cues.legend import LEGEND, PLACE
from pi_app.cues.light_frames import LEVELS, OWN, STATUS
from pi_app.cues.plain_lights import CHOOSING, WAITS
from rules.game import Event
from tests.tables import thrown
from vision.calibration import artwork

THREE = ["Ann", "Bob", "Cy"]
MARKS = {level: mark for mark, level in LEVELS.items()}


def read(scenes):
    """For each light that comes on: its first colour, and its rhythm."""
    tracks = {}
    for light in {light for scene in scenes for light in scene.lights}:
        glows = [scene.lights.get(light) for scene in scenes]
        if colours := [glow.colour for glow in glows if glow and glow.level]:
            tracks[light] = colours[0], "".join(MARKS[glow.level if glow else 0] for glow in glows)
    return tracks


class Seen:
    def __init__(self, table):
        self.table, self._heard = table, []
        table.listen(self._heard.append)

    def news(self, **changes):
        assert self.table.catch_up(20)
        return replace(self._heard[-1], state=self.table.state | changes)

    def cue(self, move):
        before = self.news()
        self.table.move(move)
        return read(lights_of(before).seat_cues(self.news(), before))

    def rest(self, **changes):
        return read(lights_of(self.news()).seat_rest(self.news(**changes)))


@pytest.fixture
def seen(table):
    return Seen(table)


def test_each_drinker_is_shown_each_drink(table, seen):
    table.start("three-man", THREE, {"three-man": "Cy"})
    drink = "###.#.#."
    assert seen.cue("3 4") == dict.fromkeys([STATUS, 2, 3], ("red", drink))
    assert seen.cue("3 3")[3] == ("red", f"{drink}..{drink}")


def test_two_seats_show_two_cues_at_once(table, seen):
    table.start("ship-captain-crew", ["Ann", "Bob"])
    table.move("6 5 4 6 5")
    table.move("stand")
    cue = seen.cue("1 1 1 1 1")
    assert (cue[1], cue[2][0]) == (("green", "#.#.###."), "red")


@pytest.mark.slow
@pytest.mark.parametrize("game", ["hazard", "beetle", "three-man", "ship-captain-crew"])
def test_in_silence_every_throw_is_answered_at_a_seat_and_the_next_thrower_shown(table, seen, game):
    table.set_silent(True)
    players = [f"Player {n}" for n in range(1, 13)]
    table.start(game, players)
    rng, colours = np.random.default_rng(1), {}
    for _ in range(50):
        count = max(table.game.dice_wanted, default=0)
        cue = seen.cue(" ".join(map(str, rng.integers(1, 7, count))) or "skip")
        colour, rhythm = cue.pop(STATUS)
        assert rhythm.startswith(".#") and any(
            (own, track[: len(rhythm.rstrip("."))]) == (colour, rhythm.rstrip("."))
            for own, track in cue.values()
        )
        assert colours.setdefault(rhythm.strip("."), colour) == colour  # rhythm alone tells it
        assert set(seen.rest()) == {players.index(table.state["turn"]) + 1}
    assert len(colours) >= 2


def test_a_seat_that_must_choose_winks(table, seen):
    table.start("hazard", THREE, {"main": "called"})
    assert seen.rest() == {1: (OWN, CHOOSING)}
    table.move("main 6")
    assert seen.rest() == {1: (OWN, "#")}


def test_with_no_players_every_seat_shows_a_throw(table, seen):
    table.start("free-roll", [])
    assert seen.cue("d20:20") == dict.fromkeys(range(13), ("green", "#.#.###."))
    assert seen.rest() == {}


def test_an_offer_has_a_light_and_no_sound(seen):
    offer = {"id": "a", "dice": [3, 4]}
    assert seen.rest(offer=offer) == dict.fromkeys([STATUS, 1], WAITS["offer"][::-1])
    seen.table.see(replace(thrown(3, 4), kind="offer"))
    news = seen.news()
    assert news.state["offer"]
    assert beats.cue(news) is None
    assert {beat.lit for beat in beats.rest(news)} == {
        frozenset(["seat1", "green", "blue"]),
        frozenset(["seat1"]),
    }


def test_an_event_that_nobody_has_given_a_cue_is_noted_at_its_players_seat(seen):
    news = replace(seen.news(), events=(Event("pig-out", 1),))
    assert read(lights_of(news).seat_cues(news, news))[2] == ("white", "#.")
    assert beats.cue(news)[0].lit == {"red", "green", "blue", "seat2"}


def test_seats_blink_back_their_places_or_ask(table, seen):
    table.start("dice", THREE)
    rest = seen.rest(claims={"Ann": 3, "Bob": None, "Cy": 1})
    assert {seat: (rest[seat][0], rest[seat][1].strip(".")) for seat in (1, 2, 3)} == {
        1: ("green", "##.##.##"),
        2: ("yellow", "#.#.#"),
        3: ("green", "##"),
    }
    leds = beats.rest(seen.news(claims={"Bob": 2}))
    assert "".join(".#"["seat2" in beat.lit] for beat in leds) == ".##.##......"


def test_no_two_lasting_signals_of_a_game_share_a_rhythm():
    throwing = [pattern for pattern, _ in WAITS.values()] + [CHOOSING]
    places = [PLACE.pattern * place for place in range(1, 7)]
    for patterns in (throwing, [signal.pattern for signal in LEGEND] + places):
        assert len({pattern.rstrip(".") for pattern in patterns}) == len(patterns)


def test_seat_colours_differ_and_carry_dark_text():
    def luminance(colour):
        parts = np.array(list(bytes.fromhex(colour[1:]))) / 255
        return ((parts + 0.055) / 1.055) ** 2.4 @ [0.2126, 0.7152, 0.0722]

    assert len(set(SEAT_COLOURS)) == 12
    assert min(map(luminance, SEAT_COLOURS)) + 0.05 >= 4.5 * (luminance("#0b0d0c") + 0.05)
    assert all(colour in stylesheet() for colour in [*SEAT_COLOURS, *LIGHT_COLOURS.values()])


@pytest.mark.slow
def test_a_printed_card_shows_its_seats_colour_and_every_lights():
    printed = np.asarray(artwork.card(2, LIGHTS, SEAT_COLOURS))[::3, ::3].reshape(-1, 3)
    inks = {f"#{ink.tobytes().hex()}" for ink in np.unique(printed, axis=0)}
    assert inks >= set(LIGHT_COLOURS.values()) and inks & set(SEAT_COLOURS) == {SEAT_COLOURS[1]}
