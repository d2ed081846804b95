"""The topics and payloads that tables and the hall share. docs/mqtt.md describes them."""

import json
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct

FORMAT = 1
MOST_BYTES = 128 * 1024  # of one message; a game of 100 with the longest names needs under half
ENVELOPE = 1000  # bytes of a message that are kept for what surrounds its list
PAGE = 50  # calls or results in one message
HEARTBEAT = 2.0  # seconds
LONG_QUESTION = 30.0  # seconds

# The last part of each topic, after PREFIX/TABLE_ID/.
ONLINE, BEAT, STATE, CALL, RESULTS = "online", "heartbeat", "state", "call", "results"
RESEND, RESENT_CALLS, RESENT_RESULTS = "resend", "resent-calls", "resent-results"
RETAINED = (ONLINE, STATE, RESULTS)
HALL, ORDERS = "hall", "orders"  # PREFIX/hall/orders, from the hall to every table

NoticeKind = Literal["five-minutes", "time"]
Count = Annotated[int, Meta(ge=0, lt=2**53)]
Run = Annotated[str, Meta(pattern=r"^[0-9a-f]{1,32}\Z")]
T = TypeVar("T")

# Only what is named here leaves the table, so that no picture's address is published by mistake.
PUBLIC = (
    *("game", "players", "turn", "scores", "over", "winner", "say", "prompt", "dice", "kinds"),
    *("events", "moves", "options", "panel", "running", "paused", "silent", "revision"),
    *("silenced_by", "game_id"),
)
PUBLIC_PARTS = {"question": ("id", "text", "player"), "camera": ("problem", "advice")}


class Versioned(Struct):
    format: Literal[1]


class Heartbeat(Struct):
    result: Count
    run: Run | None = None


class Resend(Struct):
    calls: Count | None = None
    results: Count | None = None


class Silence(Struct, frozen=True):
    everyone: bool = False
    but: frozenset[str] = frozenset()  # the ids of the tables for which the opposite holds

    def covers(self, table_id: str) -> bool:
        return self.everyone != (table_id in self.but)


class Notice(Struct, frozen=True):
    id: str  # it is sent many times, and shown once
    kind: NoticeKind


class Orders(Struct):
    """All that a hall can tell a table."""

    silence: Silence | None = None  # None from a hall that has never been asked for any
    notice: Notice | None = None


def offline_after() -> float:
    """Seconds. A pulled plug closes no connection, so only missing heartbeats tell of it."""
    return 3.5 * HEARTBEAT


def topic(prefix: str, table_id: str, kind: str) -> str:
    return f"{prefix}/{table_id}/{kind}"


def encode(content: Mapping[str, object]) -> bytes:
    return json.dumps({"format": FORMAT, **content}, ensure_ascii=False).encode(errors="replace")


def decode(payload: bytes | bytearray, shape: type[T]) -> T:
    """Anyone on the broker can say anything. Raises ValueError."""
    if len(payload) > MOST_BYTES:
        raise ValueError(f"it is over {MOST_BYTES} bytes long")
    try:
        if shape is not Resend:  # which people type by hand
            msgspec.json.decode(payload, type=Versioned)
        return msgspec.json.decode(payload, type=shape)
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError(str(error)) from None


def public_state(state: Mapping[str, Any], question_seconds: float) -> dict[str, Any]:
    """The state as it is published, with the reasons why the table needs someone."""
    public = {key: state[key] for key in PUBLIC}
    for part, keys in PUBLIC_PARTS.items():
        public[part] = state[part] and {key: state[part].get(key) for key in keys}
    reasons = {
        "camera": public["camera"] and public["camera"]["problem"],
        "question": public["question"] and question_seconds >= LONG_QUESTION,
    }
    return public | {"attention": [reason for reason, holds in reasons.items() if holds]}


def oldest_that_fit(entries: Sequence[Mapping[str, Any]]) -> list[Mapping[str, Any]]:
    """As many from the start of the list as one message holds."""
    sizes = accumulate(len(encode(entry)) for entry in entries[:PAGE])
    return list(entries[: max(1, sum(size < MOST_BYTES - ENVELOPE for size in sizes))])
