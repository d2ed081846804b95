"""A table's lasting id and its name, kept in the data folder."""

import logging
import re
import secrets
import threading
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from pi_app.runs import Runs
from pi_app.storage.files import DamagedFile, JsonFile, NewerFile, UnusableFile
from rules import names

if TYPE_CHECKING:  # the hall and the settings check names too, and need no table for that
    from pi_app.table import Table

log = logging.getLogger(__name__)

TABLE_ID = re.compile(r"[0-9a-f]{12}")


class IdentityError(Exception):
    """The table's id and name cannot be read or saved. The message says what to do."""


@dataclass(frozen=True)
class StoredIdentity:
    id: str
    born_after: int  # the newest call when the id was made
    name: str = ""
    setting: str = ""  # the name in the settings when they were last seen

    def __post_init__(self) -> None:
        if not TABLE_ID.fullmatch(self.id) or clean_name(self.name) != self.name:
            raise ValueError("not an id and a name")


class Identity:
    """Gives a table its id and name. Of the flag, the page and the settings, the latest wins."""

    _stored: StoredIdentity

    def __init__(
        self, folder: Path, table: "Table", setting: str = "", flag: str | None = None
    ) -> None:
        self._file, self._table = JsonFile(folder / "table.json", StoredIdentity), table
        self._lock = threading.Lock()
        found = self._read()
        stored = found or StoredIdentity(secrets.token_hex(6), table.last_call)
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
        self.runs = Runs(folder, stored.id, table.last_call)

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

    def renew(self) -> None:
        """Take a new id, because a copy of this data folder has the same one."""
        with self._lock:
            self._stored = replace(self._stored, id=secrets.token_hex(6))
            try:
                self._save(self._stored)
            except IdentityError as error:
                log.warning("%s", error)

    def _show(self, stored: StoredIdentity) -> None:
        self._stored = stored
        self._table.set_name(stored.name or None)

    def _read(self) -> StoredIdentity | None:
        try:
            return self._file.load()
        except DamagedFile as error:
            log.warning("%s The table has a new id.", error)
            return None
        except NewerFile as error:
            advice = "Upgrade, or delete it to give the table a new id."
            raise IdentityError(f"{error} {advice}") from None
        except UnusableFile as error:
            raise IdentityError(str(error)) from None

    def _save(self, stored: StoredIdentity) -> None:
        try:
            self._file.save(stored)
        except OSError as error:
            raise IdentityError(f"Cannot save {self._file.path}: {error.strerror}.") from error


def clean_name(text: str) -> str:
    """Raises Refused for what a player could not be called either. Blank means no name."""
    return names.clean_name(text) if str.strip(text) else ""


def stand_in_name(table_id: str) -> str:
    return f"Table {table_id[:4]}"
