"""Lets one phone send frames, and do nothing else."""

import hmac
import logging
import math
import secrets
import threading
import time
from pathlib import Path

from msgspec import Struct

from pi_app.access import Access, Role
from pi_app.access.codes import same_secret
from pi_app.storage.files import JsonFile, UnusableFile

log = logging.getLogger(__name__)

VALID_SECONDS = 10 * 60


class StoredTicket(Struct):
    secret: str


class CameraInvitation:
    """An invitation is used once, and gives a ticket that lasts through restarts.

    The ticket ends when another phone is admitted, another camera is chosen, or the owner's code
    is changed.
    """

    def __init__(self, folder: Path, access: Access) -> None:
        self._access, self._lock = access, threading.Lock()
        self._file = JsonFile(folder / "camera-phone.json", StoredTicket, private=True)
        self._token, self._valid_until = "", -math.inf
        self._secret = secrets.token_hex(16)
        try:
            self._secret = (self._file.load() or StoredTicket(self._secret)).secret
        except UnusableFile as error:
            log.warning("%s Invite the camera phone again.", error)

    def invite(self) -> str:
        """A token that replaces any unused one."""
        with self._lock:
            self._token = secrets.token_urlsafe(16)
            self._valid_until = time.monotonic() + VALID_SECONDS
            return self._token

    def accept(self, token: str) -> str | None:
        """The ticket, if the token is good."""
        with self._lock:
            if time.monotonic() >= self._valid_until or not same_secret(token, self._token):
                return None
            self._renew()
            return self._ticket()

    def admits(self, ticket: str) -> bool:
        return same_secret(ticket, self._ticket())

    def withdraw(self) -> None:
        with self._lock:
            self._renew()

    def _renew(self) -> None:
        self._secret, self._valid_until = secrets.token_hex(16), -math.inf
        try:
            self._file.path.unlink(missing_ok=True)  # even on a full disk, the old ticket must end
            self._file.save(StoredTicket(self._secret))
        except OSError as error:
            log.warning("After a restart, invite the camera phone again: %s.", error.strerror)

    def _ticket(self) -> str:
        owner = self._access.ticket(Role.OWNER)
        return hmac.new(self._secret.encode(), owner.encode(), "sha256").hexdigest()
