"""The state that every phone and output is shown, and the moves that are open in it."""

from collections.abc import Iterator
from typing import TypedDict, cast

from pi_app.storage.entries import Action
from pi_app.table import questions, stations
from pi_app.table.questions import Glance, Question
from pi_app.table.scoring import ANSWERS, ROLL_MOVES, waits_for_the_answer
from pi_app.table.state import MOST_WAITING, TableState
from rules.free_roll import FreeRoll
from rules.game import GameState
from rules.keeping import THEIRS
from rules.moves import THROW, OpenMove, OpenMoveJson, parse
from vision.events import Outline

OFFERS_BEFORE_A_CUP = 2


class Hint(TypedDict):
    player: str
    text: str


class PalmCount(TypedDict):
    player: str
    seconds: int


class TrayOutline(TypedDict):
    outline: Outline | None
    middle: float


class CameraStatus(TypedDict):
    name: str
    demo: bool
    advice: str | None
    problem: str | None


class State(GameState):
    """docs/moves.md describes each key. Outputs add one each, with `Table.show_status`."""

    question: Question | None
    waiting: list[Glance]
    first_half: int | None
    first_half_player: str | None
    void: Question | None
    offer: Glance | None
    running: bool
    free_roll: GameState | None
    paused: bool
    revision: int
    game_id: int
    seats: dict[str, int]
    can_undo: bool
    last: str | None
    open_moves: list[OpenMoveJson]
    latest_move: str | None
    notice: str | None
    announcement: str | None
    hint: Hint | None
    count: PalmCount | None
    silent: bool
    silent_because: str | None
    silenced_by: str | None
    cup: bool
    suggest_cup: bool
    tray: TrayOutline
    trouble: str | None
    table: str | None
    camera: CameraStatus | None
    claims: dict[str, int | None] | None


def state_of(state: TableState, undo: Action | None, failure: str | None) -> State:
    """`undo` is how the whole step left it, and `failure` is why nothing can be saved."""
    game, playing, pending = state.main.game, state.playing.game, state.pending
    backlog, switches, messages = pending.backlog, state.switches, state.messages
    asked, half, hint, count = backlog.question, backlog.first_half, messages.hint, messages.count
    asking = questions if playing.thrown else stations
    void = None if backlog.throws else backlog.void
    last = undo.words if undo else None
    has_a_habit = pending.offers_counted >= OFFERS_BEFORE_A_CUP
    shown: State = {
        **game.as_json(),
        "question": asking.question_json(asked, playing) if asked else None,
        "waiting": list(map(questions.glance_json, backlog.waiting)),
        "first_half": half.dice[0].value if half else None,
        "first_half_player": playing.names[playing.rivals[0]] if half and playing.rivals else None,
        "void": questions.void_json(void, playing) if void else None,
        "offer": questions.glance_json(pending.offer) if pending.offer else None,
        "running": game.contest and not game.over,
        "free_roll": playing.as_json() if state.aside else None,
        "paused": pending.paused,
        "revision": state.counters.revision,
        "game_id": state.main.id,
        "seats": {game.names[player]: player + 1 for player in game.seats},
        "can_undo": last is not None,
        "last": last,
        "open_moves": [each.as_json() for each in _open_moves(state, last)],
        "latest_move": state.changes[-1].move,
        "notice": messages.notice,
        "announcement": messages.announcement,
        "hint": {"player": game.names[hint[0]], "text": hint[1]} if hint else None,
        "count": {"player": game.names[count[0]], "seconds": count[1]} if count else None,
        "silent": switches.silent or state.silent_because is not None,
        "silent_because": state.silent_because,
        "silenced_by": messages.silenced_by,
        "cup": switches.cup,
        "suggest_cup": has_a_habit and not (switches.cup or messages.cup_is_settled),
        "tray": {"outline": switches.outline, "middle": questions.tray_middle(switches.outline)},
        "trouble": failure or messages.damage,
        "table": None,
        "camera": None,
        "claims": None,
    }
    return cast(State, {**shown, **messages.statuses})


def dice_expected(state: TableState) -> tuple[int, ...]:
    """How many dice make the next throw; empty for any number."""
    game, pending = state.playing.game, state.pending
    if pending.paused or game.over:
        return ()
    if game.contest and (pending.backlog.throws or not game.dice_rolled):
        return game.dice_always
    return game.dice_rolled


def _open_moves(state: TableState, last: str | None) -> Iterator[OpenMove]:
    game, playing, pending = state.main.game, state.playing.game, state.pending
    backlog, offer = pending.backlog, pending.offer
    if playing.over:  # the next throw opens a free roll
        playing = FreeRoll.start([])
    takes_a_throw = (
        bool(playing.dice_wanted or playing.throws_wait) and len(backlog.throws) < MOST_WAITING
    )
    yield from _answers(state)
    if offer:
        if takes_a_throw:
            yield OpenMove("accept", "Count it", playing.thrower or None, None, "answer", offer.id)
        yield OpenMove("discard", "Not a throw", None, None, "answer", offer.id)
    moves = game.open_moves()
    if game.over:
        words = (*ANSWERS, *ROLL_MOVES) if state.aside else (THROW, *ROLL_MOVES)
        moves += [each for each in playing.open_moves() if each.move.split()[0] in words]
    for each in moves:
        is_moot = each.move == THEIRS and pending.kept_some
        if not (is_moot or waits_for_the_answer(each.move.split()[0], backlog, playing)):
            yield each
    common = [OpenMove("undo", f"Undo {last}")] if last else []
    if last_throw := state.main.history.last_throw():
        example = "correct {} {}".format(*last_throw)
        common.append(OpenMove("correct", "Correct a throw", example=example))
    if state.messages.can_read and takes_a_throw and not backlog.question:
        common.append(OpenMove("read", "Count what is in the tray", playing.thrower or None))
    if pending.paused or not game.over:
        common.append(
            OpenMove("resume", "Resume") if pending.paused else OpenMove("pause", "Pause")
        )
    yield from (each._replace(group="common") for each in common)


def _answers(state: TableState) -> Iterator[OpenMove]:
    game, backlog = state.playing.game, state.pending.backlog
    player = game.thrower or None
    if (asked := backlog.question) and not game.thrown:
        yield from stations.answers(asked, game)
    elif asked:
        if guess := questions.best_guess(asked, game):
            words = "Count it" if parse(guess).dice else game.label(parse(guess))
            yield OpenMove("accept", words, player, None, "answer", asked.id)
        yield from questions.kept_answers(asked, game)
        if game.dice_wanted:
            yield OpenMove(THROW, "Type the dice", player, game.example_throw, "answer", asked.id)
        yield from questions.answers(asked, game)
    elif backlog.void and not backlog.throws:
        guessed = questions.overruling_guess(backlog.void, game)
        example = None if guessed else f"overrule {game.example_throw}"
        yield OpenMove("overrule", "Count it anyway", player, example, "answer", backlog.void.id)
