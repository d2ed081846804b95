"""The state that every phone and output is shown, and the moves that are open in it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from pi_app.table import questions, stations
from pi_app.table.backlog import MOST_WAITING
from pi_app.table.scene import Moment
from pi_app.table.scorer import ANSWERS, waits_for_the_answer
from rules.free_roll import FreeRoll
from rules.moves import THROW, OpenMove, parse

State = dict[str, Any]


def state_of(moment: Moment, last: str | None, can_read: bool) -> State:
    game, playing, scene = moment.game, moment.playing, moment.scene
    backlog, half = scene.backlog, scene.backlog.first_half
    asking = questions if playing.thrown else stations
    void = None if backlog.throws else backlog.void
    return game.as_json() | {
        "question": backlog.question and asking.question_json(backlog.question, playing),
        "waiting": [questions.glance_json(seen) for seen in backlog.throws[1:]],
        "first_half": half and half.dice[0].value,
        "first_half_player": playing.names[playing.rivals[0]] if half and playing.rivals else None,
        "void": void and questions.void_json(void, playing),
        "offer": scene.offer and questions.glance_json(scene.offer),
        "running": game.contest and not game.over,
        "free_roll": moment.aside and moment.aside.as_json(),
        "paused": scene.paused,
        "revision": moment.revision,
        "game_id": moment.game_id,
        "seats": {game.names[player]: player + 1 for player in game.seats},
        "can_undo": last is not None,
        "last": last,
        "open_moves": [each.as_json() for each in _open_moves(moment, last, can_read)],
    }


def dice_expected(moment: Moment) -> tuple[int, ...]:
    """How many dice make the next throw; empty for any number."""
    game, scene = moment.playing, moment.scene
    if scene.paused or game.over:
        return ()
    if not game.contest:
        return (len(game.kinds_wanted),) if game.kinds_wanted else ()
    if scene.backlog.throws or not game.dice_wanted:
        return game.dice_always
    return questions.dice_accepted(game)


def _open_moves(moment: Moment, last: str | None, can_read: bool) -> Iterator[OpenMove]:
    game, playing, scene = moment.game, moment.playing, moment.scene
    backlog, offer = scene.backlog, scene.offer
    if playing.over:  # the next throw opens a free roll
        playing = FreeRoll.start([])
    takes_a_throw = bool(playing.dice_wanted) and len(backlog.throws) < MOST_WAITING
    yield from _answers(moment)
    if offer:
        if takes_a_throw:
            yield OpenMove("accept", "Count it", playing.thrower or None, None, "answer", offer.id)
        yield OpenMove("discard", "Not a throw", None, None, "answer", offer.id)
    moves = game.open_moves()
    if game.over:
        words = (*ANSWERS, "roll") if moment.aside else (THROW, "roll")
        moves += [each for each in playing.open_moves() if each.move.split()[0] in words]
    for each in moves:
        if not waits_for_the_answer(each.move.split()[0], backlog, playing):
            yield each
    common = [OpenMove("undo", f"Undo {last}")] if last else []
    if moment.last_throw:
        example = "correct {} {}".format(*moment.last_throw)
        common.append(OpenMove("correct", "Correct a throw", example=example))
    if can_read and takes_a_throw and not backlog.question:
        common.append(OpenMove("read", "Count what is in the tray", playing.thrower or None))
    if scene.paused or not game.over:
        common.append(OpenMove("resume", "Resume") if scene.paused else OpenMove("pause", "Pause"))
    yield from (replace(each, group="common") for each in common)


def _answers(moment: Moment) -> Iterator[OpenMove]:
    game, backlog = moment.playing, moment.scene.backlog
    player = game.thrower or None
    if (asked := backlog.question) and not game.thrown:
        yield from stations.answers(asked, game)
    elif asked:
        if guess := questions.best_guess(asked, game):
            words = "Count it" if parse(guess).dice else game.label(parse(guess))
            yield OpenMove("accept", words, player, None, "answer", asked.id)
        if game.dice_wanted:
            yield OpenMove(THROW, "Type the dice", player, game.example_throw, "answer", asked.id)
        yield from questions.answers(asked, game)
    elif backlog.void and not backlog.throws:
        guessed = questions.overruling_guess(backlog.void, game)
        example = None if guessed else f"overrule {game.example_throw}"
        yield OpenMove("overrule", "Count it anyway", player, example, "answer", backlog.void.id)
