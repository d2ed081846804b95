"""The steps that take moves and sightings in order, and ask about those that are in doubt."""

from dataclasses import replace
from itertools import takewhile
from typing import Any

from pi_app.storage.entries import DROPPED, Roll
from pi_app.storage.sighting import SeenDie, Sighting
from pi_app.table import counted, kept_dice, questions, stations
from pi_app.table.inputs import Tap
from pi_app.table.outcome import Outcome
from pi_app.table.refusals import AlreadyAnswered
from pi_app.table.state import MOST_WAITING, Backlog, NumberedGame, parts_before
from rules.free_roll import UNANSWERED, FreeRoll
from rules.game import Event, Game, WholeRoll
from rules.history import Conflict, History, corrected_number, insists
from rules.moves import THROW, Misplaced, Move, Refused, of_kinds, parse, parse_throw
from rules.words import count, listed

ANSWERS = (THROW, "fallen", "void", UNANSWERED)
ROLL_MOVES = ("roll", "once", "roller")
OUT_OF_TURN = ("end", "rematch", "rename", "correct", *ROLL_MOVES)  # these wait for no answer
ARRIVALS = ("the question about a move", "the waiting move")


def waits_for_the_answer(word: str, backlog: Backlog, game: Game) -> bool:
    """A question about a throw that came too soon cannot hold up the move that it waits for."""
    blocking = backlog.question and (game.dice_wanted or not game.thrown)
    return bool(blocking) and word not in OUT_OF_TURN


# What players do.


def tap(out: Outcome, given: Tap) -> Outcome:
    move, source, question, corrects = given
    backlog, offer = out.backlog, out.state.pending.offer
    asked = backlog.question
    if question not in (None, *(each.id for each in (asked or backlog.void, offer) if each)):
        raise AlreadyAnswered("That question has been answered already.")
    if move.word in ("undo", "pause", "resume", "accept", "discard") and move.rest:
        raise Refused(f"Nothing follows {move.word}: it is one move at a time.")
    of_the_offer = offer and (question == offer.id or not (question or asked))
    if move.word in ("pause", "resume"):
        out = out.beyond_undo().pend(paused=move.word == "pause")
        out = out.tell(None, Event("pause"), happened=f"“{move.word.capitalize()}”", move=move.word)
    elif offer and of_the_offer and move.word == "accept":
        out = count_in(out.pend(offers_counted=out.state.pending.offers_counted + 1), offer, source)
    elif offer and of_the_offer and move.word == "discard":
        out = out.pend(offer=None, offers_counted=0)
        out = out.tell(None, Event("undo"), happened="“Not a throw”", move=move.word)
    elif move.word == "accept":
        return tap(out, Tap(parse(_guess(asked, out.game)), source, asked.id if asked else None))
    elif move.word == "discard":
        out = _discard(out, source)
    elif move.word == "overrule":
        out = _overrule(out, move.rest, source)
    elif asked and _answers(move, asked, out.game, said_so=question is not None):
        out = _answer(out, asked, move, source)
    elif move.word == "correct":
        out = _correct(out, move, source, corrects)
    else:
        out = _play(out, move, source)
    return _score_backlog(out)


def count_in(out: Outcome, seen: Sighting, source: str) -> Outcome:
    """Take dice that a player says were thrown."""
    out = _set_aside(out)
    if not out.game.thrown:
        raise Refused(f"No dice are thrown in {out.game.title}.")
    if refusal := _no_room_for_a_throw(out):
        raise Refused(refusal)
    return _add(out.pend(offer=None), seen, source)


# What the camera does.


def see(out: Outcome, seen: Sighting) -> Outcome:
    out = _set_aside(out)
    if refusal := _no_room_for_a_throw(out):
        return out.tell(refusal, Event("refused"))
    return _add(out.pend(offers_counted=0), seen, "camera")


def hold(out: Outcome, seen: Sighting, why: str) -> Outcome:
    """What could not be saved waits as a question, to be accepted once there is room.

    It takes no revision, since one that was not saved could come back after a restart.
    """
    if out.game.over or _no_room_for_a_throw(out):
        return out.remark(why, Event("check"))
    if out.game.thrown and not out.backlog.throws:
        seen = _examined(out, seen, out.backlog.first_half)
    seen = replace(seen, doubts=seen.doubts or seen.remarks or ("This has not been counted yet.",))
    return _queue(out, seen).remark(why, Event("check"), happened=f"the waiting {_noun(seen)}")


def give_up_asking(out: Outcome) -> Outcome:
    """Free roll waits for nobody, but a throw that was never answered is counted as such."""
    while out.backlog.question and not out.game.contest:
        out = _take(out, Move(UNANSWERED), "camera")
    return out


def _set_aside(out: Outcome) -> Outcome:
    """A finished game stays on the table. Dice that are thrown meanwhile are a free roll."""
    if out.state.aside or not out.state.main.game.over:
        return out
    out, aside = out.begin(FreeRoll.start([]))
    return out.change(aside=aside).pend(aside=aside.match)


def _no_room_for_a_throw(out: Outcome) -> str | None:
    game, throws = out.game, out.backlog.throws
    if game.thrown and not (game.dice_wanted or game.throws_wait or throws):
        return f"That throw does not count. {game.prompt}"
    if len(throws) >= MOST_WAITING:
        return f"That does not count: {MOST_WAITING} are waiting already."
    return None


def _queue(out: Outcome, seen: Sighting) -> Outcome:
    dice = out.state.pending.counted
    dice = dice if seen.kind == "move" else counted.with_thrown(dice, seen)
    return out.pend(backlog=out.backlog.adding(seen), counted=dice)


def _add(out: Outcome, seen: Sighting, source: str) -> Outcome:
    out = _queue(give_up_asking(out), seen)
    if out.backlog.throws[1:] or out.game.throws_wait:
        notice = f"That throw waits. {out.game.prompt}" if out.game.throws_wait else None
        return out.tell(notice, Event("check"), happened=f"the waiting {_noun(seen)}")
    return _score_backlog(out, source)


def _score_backlog(out: Outcome, source: str = "camera") -> Outcome:
    """Take the waiting sightings in order, as far as the first that needs an answer."""
    while out.backlog.throws and not (out.backlog.question or out.game.throws_wait):
        game, seen = out.game, out.backlog.throws[0]
        if game.thrown:
            seen = _examined(out, seen, out.backlog.first_half)
            guess = questions.best_guess(seen, game)
        else:
            seen = replace(seen, doubts=seen.remarks)
            guess = next(iter(stations.candidates(seen, game)), None)
        out = out.pend(backlog=out.backlog.with_first(seen))
        if seen.doubts and (guess or game.thrown):
            out = out.tell(None, Event("check"), happened=f"the question about a {_noun(seen)}")
        elif guess:
            out = _take(out, parse(guess), source)
        elif stations.placed_too_soon(seen, game):
            wait = f"It is {game.thrower}'s turn. Take that die off until yours."
            out = out.pend(backlog=out.backlog.without_first())
            out = out.tell(wait, Event("put-right", seen.player))
        else:
            out = out.pend(backlog=out.backlog.without_first()).tell(None)
    return out


def _examined(out: Outcome, seen: Sighting, first_half: Sighting | None) -> Sighting:
    middle = questions.tray_middle(out.state.switches.outline)
    return questions.examine(seen, out.game, first_half, middle, out.state.pending.again)


# The kinds of move.


def _guess(asked: Sighting | None, game: Game) -> str:
    if asked is None:
        raise Refused("No dice are on offer and no question is open: there is nothing to accept.")
    if not game.thrown:
        return stations.answers(asked, game)[0].move
    if guess := questions.best_guess(asked, game):
        return guess
    raise Refused("The camera has no guess here. Answer on the page.")


def _answers(move: Move, asked: Sighting, game: Game, said_so: bool) -> bool:
    if game.thrown:
        return move.word in ANSWERS
    return (said_so and move.word not in OUT_OF_TURN) or stations.settles(move, asked, game)


def _answer(out: Outcome, asked: Sighting, move: Move, source: str) -> Outcome:
    move = of_kinds(move, questions.kinds_meant(asked, out.game))
    return _label(_take(out, move, source), asked, move)


def _overrule(out: Outcome, values: str, source: str) -> Outcome:
    """Count the throw that was just called void after all."""
    backlog = out.backlog
    if backlog.void is None or backlog.throws:
        raise Refused("Only a throw that the camera has just called void can be overruled.")
    guess = values or questions.overruling_guess(backlog.void, out.game)
    if guess is None:
        raise Refused("Not every die could be read. Give the values, as in: overrule 3 4")
    seen = _examined(out, replace(backlog.void, kind="throw"), None)
    return _answer(_queue(out, seen), seen, parse_throw(guess), source)


def _discard(out: Outcome, source: str) -> Outcome:
    """Drop the first throw that waits, or else the first die of a roll-off."""
    backlog, asked = out.backlog, out.backlog.question
    dropped = backlog.throws[0] if backlog.throws else backlog.first_half
    if dropped is None:
        raise Refused("No question is open, so there is nothing to discard.")
    out = out.pend(
        backlog=backlog.without_first() if backlog.throws else Backlog(),
        counted=counted.without(out.state.pending.counted, dropped),
    )
    if source == "camera":
        last = out.state.undo  # a question that came and went leaves nothing to undo
        if last and last.words in ARRIVALS and parts_before(last) == {"backlog": out.backlog}:
            out = out.drop_last_action()
        return out.tell(None, happened="the camera's withdrawing of its question")
    words = "“Not a throw”" if out.game.thrown else "“Nothing happened”"
    out = out.tell(None, Event("undo"), happened=words, move="discard")
    return _label(out, asked, Move("discard")) if asked else out


def _play(out: Outcome, move: Move, source: str) -> Outcome:
    """A move that stands for nothing the camera saw."""
    if move.kinds or move.word in ROLL_MOVES:  # bare values after the end are a slip, not a roll
        out = _set_aside(out)
    if (half := out.backlog.first_half) and len(move.dice) == 1:
        move = Move(THROW, (half.dice[0].value or 0, *_as_d6(move)))
    is_a_roll = move.word in (*ANSWERS, *ROLL_MOVES)
    if waits_for_the_answer(move.word, out.backlog, out.game):
        out.state.main.game.play(move)  # the rules' own refusal says more
        raise Refused("Answer the question first: it came before this move.")
    if move.word in ("end", "roller"):
        out = give_up_asking(out)
    if out.backlog.void:
        out = out.pend(backlog=replace(out.backlog, void=None))
    if move.word == THROW and out.state.pending.offer:  # most likely it was typed for those dice
        out = out.pend(offer=None)
    out = _commit(out, out.state.playing if is_a_roll else out.state.main, move, source, None)
    if move.word != THROW:
        return out
    return out.pend(counted=counted.with_typed(out.state.pending.counted, out.game))


def _take(out: Outcome, move: Move, source: str) -> Outcome:
    """Count the first sighting of the backlog as `move`."""
    seen, half, game = out.backlog.throws[0], out.backlog.first_half, out.game
    earlier = seen.earlier or (half.dice[0].value if half else None)
    void = None
    if seen.kind == move.word == "void" and seen.dice:
        void = replace(seen, earlier=earlier if len(seen.dice) == 1 else None)
    out = out.pend(backlog=Backlog(out.backlog.throws[1:], half, void))
    if game.rivals and len(move.dice) == 1:
        if not earlier:
            return _keep_first_half(out, seen, move)
        move = Move(THROW, (earlier, *_as_d6(move)))
    try:
        return _commit(out, out.state.playing, move, source, seen)
    except Misplaced as why:  # it really happened, so the sighting is settled
        happened = game.describe(move) if seen.doubts else None
        return out.tell(str(why), Event("put-right", game.turn), happened=happened)


def _keep_first_half(out: Outcome, seen: Sighting, move: Move) -> Outcome:
    (value,), name = _as_d6(move), out.game.names[out.game.rivals[0]]
    die = replace(seen.dice[0], value=value) if seen.dice else SeenDie("d6", value, (), (), None)
    out = out.pend(backlog=replace(out.backlog, first_half=replace(seen, dice=(die,))))
    happened = f"{name}'s {value} in the roll-off"
    return out.tell(None, Event("nothing"), happened=happened, move=str(move))


def _commit(
    out: Outcome, numbered: NumberedGame, move: Move, source: str, seen: Sighting | None
) -> Outcome:
    was, history = numbered.game, numbered.history.after(move)
    game = history.game
    if move.word == "rematch":
        out, numbered = out.begin(game, numbered.match)
        out, history = out.change(main=numbered), numbered.history
    out = out.call(
        numbered.id,
        game.moves,
        str(move),
        player=was.maker_of(move),
        say=game.say,
        source=source,
        seen=seen,
        roll=_roll(game) if move.word == THROW else None,
        ended=game.over and not was.over,
    )
    is_unseen = seen and source == "camera" and seen.kind == "void" and not seen.dice
    notice = questions.why_void(seen) if seen and is_unseen else None
    if move.word == THROW and numbered is out.state.aside and "die" in out.state.main.game.options:
        notice = "The test has ended, so this roll is not counted in it."
    if game.keeps_dice:
        out = _note_size(out, move, seen)
    out, notice = _tidy_up(out.go_on(numbered, history), was, game, move, notice)
    happened = None if move.word == UNANSWERED and source == "camera" else was.describe(move)
    return out.tell(notice, *game.events, happened=happened, move=str(move))


def _note_size(out: Outcome, move: Move, seen: Sighting | None) -> Outcome:
    """Keep what the camera knows of the last throw, and the move does not say."""
    if move.word in ("void", "fallen") and seen and seen.kind == move.word:
        return out.pend(again=len(seen.dice) + (seen.kind == "fallen") if seen.dice else 0)
    if move.word == THROW:
        return out.pend(again=0, kept_some=bool(seen and seen.held))
    return out if move.word in ("void", "fallen") else out.pend(again=0)


def _correct(out: Outcome, move: Move, source: str, seen: Sighting | None) -> Outcome:
    """A correction with consequences is refused, unless it says `anyway`."""
    main, was = out.state.main, out.state.main.game
    number = corrected_number(move, was.moves)
    try:
        history, conflict = main.history.after(move), ""
    except Conflict as why:
        history, conflict = main.history.after(parse(f"{move} anyway")), str(why)
    hands = _hands(main.history, history, number, "became" if insists(move) else "would become")
    if not insists(move) and (hands or conflict):
        raise Conflict(f"{hands} {conflict or 'Correct it anyway?'}".strip())
    game, (_, throw, then) = history.game, next(history.played(number, number))
    dropped = range(was.moves, game.moves, -1)
    words = [f"Move {number} is corrected to {listed(map(str, throw.dice))}.", hands]
    words += [f"That drops the last {count(len(dropped), 'move')}."] if dropped else []
    roll = _roll(then)
    if not (game.contest or then.whole_roll) and (whole := _rest_of_the_roll(history, number)):
        words, roll = [*words, f"The roll is now {whole['total']}."], {**roll, **whole}
    say = " ".join(filter(None, words))
    about: dict[str, Any] = {"player": was.maker_of(move), "source": source, "replaces": True}
    out = out.call(
        main.id,
        number,
        str(move),
        say=say,
        seen=seen,
        roll=roll,
        ended=game.over and not was.over,
        throw=str(throw),
        **about,
    )
    for gone in dropped:
        out = out.call(main.id, gone, DROPPED, say=f"Move {gone} is dropped.", **about)
    out = out.go_on(main, history).pend(backlog=replace(out.backlog, void=None))
    out, notice = _tidy_up(out, was, game, move, say)
    happened = f"the correction of move {number}"
    out = out.tell(notice, Event("undo"), happened=happened, move=str(move))
    return _label(out, seen, throw) if seen else out


def _rest_of_the_roll(history: History, number: int) -> WholeRoll | None:
    """What the roll came to that was still open after this move."""
    later = history.played(number, history.game.moves)
    handfuls = takewhile(lambda each: each.move.word in (THROW, "void", "fallen"), later)
    return next(filter(None, (each.game.whole_roll for each in handfuls)), None)


def _hands(history: History, corrected: History, number: int, becomes: str) -> str:
    changes = history.changes_of_hands(corrected, number) if history.game.contest else []
    if not changes:
        return ""
    first, was, now = changes[0]
    more = f", and {count(len(changes) - 1, 'later move')} with it" if changes[1:] else ""
    return f"Move {first}, which {was} made, {becomes} {now}'s{more}."


def _tidy_up(
    out: Outcome, was: Game, game: Game, move: Move, notice: str | None
) -> tuple[Outcome, str | None]:
    """Drop what the move has left without a meaning, and add to the notice if that is a loss."""
    if game.over != was.over or move.word == "rematch":
        if left := len(out.backlog.throws):
            notice = f"{notice or ''} That leaves {count(left, 'throw')} uncounted.".strip()
        out = out.pend(backlog=Backlog(), aside=None, paused=False, offer=None).change(aside=None)
    elif game.rivals != was.rivals or move.word in ("fallen", "void"):  # both throw afresh
        out = out.pend(backlog=out.backlog.without_first_half())
    return out, notice


def _roll(game: Game) -> Roll:
    dice: Roll = {"dice": list(game.dice), "kinds": game.dice_kinds}
    return {**dice, **whole} if (whole := game.whole_roll) else dice


def _label(out: Outcome, seen: Sighting, answer: Move) -> Outcome:
    if seen.kind == "move" or answer.word == UNANSWERED:
        return out
    return out.answering(seen, part) if (part := kept_dice.thrown_part(seen, answer)) else out


def _as_d6(throw: Move) -> tuple[int, ...]:
    if set(throw.kinds) - {"d6"}:
        raise Refused("A roll-off is thrown with d6.")
    return of_kinds(throw, ["d6"]).dice


def _noun(seen: Sighting) -> str:
    return "move" if seen.kind == "move" else "throw"
