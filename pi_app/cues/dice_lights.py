"""The lights of DICE, which are all that it has: the signals of the legend, seat by seat."""

from collections.abc import Collection
from dataclasses import replace
from itertools import cycle, groupby

from pi_app.cues import plain_lights
from pi_app.cues.legend import PLACE, SIGNALS
from pi_app.cues.light_frames import (
    STATUS,
    LightFrame,
    flash,
    over,
    seats_named,
    seats_of,
    together,
)
from pi_app.table import News

LEADS_BETWEEN_LETTERS = 3  # during the call to play
PAUSE_AFTER_PLACE = "....."


def shared_cue(news: News) -> list[LightFrame]:
    if not _is_signalled(news):
        return _without_turn(plain_lights.shared_cue(news), news)
    frames = []
    for kind, events in groupby(news.events, lambda event: event.kind):
        seats = seats_of(news, (event.player for event in events))
        if kind in ("matched", "out", "win"):
            # A dark tick, or its first flash would run on from the steady light before.
            frames += flash(".", "white", seats) + _signal(kind, seats) * (1 + (kind == "win"))
        elif kind == "count":
            frames += _signal(kind, seats)[:2]
        elif kind == "letter":
            frames += _letters(news)
    return frames


def shared_rest(news: News) -> list[LightFrame]:
    if news.state["over"] or news.state["paused"]:
        return _without_turn(plain_lights.shared_rest(news), news)
    frames = _waiting(news)
    if plain_lights.waiting_for(news) == "camera":
        return over(flash("#" * len(frames), "red", [STATUS]), frames)
    return frames


def seat_cues(news: News, before: News) -> list[LightFrame]:
    frames = shared_cue(news) if _is_signalled(news) else plain_lights.seat_cues(news, before)
    return _with_standing(frames, news)


def seat_rest(news: News) -> list[LightFrame]:
    frames = shared_rest(news)
    if plain_lights.waiting_for(news) == "camera":  # its rhythm, where the status LED is steady
        status = flash(*plain_lights.WAITS["camera"], [STATUS])
        frames = over(status * len(frames), frames)
    return _with_standing(frames, news)


def _is_signalled(news: News) -> bool:
    kinds = {event.kind for event in news.events}
    return "win" in kinds or not (news.game.over or kinds & {"undo", "refused", "announcement"})


def _without_turn(frames: list[LightFrame], news: News) -> list[LightFrame]:
    """A steady seat means "match the die" here, so the plain lights' turn must not show."""
    turn = seats_named(news, [news.state["turn"]])
    return [
        replace(frame, lights={n: glow for n, glow in frame.lights.items() if n not in turn})
        for frame in frames
    ]


def _with_standing(frames: list[LightFrame], news: News) -> list[LightFrame]:
    """Adds what lasts while other seats signal: who is to match, and the letters held."""
    state, panel = news.state, news.state["panel"]
    if state["over"]:
        return frames
    if panel["next"] and not (state["question"] or state["count"] or state["paused"]):
        frames = over(frames, flash("#", "blue", seats_named(news, [state["turn"]])))
    letters, word_length = _letters_held(news), len(panel["word"])
    return [replace(frame, letters=letters, word_length=word_length) for frame in frames]


def _waiting(news: News) -> list[LightFrame]:
    state, panel = news.state, news.state["panel"]
    waits = [(state["question"], "check"), (state["count"], None), (state["hint"], "put-right")]
    for about, signal in waits:
        if about:
            return (
                _signal(signal, seats_named(news, [about["player"]])) if signal else [LightFrame()]
            )
    if panel["next"]:
        return _signal("turn", seats_named(news, [state["turn"]]))[:1]
    if panel["calling"] and state["claims"]:
        return _claims(news, state["claims"])
    lead = _signal("lead", seats_named(news, [panel["leader"]]))
    return lead * LEADS_BETWEEN_LETTERS + _letters(news) if panel["calling"] else lead


def _claims(news: News, claims: dict[str, int | None]) -> list[LightFrame]:
    """Every seat at once blinks the place that was understood, or asks again if none was."""
    asks, places = [], []
    for name, place in sorted(claims.items(), key=lambda claim: -(claim[1] or 0)):
        seats = seats_named(news, [name])
        if place:
            pattern = PLACE.pattern * place + PAUSE_AFTER_PLACE
            places.append(flash(pattern, PLACE.colour_name, [STATUS, *seats]))
        else:
            asks.append(_signal("check", seats))
    return [LightFrame(), *together(*asks, *places)]


def _letters(news: News) -> list[LightFrame]:
    """Every seat at once: a flash for each letter that it holds."""
    held, frames = _letters_held(news), []
    for shown in range(max(held.values())):
        frames += _signal("letters", [seat for seat in held if held[seat] > shown])
    return frames


def _letters_held(news: News) -> dict[int, int]:
    scores = news.state["scores"]
    return {seat: scores[name] for name in scores for seat in seats_named(news, [name])}


def _signal(name: str, seats: Collection[int]) -> list[LightFrame]:
    signal, frames = SIGNALS[name], []
    colours = cycle(signal.colours)
    for mark, run in groupby(signal.pattern):
        frames += flash("".join(run), next(colours) if mark == "#" else "white", [STATUS, *seats])
    return frames
