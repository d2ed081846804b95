"""Anyone on the broker can say anything, so each message is checked, and only known parts kept."""

import ipaddress
import json
import re
from collections.abc import Callable
from typing import Any

from pi_app.mqtt.messages import FORMAT, MOST_BYTES, PAGE
from rules.moves import MOST_DICE
from rules.names import LONGEST_NAME

MOST_PLAYERS = 100
LONGEST_TEXT = 500  # what is longer is cut short

Check = Callable[[Any], Any]  # gives what to keep of a value, or raises ValueError


def _require(condition: object) -> None:
    if not condition:
        raise ValueError("a part is missing, too large or of the wrong type")


def _text(value: Any) -> Any:
    _require(type(value) is str)
    value.encode()  # JSON can hold half of a surrogate pair, which SQLite cannot
    return value[:LONGEST_TEXT]


def _name(value: Any) -> Any:
    _require(0 < len(_text(value)) <= LONGEST_NAME and "\0" not in value)
    return value


def _number(value: Any) -> Any:
    _require(type(value) is int and abs(value) < 2**53)
    return value


def _flag(value: Any) -> Any:
    _require(type(value) is bool)
    return value


def _scores(value: Any) -> Any:
    _require(type(value) is dict and len(value) <= MOST_PLAYERS)
    return {_name(player): _number(score) for player, score in value.items()}


def _address(value: Any) -> Any:
    """It becomes a link, so it may only be a bare address on a local network."""
    found = re.fullmatch(r"http://([0-9.]+):[0-9]{1,5}", _text(value))
    return value if found and ipaddress.ip_address(found[1]).is_private else None


def _optional(check: Check) -> Check:
    return lambda value: None if value is None else check(value)


def _list(check: Check, most: int) -> Check:
    def checked(value: Any) -> Any:
        _require(type(value) is list and len(value) <= most)
        return [check(each) for each in value]

    return checked


def _object(**parts: Check) -> Check:
    def checked(value: Any) -> Any:
        _require(type(value) is dict)
        return {key: check(value.get(key)) for key, check in parts.items()}

    return checked


_GAME = {"game": _name, "scores": _scores, "over": _flag, "winner": _optional(_name)}
STATE = _object(
    **_GAME,
    table=_name,
    address=_optional(_address),
    players=_list(_name, MOST_PLAYERS),
    turn=_optional(_name),
    say=_text,
    prompt=_text,
    dice=_list(_number, MOST_DICE),
    moves=_number,
    revision=_number,
    running=_flag,
    paused=_flag,
    silent=_flag,
    question=_optional(_object(text=_optional(_text), player=_optional(_text))),
    camera=_optional(_object(problem=_optional(_text), advice=_optional(_text))),
    attention=_list(_name, 10),
)
RESULTS = _object(
    after=_number, results=_list(_object(**_GAME, id=_number, change=_number, at=_name), PAGE)
)
HEARTBEAT = _object(result=_number)


def read(payload: bytes | bytearray, check: Check) -> Any:
    """Raises ValueError."""
    if len(payload) > MOST_BYTES:
        raise ValueError(f"it is over {MOST_BYTES} bytes long")
    try:
        content = json.loads(payload)
    except (ValueError, RecursionError):
        raise ValueError("it is not JSON") from None
    if type(content) is not dict or content.get("format") != FORMAT:
        raise ValueError(f"it is not of format {FORMAT}")
    return check(content)
