"""Scores a film of DICE against its label, through the real calibration, watcher and table.

A mistake is put right as players would, by an answer, an undo or a typed move, so it counts once.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from pi_app.calibration import Calibrator
from pi_app.stacking.umpire import Umpire
from pi_app.storage.journal import Journal
from pi_app.storage.pictures import PictureStore
from pi_app.table import Table
from rules import catalogue
from rules.game import Game
from rules.moves import Refused, parse
from vision.cameras import VideoFile
from vision.reader import Reader

Outcome = Literal["unaided", "asked", "wrong", "missed"]
OUTCOMES: tuple[Outcome, ...] = ("unaided", "asked", "wrong", "missed")


@dataclass(frozen=True)
class Step:
    move: str
    by: float  # seconds into the film
    game: Game  # as it should be afterwards


@dataclass
class FilmScore:
    file: str
    steps: list[tuple[str, Outcome, float]] = field(
        default_factory=list
    )  # with when it was settled
    needless: list[str] = field(default_factory=list)  # questions about nothing
    false_calls: list[str] = field(default_factory=list)  # and calls

    def as_json(self) -> dict[str, Any]:
        steps = [{"move": move, "outcome": how, "at": round(at, 2)} for move, how, at in self.steps]
        return {
            "file": self.file,
            "steps": steps,
            "needless_questions": self.needless,
            "false_calls": self.false_calls,
        }


def is_film(line: object) -> bool:
    return isinstance(line, dict) and line.get("game") == "dice"


def score_film(folder: Path, line: dict[str, Any], reader: Reader) -> FilmScore:
    """Raises ValueError for a bad label, and CameraError for a bad video."""
    steps = steps_of(line)
    with (
        closing(VideoFile(folder / line["file"])) as video,
        TemporaryDirectory() as data,
        closing(Table(Journal(Path(data)), PictureStore(Path(data)))) as table,
    ):
        table.start("dice", line["players"], line.get("options"))
        marker = Marker(table, steps, FilmScore(line["file"]))
        calibrator, umpire = Calibrator(None, table), Umpire(table, reader)
        for frame in video.frames():
            calibrator.see(frame)
            umpire.see(frame, calibrator.current)
            marker.mark(frame.at)
        return marker.finish()


def report(scores: Sequence[FilmScore]) -> list[str]:
    """Lines to print: everything that was not judged unaided, and then the totals."""
    lines = []
    for score in scores:
        slips = [
            f"{how}: {move}, at {at:.1f} s" for move, how, at in score.steps if how != "unaided"
        ]
        slips += [f"needless question: {text}" for text in score.needless]
        slips += [f"false call: {text}" for text in score.false_calls]
        lines += [f"{score.file}: {_totals([score])}", *(f"  {slip}" for slip in slips)]
    return [*lines, f"Films of DICE: {_totals(scores)}"]


class Marker:
    """Holds the table against the steps of a label, frame by frame."""

    def __init__(self, table: Table, steps: Iterable[Step], score: FilmScore) -> None:
        self._table, self._steps, self._score = table, list(steps), score
        self._game, self._hint = table.game, table.state["hint"]
        self._is_wrong = False  # something else has been called in place of the next step

    def mark(self, at: float) -> None:
        table, step = self._table, self._steps[0] if self._steps else None
        hint, self._hint = self._hint, table.state["hint"]
        if question := table.state["question"]:
            offered = [parse(choice["move"]).word for choice in question["choices"]]
            if step and parse(step.move).word in offered:
                table.move(step.move, question=question["id"])
                self._settle("asked", at)
            else:
                self._score.needless.append(f"{question['text']} ({at:.1f} s)")
                table.move("discard")
        elif table.game.moves != self._game.moves:
            if step and table.game.say == step.game.say and table.game.panel() == step.game.panel():
                self._settle("unaided", at)
            else:
                self._call_false(table.game.say, at)
                table.move("undo")
        elif self._hint and self._hint != hint:
            self._call_false(self._hint["text"], at)
        elif step and at > step.by:
            table.move(step.move)
            self._settle("missed", at)

    def finish(self) -> FilmScore:
        while self._steps:
            self._settle("missed", self._steps[0].by)
        return self._score

    def _call_false(self, said: str, at: float) -> None:
        self._score.false_calls.append(f"{said} ({at:.1f} s)")
        self._is_wrong = True

    def _settle(self, outcome: Outcome, at: float) -> None:
        outcome = "wrong" if self._is_wrong and outcome == "missed" else outcome
        self._score.steps.append((self._steps.pop(0).move, outcome, at))
        self._game, self._is_wrong = self._table.game, False


def steps_of(line: dict[str, Any]) -> list[Step]:
    players, moves, steps = line.get("players"), line.get("moves"), []
    if not isinstance(line.get("file"), str):
        raise ValueError('"file" must name a video')
    if not isinstance(players, list) or not all(isinstance(name, str) for name in players):
        raise ValueError('"players" must be a list of names')
    if not isinstance(moves, list):
        raise ValueError('"moves" must be a list')
    try:
        game = catalogue.start("dice", players, line.get("options"))
        for each in moves:
            match each:
                case {"move": str(move), "by_s": int(by) | float(by)}:
                    game = game.play(parse(move))
                    steps.append(Step(move, by, game))
                case _:
                    raise ValueError('each of "moves" must have a "move" and its "by_s" in seconds')
    except Refused as why:
        raise ValueError(
            f"the game cannot be played as far as move {len(steps) + 1}: {why}"
        ) from why
    return steps


def _totals(scores: Sequence[FilmScore]) -> str:
    outcomes = Counter(how for score in scores for _, how, _ in score.steps)
    counts = ", ".join(f"{outcomes[how]} {how}" for how in OUTCOMES)
    needless = sum(len(score.needless) for score in scores)
    false_calls = sum(len(score.false_calls) for score in scores)
    extras = f"needless questions {needless}, false calls {false_calls}"
    return f"{outcomes.total()} steps: {counts}; {extras}"
