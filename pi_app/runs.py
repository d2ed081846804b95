"""Which start of the table made which calls.

Call ids come back when a data folder is copied, or is restored from a backup. A run's name never
does, so a run and a call together name one result, under whatever id it reaches a hall.
"""

import logging
import secrets
import time
from itertools import pairwise
from pathlib import Path

from msgspec import Struct

from pi_app.storage.files import JsonFile, UnusableFile

log = logging.getLogger(__name__)

MOST_EARLIER = 5  # restarts between the end of a game and its undoing


class StoredRuns(Struct):
    runs: list[tuple[str, int]]  # each name, with the newest call when it began


class Runs:
    """Begins a run. Calls from before any run was noted go under the table's id."""

    def __init__(self, folder: Path, table_id: str, last_call: int) -> None:
        file, stored = JsonFile(folder / "runs.json", StoredRuns), None
        try:
            stored = file.load()
        except UnusableFile as error:
            log.warning("%s A hall may count this table's past games again.", error)
        # Of two runs, the later has the greater name.
        self.current = f"{time.time_ns() // 10**6:011x}{secrets.token_hex(4)}"
        past = stored.runs if stored else [(table_id, 0)]
        self._runs = [*(run for run in past if run[1] < last_call), (self.current, last_call)]
        try:
            file.save(StoredRuns(self._runs))
        except OSError as error:  # a full disk must not keep the page from opening
            log.warning("Cannot save %s: %s.", file.path, error.strerror)

    def origin(self, call: int) -> dict[str, object]:
        """The `run` that made a call, and the last call of each run just before it."""
        runs = [run for run in self._runs if run[1] < call] or self._runs[:1]
        ends = {name: end for (name, _), (_, end) in pairwise(runs[-MOST_EARLIER - 1 :])}
        return {"run": runs[-1][0], "earlier_runs": ends}
