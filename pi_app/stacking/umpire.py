"""Referees DICE by camera, whenever that is the game and the stations are calibrated."""

from collections import defaultdict

from pi_app.stacking.game_watcher import GameWatcher, KeepReplay
from pi_app.table import Table
from rules.dice import DiceGame
from vision.events import Frame
from vision.geometry import Calibration
from vision.reader import Reader
from vision.reading import Die
from vision.stacking.changes import Change
from vision.stacking.own_dice import OwnDice

NO_STATIONS = "Lay out the station cards and calibrate, or mark the stations."


class Umpire:
    """Called from the camera loop alone. The game may change under it at any time."""

    def __init__(
        self, table: Table, reader: Reader, keep_replay: KeepReplay = lambda *_: None
    ) -> None:
        self._table, self._reader, self._keep_replay = table, reader, keep_replay
        self._own_dice = defaultdict[str, OwnDice](OwnDice)  # by name, from game to game
        self._watcher: GameWatcher | None = None
        self.advice: str | None = None

    @property
    def watching(self) -> bool:
        game = self._table.game
        return isinstance(game, DiceGame) and not game.over

    @property
    def is_resting(self) -> bool:
        """Nothing goes on at any station."""
        return self._watcher is None or self._watcher.is_resting

    @property
    def dice(self) -> tuple[Die, ...]:
        watcher = self._watcher
        return watcher.dice() if watcher else ()

    def see(self, frame: Frame, calibration: Calibration | None) -> list[Change]:
        news, watcher = self._table.latest, self._watcher
        game = news.game if isinstance(news.game, DiceGame) and not news.game.over else None
        calibration = calibration if calibration and calibration.stations else None
        if watcher and not (game and calibration and watcher.goes_on(news.state, frame)):
            watcher.rest()
            watcher = self._watcher = None
        if game is None or calibration is None or news.state["paused"]:
            # After a pause, the stations are held against how they were before it.
            if watcher:
                watcher.rest()
            self.advice = NO_STATIONS if game and not news.state["paused"] else None
            return []
        watcher = self._watcher = watcher or GameWatcher(
            self._table, self._reader, self._own_dice, self._keep_replay, game, news.state
        )
        changes = watcher.see(frame, calibration, game, news.state)
        self.advice = watcher.advice
        return changes
