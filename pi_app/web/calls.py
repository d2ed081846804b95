"""Routes for following a table's calls: by polling, or as server-sent events that can resume."""

import json
from collections.abc import Callable, Iterator
from typing import Any

from flask import Blueprint, Response, abort, g, request

from pi_app.access import Access, Role
from pi_app.table import Table
from pi_app.web.auth import welcome_lasts
from pi_app.web.feed import STATE, Feed
from pi_app.web.roles import viewer
from pi_app.web.streams import event_response

MOST_CALLS = 1000  # in one answer
RETRY = 1000  # milliseconds that a browser waits before it connects again


def blueprint(table: Table, feed: Feed, access: Access) -> Blueprint:
    routes = Blueprint("calls", __name__)

    def allowed(after: int) -> int:
        """A view-only code reads no call that was made before it was."""
        if g.role is not Role.VIEWER:
            return after
        before = access.calls_before()
        if before is None:
            return max(after, table.last_call)
        return max(after, before) if before <= table.last_call else after  # or the journal is newer

    @routes.get("/api/calls")
    @viewer
    def calls() -> dict[str, Any] | Response:
        if request.accept_mimetypes.best == "text/event-stream":
            return events()
        after = allowed(_call_id(request.args.get("after") or "0", "after"))
        found = table.calls(after, MOST_CALLS + 1)
        return {"calls": found[:MOST_CALLS], "more": len(found) > MOST_CALLS}

    @routes.get("/api/calls/events")
    @viewer
    def events() -> Response:
        # A browser that reconnects keeps its first address, so the header is the newer of the two.
        if last_heard := request.headers.get("Last-Event-ID"):
            after = _call_id(last_heard, "Last-Event-ID")
        else:
            after = _call_id(request.args.get("after") or str(table.last_call), "after")
        stream = _stream(table, feed, allowed(min(after, table.last_call)), welcome_lasts(access))
        return event_response(feed, stream)

    return routes


def _stream(table: Table, feed: Feed, after: int, welcome: Callable[[], bool]) -> Iterator[str]:
    """Calls come from the journal, so none is skipped. The feed only says when to look again."""
    yield f"retry: {RETRY}\nid: {after}\n\n"  # so that a break before the first call loses none
    for _ in feed.stream(lambda name: name == STATE, welcome):
        yield ": still here\n\n"
        while calls := table.calls(after, MOST_CALLS):
            after = calls[-1]["id"]
            yield "".join(f"id: {call['id']}\ndata: {json.dumps(call)}\n\n" for call in calls)


def _call_id(text: str, what: str) -> int:
    if not (text.isdecimal() and len(text) <= 16):
        abort(400, f"{what} must be the id of a call, or 0 for all of them.")
    return int(text)
