"""Requests to one webhook. Its URL is a secret, so no error here quotes it."""

import json
import logging
import time
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

import msgspec
import urllib3

logging.getLogger("urllib3").propagate = False  # its warnings hold the URL

TIMEOUT_SECONDS = 10.0
LONGEST_WAIT = 3600.0  # seconds, whatever a rate limit says
UNKNOWN_MESSAGE = 10008  # Discord's code for a message that someone has deleted
NO_LINK_PREVIEWS = 4


class WebhookError(Exception):
    """The message is for the owner."""


class TryLater(WebhookError):
    pass


class Gone(WebhookError):
    """It must not be asked again."""


class Rejected(WebhookError):
    """This one message will never be taken."""


class DiscordReply(msgspec.Struct):
    id: str | int | None = None
    code: int | None = None
    retry_after: float = 0.0


class Webhook:
    def __init__(self, url: str) -> None:
        self.url = url
        self.free_at = 0.0  # the rate limit allows no request before this monotonic time

    def post(self, text: str, picture: bytes | None = None) -> str | None:
        """Returns the new message's id."""
        content = _content(text) | {"flags": NO_LINK_PREVIEWS}
        if picture is None:
            answer = self._request("POST", "", json=content)
        else:
            files = {"files[0]": ("dice.jpg", picture, "image/jpeg")}
            answer = self._request(
                "POST", "", fields={"payload_json": json.dumps(content), **files}
            )
        return str(answer.id) if str(answer.id).isalnum() and answer.id else None

    def edit(self, message: str, text: str) -> None:
        self._request("PATCH", f"/messages/{message}", json=_content(text))

    def _request(self, method: str, path: str, **body: Any) -> DiscordReply:
        if (wait := self.free_at - time.monotonic()) > 0:
            raise TryLater(f"Discord has asked for a pause of {wait:.0f} s.")
        parts = urlsplit(self.url)  # its query may name a thread
        query = dict(parse_qsl(parts.query)) | ({"wait": "true"} if method == "POST" else {})
        url = parts._replace(path=parts.path.rstrip("/") + path, query=urlencode(query)).geturl()
        try:
            response = urllib3.request(
                method,
                url,
                headers={"User-Agent": "dicewatch"},
                timeout=TIMEOUT_SECONDS,
                retries=False,
                **body,
            )
        except urllib3.exceptions.HTTPError:
            raise TryLater("Discord cannot be reached.") from None
        try:
            answer = msgspec.json.decode(response.data, type=DiscordReply)
        except msgspec.DecodeError:
            answer = DiscordReply()
        self._keep_to_the_limit(response, answer)
        status = response.status
        if status < 300 or answer.code == UNKNOWN_MESSAGE:
            return answer
        if status in (401, 403, 404):
            raise Gone("The Discord webhook has been deleted, or its URL is wrong.")
        if status in (400, 413):
            raise Rejected(f"Discord refused a message, with status {status}.")
        raise TryLater(f"Discord answered with status {status}.")

    def _keep_to_the_limit(self, response: urllib3.BaseHTTPResponse, answer: DiscordReply) -> None:
        headers, wait = response.headers, 0.0
        if response.status == 429:
            wait = answer.retry_after or _seconds(headers.get("Retry-After"))
        elif headers.get("X-RateLimit-Remaining") == "0":
            wait = _seconds(headers.get("X-RateLimit-Reset-After"))
        self.free_at = time.monotonic() + min(LONGEST_WAIT, wait)


def _content(text: str) -> dict[str, object]:
    return {"content": text, "allowed_mentions": {"parse": []}}


def _seconds(header: str | None) -> float:
    try:
        return float(header or "")
    except ValueError:
        return 1.0
