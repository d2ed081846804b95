"""Reads and checks what clients send. Anything amiss is a 400 that names it."""

import json
from typing import Any, NoReturn

from flask import abort, request

from rules.moves import parse_number
from vision.events import Outline

MOST_BYTES = 16 * 1024
MOST_DISCARDED = 32 * 1024 * 1024
LONGEST_ID = 100
MOST_LISTED = 200
MOST_CORNERS = 12
SMALLEST_TRAY = 0.01  # of the picture's area


def refuse_if_too_long() -> None:
    """For every route: cheroot would otherwise read an unwanted body into memory, whole."""
    if not (request.headers.get("Content-Length") or "0").isdecimal():
        _refuse("Content-Length must be a number of bytes.")  # cheroot takes -1 for no limit
    length = request.content_length or 0
    if length > MOST_BYTES:
        # A client that is cut off while sending never gets to read the refusal.
        for _ in range(min(length, MOST_DISCARDED) // MOST_BYTES + 1):
            request.environ["wsgi.input"].read(MOST_BYTES)
        abort(413)


def read() -> dict[str, Any]:
    content = request.get_data()
    if len(content) > MOST_BYTES:
        abort(413)
    try:
        body = json.loads(content)
    except (ValueError, RecursionError):
        _refuse("The body is not valid JSON.")
    if not isinstance(body, dict):
        _refuse("The body must be a JSON object.")
    return body


def text(body: dict[str, Any], key: str) -> str:
    value = body.get(key)
    if not isinstance(value, str):
        _refuse(f'"{key}" must be given, as a string.')
    return value


def switch(key: str) -> bool:
    value = read().get(key)
    if not isinstance(value, bool):
        _refuse(f'"{key}" must be true or false.')
    return value


def identifier(body: dict[str, Any], key: str) -> str | None:
    value = body.get(key)
    if value is None:
        return None
    if type(value) not in (str, int) or not 0 < len(str(value)) <= LONGEST_ID:
        _refuse(f'"{key}" must be a whole number, or a string of 1 to {LONGEST_ID} characters.')
    return str(value).encode(errors="backslashreplace").decode()


def players(body: dict[str, Any]) -> list[str]:
    names = body.get("players", [])
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        _refuse('"players" must be a list of names.')
    return names


def options(body: dict[str, Any]) -> dict[str, str]:
    given = {} if body.get("options") is None else body["options"]
    if not isinstance(given, dict) or any(type(each) not in (str, int) for each in given.values()):
        _refuse('"options" must be an object whose values are strings or whole numbers.')
    return {key: str(value) for key, value in given.items()}


def paging() -> tuple[int, int | None]:
    """From the query: how many rows to list, and the number of the first to leave out."""
    count = parse_number(request.args.get("count", "20"), "count", 1, MOST_LISTED)
    before = request.args.get("before")
    return count, None if before is None else parse_number(before, "before", 1, 10**8)


def outline(body: dict[str, Any]) -> Outline | None:
    corners = body.get("outline", "absent")
    if corners is None:
        return None
    if not (
        isinstance(corners, list)
        and 3 <= len(corners) <= MOST_CORNERS
        and all(map(_is_corner, corners))
    ):
        _refuse(f'"outline" must be null, or 3 to {MOST_CORNERS} [x, y] corners from 0 to 1.')
    points = tuple((float(x), float(y)) for x, y in corners)
    sides = zip(points, points[1:] + points[:1], strict=True)
    if abs(sum(x1 * y2 - x2 * y1 for (x1, y1), (x2, y2) in sides)) / 2 < SMALLEST_TRAY:
        _refuse("That outline encloses almost nothing. Mark the corners in order, round the tray.")
    return points


def _is_corner(corner: object) -> bool:
    return (
        isinstance(corner, list)
        and len(corner) == 2
        and all(type(part) in (int, float) and 0 <= part <= 1 for part in corner)
    )


def _refuse(why: str) -> NoReturn:
    abort(400, why)
