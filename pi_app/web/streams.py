"""The response for a stream of server-sent events, of which a server can hold only so many."""

from collections.abc import Iterator

from flask import Response, abort

from pi_app.web.feed import MOST_STREAMS, Feed


def event_response(feed: Feed, stream: Iterator[str], place: str = "table") -> Response:
    """It takes one of the feed's places until the listener leaves."""
    if not feed.places.acquire(blocking=False):
        abort(503, f"The {place} is full: {MOST_STREAMS} pages are open. Close one to make room.")
    response = Response(stream, mimetype="text/event-stream")
    response.call_on_close(feed.places.release)
    return response
