"""Who may do what at the table: the three codes, the limit on guessing, and the button's way in."""

import hmac
import logging
import math
import secrets
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from enum import IntEnum
from pathlib import Path
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct
from msgspec.structs import replace

from pi_app.appliance.hotspot import Hotspot
from pi_app.storage.files import DamagedFile, JsonFile, NewerFile, UnusableFile
from pi_app.storage.tally import tally_file

log = logging.getLogger(__name__)

LETTERS = "23456789ABCDEFGHJKMNPQRSTVWXYZ"  # none that can be taken for another
MINUTE = 60.0
MOST_GUESSES_EACH = 5  # a minute, from one address
MOST_GUESSES = 60  # a minute, from all together: addresses are free on a shared network


class Role(IntEnum):
    """Each may do all that those before it may."""

    VIEWER = 1
    PLAYER = 2
    OWNER = 3

    @property
    def word(self) -> str:
        return self.name.lower()


CODE_LENGTHS = {Role.VIEWER: 8, Role.PLAYER: 8, Role.OWNER: 12}


class AccessError(Exception):
    """The codes cannot be read or saved. The message says what to do."""


class TooManyGuesses(Exception):
    def __init__(self, seconds: int) -> None:
        super().__init__(f"Too many wrong tries. Wait {seconds} seconds, and try again.")
        self.seconds = seconds


class Codes(Struct, frozen=True):
    secret: str
    owned: bool
    viewer: Annotated[str, Meta(min_length=CODE_LENGTHS[Role.VIEWER])]
    player: Annotated[str, Meta(min_length=CODE_LENGTHS[Role.PLAYER])]
    owner: Annotated[str, Meta(min_length=CODE_LENGTHS[Role.OWNER])]
    calls_before: int | None = None  # the last call before the view-only code was made

    def of(self, role: Role) -> str:
        return {Role.VIEWER: self.viewer, Role.PLAYER: self.player, Role.OWNER: self.owner}[role]


class Guess(NamedTuple):
    at: float
    address: str


class Access:
    """Safe to call from any thread. Codes that another process changes take effect at once."""

    def __init__(
        self,
        folder: Path,
        hotspot: Hotspot | None = None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.hotspot = hotspot
        self._file, self._clock = JsonFile(folder / "codes.json", Codes, private=True), clock
        self._tally, self._lock = tally_file(folder), threading.RLock()
        self._guesses: deque[Guess] = deque()
        self._open_until = -math.inf
        self._stamp = _stamp(self._file.path)
        try:
            if kept := self._file.load():
                self._kept = kept
            else:
                self._save(_fresh(owned=False))
        except DamagedFile as error:
            log.warning("%s There are new codes. Print a new card.", error)
            self._save(_fresh(owned=True))
        except NewerFile as error:
            raise AccessError(f"{error} Upgrade, or delete it to get new codes.") from None
        except UnusableFile as error:
            raise AccessError(str(error)) from None
        self.calls_before()  # a code that had none sees the calls from now on

    def code(self, role: Role) -> str:
        """In groups of four, as people read and type it."""
        code = self._current().of(role)
        return "-".join(code[start : start + 4] for start in range(0, len(code), 4))

    def change(self, role: Role) -> None:
        """Give a role a new code. Whoever came in with the old one is out.

        Every player has seen the view-only code, which shows the camera, so it goes with theirs.
        """
        with self._lock:
            kept = replace(self._current(), **{role.word: _new_code(role)})
            if role is not Role.OWNER:
                kept = replace(kept, viewer=_new_code(Role.VIEWER), calls_before=self._last_call())
            self._save(kept)

    def calls_before(self) -> int | None:
        """The id of the last call that the view-only code may not read. None if that is unknown."""
        with self._lock:
            if self._current().calls_before is None and (last := self._last_call()) is not None:
                self._keep(replace(self._kept, calls_before=last))
            return self._kept.calls_before

    def check(self, code: str, address: str) -> Role | None:
        """The role of a code that someone gives, or None if it is wrong."""
        given = "".join(filter(str.isalnum, code)).upper()
        with self._lock:
            self._refuse_if_guessing(address)
            kept = self._current()
            role = next((role for role in Role if same_secret(given, kept.of(role))), None)
            if role is None:
                self._guesses.append(Guess(self._clock(), address))
            return role

    # A browser keeps a ticket in place of the code. Tickets are too long to guess, so they need
    # no limit, and a stranger who uses up the guesses disturbs nobody who is at the table.

    def ticket(self, role: Role) -> str:
        kept = self._current()
        return hmac.new(kept.secret.encode(), kept.of(role).encode(), "sha256").hexdigest()

    def holder_of(self, ticket: str) -> Role | None:
        return next((role for role in Role if same_secret(ticket, self.ticket(role))), None)

    # The button.

    def let_next_in(self) -> None:
        """For a minute, the first phone that asks gets in with no code."""
        self._open_until = self._clock() + MINUTE

    def knock(self, address: str) -> Role | None:
        """Ask to be let in. Asking in vain counts as a guess, so nobody can lie in wait."""
        with self._lock:
            self._refuse_if_guessing(address, others_count=False)
            if self._clock() >= self._open_until:
                self._guesses.append(Guess(self._clock(), address))
                return None
            self._open_until = -math.inf
            role = Role.PLAYER if self.owned else Role.OWNER
            self.note_owner()
            return role

    @property
    def owned(self) -> bool:
        """Whether an owner has ever opened the page."""
        return self._current().owned

    def note_owner(self) -> None:
        """The table has an owner, so from now on the button lets in only players."""
        with self._lock:
            if not self.owned:
                self._keep(replace(self._kept, owned=True))

    def _refuse_if_guessing(self, address: str, others_count: bool = True) -> None:
        now = self._clock()
        while self._guesses and self._guesses[0].at <= now - MINUTE:
            self._guesses.popleft()
        own = [guess for guess in self._guesses if guess.address == address]
        if len(own) >= MOST_GUESSES_EACH:
            raise TooManyGuesses(math.ceil(own[0].at + MINUTE - now))
        if others_count and len(self._guesses) >= MOST_GUESSES:
            raise TooManyGuesses(math.ceil(self._guesses[-MOST_GUESSES].at + MINUTE - now))

    # The file.

    def _current(self) -> Codes:
        with self._lock:
            if (stamp := _stamp(self._file.path)) != self._stamp:
                self._stamp = stamp
                with suppress(UnusableFile):  # spoilt while we run: the known codes still hold
                    self._kept = self._file.load() or self._kept
            return self._kept

    def _last_call(self) -> int | None:
        """From the journal's tally, which another process than the table's can read too."""
        with suppress(UnusableFile):
            if tally := self._tally.load():
                return tally.call
        return None

    def _keep(self, kept: Codes) -> None:
        """It holds until a restart, even if it cannot be saved."""
        self._kept = kept
        try:
            self._save(kept)
        except AccessError as error:
            log.warning("%s", error)

    def _save(self, kept: Codes) -> None:
        try:
            self._file.save(kept)
        except OSError as error:
            raise AccessError(f"Cannot save {self._file.path}: {error.strerror}.") from error
        self._kept, self._stamp = kept, _stamp(self._file.path)


def _fresh(owned: bool) -> Codes:
    viewer, player, owner = map(_new_code, Role)
    return Codes(secrets.token_hex(32), owned, viewer, player, owner)


def _new_code(role: Role) -> str:
    return "".join(secrets.choice(LETTERS) for _ in range(CODE_LENGTHS[role]))


def same_secret(given: str, kept: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), kept.encode(errors="replace"))


def _stamp(file: Path) -> tuple[int, int] | None:
    try:
        status = file.stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns
