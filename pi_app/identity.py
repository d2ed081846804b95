"""A table's lasting id and its name, kept in the data folder."""

import json
import logging
import re
import secrets
import threading
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from pi_app.storage.files import write_whole
from rules import names

if TYPE_CHECKING:  # the hall and the settings check names too, and need no table for that
    from pi_app.table import Table

log = logging.getLogger(__name__)

FORMAT = 1
TABLE_ID = re.compile(r"[0-9a-f]{12}")


class IdentityError(Exception):
    """The table's id and name cannot be read or saved. The message says what to do."""


@dataclass(frozen=True)
class Stored:
    id: str
    born_after: int  # the newest call when the id was made
    name: str = ""
    setting: str = ""  # the name in the settings when they were last seen


class Identity:
    """Gives a table its id and name. Of the flag, the page and the settings, the latest wins."""

    def __init__(
        self, folder: Path, table: "Table", setting: str = "", flag: str | None = None
    ) -> None:
        self._file, self._table = folder / "table.json", table
        self._lock = threading.Lock()
        found = self._read()
        stored = found or Stored(secrets.token_hex(6), table.last_call)
        if setting != stored.setting:
            stored = replace(stored, name=clean_name(setting), setting=setting)
        if flag is not None:
            stored = replace(stored, name=clean_name(flag))
        if stored != found:
            try:
                self._save(stored)
            except IdentityError as error:  # a full disk must not keep the page from opening
                log.warning("%s", error)
        self._show(stored)

    @property
    def id(self) -> str:
        return self._stored.id

    @property
    def born_after(self) -> int:
        """Calls and results up to this one are not this table's: a clone inherits a journal."""
        return self._stored.born_after

    @property
    def label(self) -> str:
        """The name, or else something that tells this table from others."""
        return self._stored.name or stand_in_name(self.id)

    def rename(self, name: str) -> None:
        with self._lock:
            stored = replace(self._stored, name=clean_name(name))
            self._save(stored)
            self._show(stored)

    def _show(self, stored: Stored) -> None:
        self._stored = stored
        self._table.set_name(stored.name or None)

    def _read(self) -> Stored | None:
        try:
            kept = json.loads(self._file.read_bytes())
            if kept["format"] > FORMAT:
                raise IdentityError(
                    f"{self._file} was written by a newer dicewatch (format {kept['format']}). "
                    "Upgrade, or delete it to give the table a new id."
                )
            if not TABLE_ID.fullmatch(kept["id"]):
                raise ValueError("no id")
            name = clean_name(kept["name"])
            return Stored(kept["id"], int(kept["born_after"]), name, kept["setting"])
        except FileNotFoundError:
            return None
        except OSError as error:
            raise IdentityError(f"Cannot read {self._file}: {error.strerror}.") from error
        except (ValueError, KeyError, TypeError):
            log.warning("%s was damaged, so the table has a new id.", self._file)
            return None

    def _save(self, stored: Stored) -> None:
        try:
            write_whole(self._file, json.dumps({"format": FORMAT, **asdict(stored)}).encode())
        except OSError as error:
            raise IdentityError(f"Cannot save {self._file}: {error.strerror}.") from error


def clean_name(text: str) -> str:
    """Raises Refused for what a player could not be called either. Blank means no name."""
    return names.clean_name(text) if str.strip(text) else ""


def stand_in_name(table_id: str) -> str:
    return f"Table {table_id[:4]}"
