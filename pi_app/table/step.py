"""The one way that a table changes: a state and an input in, an outcome out. No I/O, no clock."""

from dataclasses import replace

from pi_app.storage.entries import DROPPED, Forget, WithdrawnGame
from pi_app.storage.journal import SavedMove
from pi_app.table import counted, inputs, scoring
from pi_app.table.outcome import Outcome
from pi_app.table.refusals import AlreadyCounted, Stale
from pi_app.table.state import Pending, TableState, parts_before
from rules.game import Event
from rules.history import Conflict
from rules.moves import Move, Refused
from rules.words import count, listed


def step(state: TableState, given: inputs.Input) -> Outcome:
    """The next state, the entries for the journal, and what to announce. Raises Refused."""
    return _take(Outcome(state, state), given).finished()


def check_revision(state: TableState, after: int | str | None) -> None:
    """Refuse a tap that was aimed at an earlier state."""
    if after is None or str(after) == str(state.counters.revision):
        return
    seen = int(after) if str(after).isdecimal() else 0
    since = [each.happened for each in state.changes if each.revision > seen and each.happened]
    raise Stale(f"That was not done, because {listed(since or ['another change'])} came first.")


def _take(out: Outcome, given: inputs.Input) -> Outcome:
    pending = out.state.pending
    match given:
        case inputs.Tap():
            return scoring.tap(out, given)
        case inputs.Seen(seen):
            return scoring.see(out, seen)
        case inputs.Undo():
            return _undo(out, given)
        case inputs.Start():
            return _start(out, given)
        case inputs.Read(seen, source, anyway):
            if new := seen if anyway else counted.uncounted(pending.counted, seen):
                return scoring.count_in(out, new, source)
            raise AlreadyCounted(
                "These dice have been counted. To count them again, say: read anyway"
            )
        case inputs.Held(seen, why):
            return scoring.hold(out, seen, why)
        case inputs.Offered(None):
            return out.pend(offer=None, offers_counted=0).report()
        case inputs.Offered(seen) if seen:
            return out.pend(offer=seen, counted=counted.still_lying(pending.counted, seen)).report()
        case inputs.Cleared():
            return out.pend(counted=())
        case inputs.Switch(switches):
            return out.change(switches=switches).report()
        case inputs.Show(messages, events):
            return out.change(messages=messages).report(*events)
        case inputs.Remark(notice, events):
            return out.remark(notice, *events)
    raise TypeError(given)


def _start(out: Outcome, start: inputs.Start) -> Outcome:
    """Put a game on the table, or the earlier test that it goes on from."""
    out = scoring.give_up_asking(out)
    state, left = out.state, len(out.backlog.throws)
    out = out.change(messages=replace(state.messages, damage=None))  # it has been told
    if start.earlier is None:
        out, main = out.begin(start.game)
    elif start.earlier.game.id == state.main.id:
        main = state.main
    else:
        out, main = out.mend(start.earlier), start.earlier.game
    out = out.change(main=main, aside=None, pending=Pending(counted=state.pending.counted))
    for row in start.ending:
        out = _take_back(out, row, "The test goes on.", "page")
    notice = f"The last game is left with {count(left, 'throw')} uncounted." if left else None
    out = out.forget_actions().write(Forget("requests"))
    return out.tell(notice, *start.game.events, happened=f"the start of {start.game.title}")


def _undo(out: Outcome, undo: inputs.Undo) -> Outcome:
    """Go back to the state before the last action."""
    action, backlog = out.state.undo, out.backlog
    if action is None:
        raise Refused("There is nothing to undo.")
    out, say, seen = out.drop_last_action(), f"Undone: {action.words}.", None
    for row, seen in undo.calls:  # noqa: B007 - the earliest is what was answered
        if row.number:
            out = _take_back(out, row, say, undo.source)
        elif undo.main:
            out = out.retract(row, out.game, say, undo.source).write(WithdrawnGame(row.game))
            out = out.change(main=undo.main.game).mend(undo.main)
        else:
            raise Conflict("The game before this rematch is damaged, and cannot be reopened.")
    if (parts := parts_before(action)) is None:
        out = out.warn("What was waiting before that move is damaged in the journal.")
    out = out.pend(**parts or {})
    if out.state.pending.aside is None or not out.state.main.game.over:
        out = out.change(aside=None)
    elif undo.aside:
        out = out.change(aside=undo.aside.game).mend(undo.aside)
    if (asked := out.backlog.question) and asked not in backlog.throws:
        seen = asked
    out = out.tell(say, Event("undo"), happened=f"the undoing of {action.words}", move="undo")
    return out.answering(seen, None) if seen else out


def _take_back(out: Outcome, row: SavedMove, say: str, source: str) -> Outcome:
    numbered = out.state.main if row.game == out.state.main.id else out.state.playing
    out = out.retract(row, numbered.game, say, source)
    return out if row.move == DROPPED else out.go_on(numbered, numbered.history.after(Move("undo")))
