"""Several phones on a bad network, a camera, a failing disk and restarts, all at one real table."""

import json
import random
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

import pytest

from pi_app.storage.journal import JournalError
from pi_app.table import Stale
from rules import catalogue
from rules.history import Match
from rules.moves import Refused
from tests.rules.test_properties import any_move, any_start
from tests.tables import rolled, thrown
from vision.events import Event

STEPS = 220
PASSING = ("notice", "hint", "count")  # messages, which are not the game
NOT_UNDONE = ("undo", "pause", "resume")


def without(state, *keys):
    return json.loads(json.dumps({key: state[key] for key in state if key not in keys}))


def standing(state):
    """What Undo must restore. Silence is never switched off behind the players' backs."""
    return without(state, *PASSING, "revision", "latest_move", "silent")


def in_play(state):
    """What a tap acts on. An offer blocks nothing, and is named by the taps that settle it."""
    return without(standing(state), "offer", "open_moves", "suggest_cup")


def queued(state):
    question = [state["question"]] if state["question"] else []
    return [{"id": each["id"], "picture": each["picture"]} for each in question + state["waiting"]]


@dataclass
class Tap:
    id: str
    move: str
    question: str | None
    screen: dict


class Evening:
    def __init__(self, name, seed, reopen):
        self.name, self.luck, self.reopen = name, random.Random(seed), reopen
        self.table = reopen()
        self.screens = [self.table.state] * 2
        self.under_way, self.counted, self.tried = [], set(), Counter()
        self.start()

    @property
    def state(self):
        return self.table.state

    def start(self):
        game = any_start(self.name, self.luck)
        self.table.start(game.name, game.players, game.options)
        self.replayed, self.heard, self.counted_moves = Match(game), self.table.last_call, {}

    def step(self):
        revision, before = self.state["revision"], self.state
        actions = [self.tap, self.deliver, self.refresh, self.act, self.restart, self.start]
        action = self.luck.choices([*actions, self.fail], weights=[20, 24, 10, 42, 3, 1, 4])[0]
        action()
        self.follow_the_calls()
        assert self.state["revision"] >= revision
        assert self.state["revision"] > revision or in_play(self.state) == in_play(before)

    # Phones.

    def refresh(self):
        self.screens[self.luck.randrange(2)] = self.state

    def choose(self, screen):
        moves = screen["open_moves"]
        weights = [0.3 if each["move"] in ("end", "rematch", "pause") else 1 for each in moves]
        weights = [
            6 if each["group"] == "answer" else w for each, w in zip(moves, weights, strict=True)
        ]
        (chosen,) = self.luck.choices(moves, weights)
        return chosen.get("example", chosen["move"]), chosen.get("question")

    def tap(self):
        screen = self.luck.choice([*self.screens, self.state, self.state])
        self.under_way.append(Tap(self.luck.randbytes(8).hex(), *self.choose(screen), screen))
        for _ in range(self.luck.randrange(3)):  # at once, and perhaps its retry too
            self.deliver(-1)

    def deliver(self, which=None):
        """Requests arrive late, out of order, twice or never."""
        if not self.under_way:
            return
        tap = self.under_way.pop(which or self.luck.randrange(len(self.under_way)))
        fate = self.luck.random()
        if fate < 0.1:
            return
        if fate < 0.5:  # its reply is lost, so the phone sends it again
            self.under_way.append(tap)
        before, after = self.state, tap.screen["revision"]
        try:
            self.table.move(tap.move, request=tap.id, question=tap.question, after=after)
        except Refused as why:
            assert self.state == before
            assert isinstance(why, Stale) == (after != before["revision"])
            assert isinstance(why, Stale) or tap.screen["offer"] != before["offer"]
            self.tried["stale"] += 1
            return
        if tap.id in self.counted:
            assert self.state == before
            self.tried["repeated"] += 1
        else:
            assert in_play(tap.screen) == in_play(before)
            self.counted.add(tap.id)

    # Whatever is done at the table itself, and often undone at once.

    def act(self):
        actions = [self.take_an_open_move, self.type_anything, self.sight]
        self.before = self.state
        move = self.luck.choices(actions, weights=[3, 2, 5])[0]()
        changed = self.state["revision"] != self.before["revision"]
        if changed and move not in NOT_UNDONE and self.luck.random() < 0.4:
            last = self.state["last"]
            if self.luck.random() < 0.1:
                self.restart()
            assert self.table.move("undo")["notice"] == f"Undone: {last}."
            assert standing(self.state) == standing(self.before)
            self.tried["undone"] += 1

    def take_an_open_move(self):
        move, question = self.choose(self.state)
        self.table.move(move, question=question)
        return move

    def type_anything(self):
        move = any_move(self.table.game, self.luck)
        with suppress(Refused):
            self.table.move(move)
        return move

    def sight(self):
        game, luck = self.table.game, self.luck
        if not (game.thrown or game.over):
            moves = [any_move(self.table.foreseen, luck) for _ in range(3)]
            moves = [move for move in moves if move.startswith(("place", "fell", "no-die", "bump"))]
            doubt = luck.choice([None, "Was it?"])
            self.table.see_doubt(doubt, moves, luck.choice([game.turn, game.turn, *game.seats]))
        else:
            count = luck.choice([*(self.table.expected or [2])] * 5 + [1, 3])
            kind = luck.choice(["throw"] * 6 + ["void", "fallen", "offer", "offer"])
            doubt = luck.choice([None, None, "blur"])
            event = thrown(*luck.choices([1, 2, 2, 3, 4, 5, 6], k=count), doubt=doubt, kind=kind)
            if self.state["offer"]:  # which the tray's change ends, and Undo does not bring back
                self.table.see(Event("cleared", 0))
            self.before = self.state
            self.table.see(rolled(("d20", 7)) if luck.random() < 0.05 else event)
        self.tried["asked"] += bool(self.state["question"])

    def fail(self):
        """Nothing can be saved for a while. Taps are refused, and a throw waits to be counted."""
        before, db = self.state, self.table._journal._db
        db.execute("PRAGMA query_only = ON")
        move, question = self.choose(before)
        with pytest.raises(JournalError):
            self.table.move(move, request="in vain", question=question)
        assert without(self.state, "trouble") == without(before, "trouble")
        is_held = (
            before["running"]
            and not before["paused"]
            and self.table.game.dice_wanted
            and self.luck.random() < 0.7
        )
        if is_held:
            self.table.see(thrown(*[3] * min(self.table.game.dice_wanted)))
            assert len(queued(self.state)) == len(queued(before)) + 1
        db.execute("PRAGMA query_only = OFF")
        held = queued(self.state)
        self.table.move("resume" if self.state["paused"] else "pause")
        self.restart()
        assert queued(self.state) == held and self.state["trouble"] is None
        self.tried["failed"] += 1

    def follow_the_calls(self):
        """The journal's rows, given to the rules alone, come to the game that is shown."""
        for call in self.table.calls(self.heard, 10**6):
            self.heard, undone = call["id"], self.counted_moves.pop(call["retracts"], None)
            if call["move"] != "undo":
                self.counted_moves[call["id"]] = call
                if undone:  # corrected or dropped, which an undo may bring back
                    self.counted_moves[undone["id"]] = undone
            is_dropped = "dropped" in (call["move"], undone and undone["move"])
            if not (is_dropped or self.is_aside(call)):
                self.replayed.play(call["move"])
        assert self.replayed.game == self.table.game
        throws = [call for call in self.counted_moves.values() if not call["retracts"]]
        pictures = [call["picture"] for call in throws if call.get("picture")]
        pictures += filter(None, (each["picture"] for each in queued(self.state)))
        assert len(pictures) == len(set(pictures))  # no sighting counts twice

    def is_aside(self, call):
        """Whether it is of the free roll that takes throws once the match's own has ended."""
        journal = self.table._journal
        query = "SELECT match FROM games WHERE id = ?"
        return journal._one(query, call["game_id"]) != journal._one(query, self.state["game_id"])

    def restart(self):
        before, self.table = self.state, self.reopen()
        assert without(self.state, *PASSING) == without(before, *PASSING)
        self.tried["restarted"] += 1

    def calls_agree(self):
        """A program that follows only the calls ends with the moves that the table has."""
        calls = self.table.calls(0, 10**6)
        assert [call["id"] for call in calls] == list(range(1, self.table.last_call + 1))
        gone = set()
        for call in reversed(calls):
            if call["id"] not in gone:
                gone.add(call["retracts"])
        numbers = [
            call["number"]
            for call in calls
            if call["game_id"] == self.state["game_id"]
            and call["id"] not in gone
            and call["move"] not in ("undo", "dropped", "rematch")
        ]
        return sorted(set(numbers)) == list(range(1, self.state["moves"] + 1))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("name", list(catalogue.GAMES))
def test_every_tap_lands_where_it_was_meant(name, seed, reopen):
    evening = Evening(name, seed, reopen)
    for _ in range(STEPS):
        evening.step()
    assert evening.calls_agree()
    assert set(+evening.tried) == {"stale", "repeated", "undone", "asked", "restarted", "failed"}
