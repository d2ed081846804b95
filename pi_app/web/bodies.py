"""Reads and checks what clients send. Anything amiss is a 400 that names it."""

from collections.abc import Callable
from typing import Annotated, TypeVar

from flask import abort, current_app, request
from msgspec import Meta

from pi_app import validation
from pi_app.web.roles import View
from rules.moves import parse_number

MOST_BYTES = 16 * 1024
MOST_DISCARDED = 32 * 1024 * 1024
MOST_LISTED = 200

T = TypeVar("T")
Text = Annotated[str, "given, as a string"]
Switch = Annotated[bool, "true or false"]
Identifier = Annotated[
    Annotated[str, Meta(min_length=1, max_length=100)] | int | None,
    "a whole number, or a string of 1 to 100 characters",
]


def up_to(most_bytes: int) -> Callable[[View], View]:
    """Marks a route that takes a larger body than the others."""

    def mark(view: View) -> View:
        view.most_bytes = most_bytes  # type: ignore[attr-defined]
        return view

    return mark


def most_bytes() -> int:
    return getattr(current_app.view_functions.get(request.endpoint or ""), "most_bytes", MOST_BYTES)


def refuse_if_too_long() -> None:
    """For every route: cheroot would otherwise read an unwanted body into memory, whole."""
    if not (request.headers.get("Content-Length") or "0").isdecimal():
        abort(400, "Content-Length must be a number of bytes.")  # cheroot takes -1 for no limit
    length = request.content_length or 0
    # One over the limit: a body of unstated length is cut off there, and must still be refused.
    request.max_content_length = most_bytes() + 1
    if length > most_bytes():
        # A client that is cut off while sending never gets to read the refusal.
        for _ in range(min(length, MOST_DISCARDED) // MOST_BYTES + 1):
            request.environ["wsgi.input"].read(MOST_BYTES)
        abort(413)


def read_bytes() -> bytes:
    content = request.get_data()
    return content if len(content) <= most_bytes() else abort(413)


def read(shape: type[T]) -> T:
    """The request's JSON body. Each field of `shape` says, in its annotation, what it must be."""
    try:
        given = validation.parse_object(read_bytes())
    except ValueError as why:
        abort(400, f"The body {why}.")
    try:
        return validation.convert(given, shape)
    except ValueError as why:
        abort(400, str(why))


def as_text(identifier: Identifier) -> str | None:
    """JSON can hold half of a surrogate pair, which SQLite cannot."""
    if identifier is None:
        return None
    return str(identifier).encode(errors="backslashreplace").decode()


def paging() -> tuple[int, int | None]:
    """From the query: how many rows to list, and the number of the first to leave out."""
    count = parse_number(request.args.get("count", "20"), "count", 1, MOST_LISTED)
    before = request.args.get("before")
    return count, None if before is None else parse_number(before, "before", 1, 10**8)
