"""The topics and payloads that tables and the hall share. docs/mqtt.md describes them."""

import json
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any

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

# Only what is named here leaves the table, so that no picture's address is published by mistake.
PUBLIC = (
    *("game", "players", "turn", "scores", "over", "winner", "say", "prompt", "dice", "kinds"),
    *("events", "moves", "options", "panel", "running", "paused", "silent", "revision"),
)
PUBLIC_PARTS = {"question": ("id", "text", "player"), "camera": ("problem", "advice")}


def topic(prefix: str, table_id: str, kind: str) -> str:
    return f"{prefix}/{table_id}/{kind}"


def encode(content: Mapping[str, object]) -> bytes:
    return json.dumps({"format": FORMAT, **content}, ensure_ascii=False).encode(errors="replace")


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
