"""One game, kept in step with its rows in the journal."""

import json
from contextlib import suppress
from typing import Self

from pi_app.storage.journal import Journal, SavedGame, SavedMove
from pi_app.storage.sighting import Sighting
from pi_app.table.replay import DROPPED, SPOILT, load, replay
from rules.game import Game, describe_throw
from rules.match import Conflict, Match, Step, insists
from rules.moves import THROW, Move, parse
from rules.words import count, listed


class Ledger:
    """Whatever changes the game is called inside the journal's `saving`."""

    def __init__(self, journal: Journal, id: int, match_number: int, match: Match) -> None:
        self.id, self.match_number, self.match = id, match_number, match
        self._journal = journal

    @classmethod
    def begin(cls, journal: Journal, game: Game, rematch_of: int | None = None) -> Self:
        if rematch_of is None:
            number = journal.begin_match(game.name, game.players, game.options)
            ledger = cls(journal, journal.begin_game(number), number, Match(game))
        else:
            opening = [game.players, dict(game.options)]
            ledger = cls(journal, journal.begin_game(rematch_of, opening), rematch_of, Match(game))
        ledger._note_result()
        return ledger

    @classmethod
    def resume(cls, journal: Journal, saved: SavedGame | None) -> Self | None:
        """Moves that will not replay are told of, and retracted."""
        if saved is None:
            return None
        try:
            match, lost, damage = replay(*load(journal, saved))
        except SPOILT:
            journal.warn(f"The opening of game {saved.id} is damaged, so it cannot go on.")
            journal.forget_actions()
            return None
        ledger = cls(journal, saved.id, saved.match, match)
        if not damage and not _agrees(saved.result, match.game):
            damage = (
                f"This game of {match.game.title} is damaged in the journal: its moves no longer "
                "give the scores that were announced. Check them against their pictures."
            )
        if damage:
            journal.warn(damage)
            journal.forget_actions()
            journal.next_revision()
            for row in lost:
                ledger._retract(row, damage, "journal")
            ledger._note_result()
        return ledger

    @property
    def game(self) -> Game:
        return self.match.game

    def prepare(self, move: Move) -> Step:
        """Judge a move. A correction with consequences is refused unless it says `anyway`."""
        if move.word != "correct" or insists(move):
            return self.match.prepare(str(move))
        try:
            step, conflict = self.match.prepare(str(move)), ""
        except Conflict as why:
            step, conflict = self.match.prepare(f"{move} anyway"), str(why)
        if hands := self._hands(step, "would become"):
            raise Conflict(f"{hands} {conflict or 'Correct it anyway?'}")
        if conflict:
            raise Conflict(conflict)
        return step

    def commit(self, step: Step, source: str, seen: Sighting | None) -> "Ledger":
        """Returns the ledger that play goes on in, which for a rematch is a new one."""
        move, player, ledger = step.move, self.game.maker_of(step.move), self
        if move.word == "rematch":
            ledger = Ledger.begin(self._journal, step.game, self.match_number)
        else:
            self.match.commit(step)
        self._journal.add_move(
            ledger.id,
            step.game.moves,
            str(move),
            player=player,
            say=step.game.say,
            source=source,
            seen=seen and seen.as_json(),
        )
        ledger._note_result()
        return ledger

    def correct(self, step: Step, source: str) -> str:
        """Returns what to announce."""
        number, journal, player = step.position + 1, self._journal, self.game.maker_of(step.move)
        dropped = range(self.game.moves, step.game.moves, -1)
        words = [f"Move {number} is corrected to {listed(map(str, step.tail[0].dice))}."]
        words += [self._hands(step, "became")] if insists(step.move) else []
        words += [f"That drops the last {count(len(dropped), 'move')}."] if dropped else []
        say = " ".join(filter(None, words))
        was, seen = journal.standing_at(self.id, number)
        seen_before = Sighting.from_text(seen)
        journal.add_move(
            self.id,
            number,
            str(step.move),
            player=player,
            say=say,
            source=source,
            seen=seen_before and seen_before.as_json(),
            retracts=was,
            throw=str(step.tail[0]),
        )
        for gone in dropped:
            was, words_for_it = journal.standing_at(self.id, gone)[0], f"Move {gone} is dropped."
            journal.add_move(
                self.id, gone, DROPPED, player=player, say=words_for_it, source=source, retracts=was
            )
        self.match.commit(step)
        self._note_result()
        return say

    def undo(self, row: SavedMove, say: str, source: str) -> tuple["Ledger", Sighting | None]:
        """Take back the last row that stands. Returns the ledger that play goes on in."""
        seen = self._retract(row, say, source)
        if row.number == 0:
            self._journal.withdraw_game(self.id)
            previous = self._journal.latest_game(self.match_number)
            if (ledger := Ledger.resume(self._journal, previous)) is None:
                raise Conflict("The game before this rematch is damaged, and cannot be reopened.")
            return ledger, None
        if row.move != DROPPED:
            self.match.play("undo")
            self._note_result()
        return self, seen

    def seen_at(self, number: int) -> Sighting | None:
        return Sighting.from_text(self._journal.standing_at(self.id, number)[1])

    def _retract(self, row: SavedMove, say: str, source: str) -> Sighting | None:
        self._journal.add_move(
            self.id,
            row.number,
            "undo",
            player=self.game.thrower,
            say=say,
            source=source,
            retracts=row.id,
        )
        return Sighting.from_text(self._journal.mark_undone(row.id))

    def _note_result(self) -> None:
        self._journal.set_result(self.id, self.game.result() | {"options": dict(self.game.options)})

    def _hands(self, correction: Step, becomes: str) -> str:
        changes = self.match.changes_of_hands(correction) if self.game.contest else []
        if not changes:
            return ""
        number, was, now = changes[0]
        more = f", and {count(len(changes) - 1, 'later move')} with it" if changes[1:] else ""
        return f"Move {number}, which {was} made, {becomes} {now}'s{more}."


def _agrees(result: str | None, game: Game) -> bool:
    try:
        return result is None or game.result().items() <= json.loads(result).items()
    except SPOILT:
        return False


def describe_row(row: SavedMove) -> str:
    """In words that can follow "Undo", for a move whose action is no longer in the journal."""
    with suppress(ValueError):
        if (move := parse(row.move)).word == THROW:
            return describe_throw(row.player, move)
    return "the correction" if row.move.startswith(("correct", DROPPED)) else f"“{row.move}”"
