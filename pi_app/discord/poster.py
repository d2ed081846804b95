"""The output for Discord. Its own thread follows the journal, so play never waits for it."""

import logging
import threading
import time
from hashlib import sha256
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from pi_app.discord import messages
from pi_app.discord.webhook import Gone, Rejected, TryLater, Webhook, WebhookError
from pi_app.settings.sections import DiscordSettings
from pi_app.storage.files import JsonFile, UnusableFile
from pi_app.storage.journal import Call, JournalError
from pi_app.table import News, Table
from rules.moves import Refused

log = logging.getLogger(__name__)

FIRST_RETRY, LONGEST_RETRY = 1.0, 30.0  # seconds
MOST_EDITABLE = 200  # of the newest messages
CLOSING_SECONDS = 3.0
GONE = "The Discord webhook is gone, so nothing is posted. Give a new one under Set-up, Discord."


class PostedMessage(Struct, frozen=True):
    id: str
    calls: tuple[int, ...]  # the one that was posted, and those that changed it


class StoredWebhook(Struct, frozen=True):
    url: str | None = None  # if it was given on the page
    every_move: bool = False
    following: str | None = None  # a hash of the URL that the rest is about
    sent: int = 0  # the last call that has been dealt with
    gone: bool = False
    messages: tuple[PostedMessage, ...] = ()


class DiscordPoster:
    """A URL in the settings, or from the flag, comes before one that was given on the page."""

    def __init__(self, folder: Path, table: Table, settings: DiscordSettings) -> None:
        self._table, self._settings = table, settings
        self._file = JsonFile(folder / "discord.json", StoredWebhook, private=True)
        self._lock = threading.Lock()  # held for each request, so that they go one at a time
        self._wake, self._closing = threading.Event(), threading.Event()
        self._problem: str | None = None
        try:
            self._stored = self._file.load() or StoredWebhook()
        except UnusableFile as error:
            self._stored = StoredWebhook()
            self._tell(f"Discord's file {error.why}. Set it up again under Set-up, Discord.")
        self._webhook: Webhook | None = None
        self._follow(self._stored)
        self._thread = threading.Thread(target=self._run, name="discord", daemon=True)
        self._thread.start()

    def hear(self, news: News) -> None:
        self._wake.set()

    def close(self) -> None:
        self._closing.set()
        self._wake.set()
        self._thread.join(CLOSING_SECONDS)

    def report(self) -> dict[str, object]:
        return {
            "connected": self._webhook is not None,
            "from_settings": self._settings.url is not None,
            "every_move": self._every_move,
            "problem": self._problem,
        }

    def connect(self, url: str | None) -> None:
        """None disconnects."""
        if self._settings.url:
            raise Refused("The webhook is given by --discord or the settings. Change it there.")
        with self._lock:
            self._tell(None)
            self._follow(replace(self._stored, url=url))

    def post_every_move(self, wanted: bool) -> None:
        if self._settings.every_move and not wanted:
            raise Refused("The settings say every_move = true. Change it there.")
        with self._lock:
            self._keep(replace(self._stored, every_move=wanted))

    def send_test(self) -> None:
        with self._lock:
            if self._webhook is None:
                raise Refused(self._problem or "Give a webhook's URL first.")
            try:
                self._webhook.post("🎲 This is a test. Rolls from the table will appear here.")
            except WebhookError as error:
                if isinstance(error, Gone):
                    self._follow(replace(self._stored, gone=True))
                raise Refused(str(error)) from None

    @property
    def _every_move(self) -> bool:
        return self._settings.every_move or self._stored.every_move

    def _follow(self, stored: StoredWebhook) -> None:
        """A new webhook begins with the next call, and never hears of the past."""
        url, newest = self._settings.url or stored.url, self._table.last_call
        following = url and sha256(url.encode()).hexdigest()
        if following != stored.following:
            stored = StoredWebhook(stored.url, stored.every_move, following, newest)
        self._keep(replace(stored, sent=min(stored.sent, newest)))
        self._webhook = Webhook(url) if url and not stored.gone else None
        if stored.gone:
            self._tell(GONE)

    def _run(self) -> None:
        retry = FIRST_RETRY
        while not self._closing.is_set():
            self._wake.clear()
            webhook = self._webhook
            if webhook is None or self._stored.sent >= self._table.last_call:
                self._wake.wait()
            elif not self._closing.wait(webhook.free_at - time.monotonic()):
                try:
                    with self._lock:
                        self._send_next()
                    retry = FIRST_RETRY
                except (TryLater, JournalError) as error:
                    if webhook.free_at <= time.monotonic():  # a rate limit is no fault
                        self._tell(f"{error} Rolls will be posted when that is over.")
                        self._closing.wait(retry)
                        retry = min(2 * retry, LONGEST_RETRY)

    def _send_next(self) -> None:
        stored, newest, webhook = self._stored, self._table.last_call, self._webhook
        calls = self._table.calls(stored.sent, 1)
        if webhook is None or not calls:  # the history may have been deleted meanwhile
            self._stored = replace(stored, sent=newest)
            return
        try:
            posted = self._send(webhook, calls[0], stored.messages)
            self._tell(None)
        except Rejected as error:
            posted = stored.messages
            self._tell(str(error))
        except Gone:
            self._follow(replace(stored, gone=True))
            return
        self._keep(replace(stored, sent=calls[0]["id"], messages=posted[-MOST_EDITABLE:]))

    def _send(
        self, webhook: Webhook, call: Call, posted: tuple[PostedMessage, ...]
    ) -> tuple[PostedMessage, ...]:
        """Returns the messages as they are afterwards."""
        if old := next((each for each in posted if call["retracts"] in each.calls), None):
            new = PostedMessage(old.id, (*old.calls, call["id"]))
            webhook.edit(old.id, self._text(new.calls))
            return tuple(new if each is old else each for each in posted)
        if not messages.is_news(call, self._every_move):
            return posted
        text, picture = self._text((call["id"],)), self._picture(call)
        try:
            id = webhook.post(text, picture)
        except Rejected:
            if picture is None:
                raise
            id = webhook.post(text)
        return (*posted, PostedMessage(id, (call["id"],))) if id else posted

    def _text(self, ids: tuple[int, ...]) -> str:
        calls = [call for id in ids for call in self._table.calls(id - 1, 1) if call["id"] == id]
        games = self._table.games(1, before=calls[0]["game_id"] + 1) if calls else []
        scores = games[0]["scores"] if games and games[0]["over"] else {}
        return messages.text_of(calls, scores)

    def _picture(self, call: Call) -> bytes | None:
        address = call.get("picture")
        jpeg = self._table.picture(address.rpartition("/")[2]) if address else None
        return messages.dice_only(jpeg, call["boxes"]) if jpeg else None

    def _keep(self, stored: StoredWebhook) -> None:
        before, self._stored = self._stored, stored
        try:
            if stored != before:
                self._file.save(stored)
        except OSError as error:
            self._tell(
                f"Discord's file was not saved: {error.strerror}. A restart may repeat rolls."
            )

    def _tell(self, problem: str | None) -> None:
        if problem != self._problem:
            self._problem = problem
            if problem:
                log.warning("%s", problem)
            self._table.show_status("discord", {"problem": problem})
