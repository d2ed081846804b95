"""Checks JSON from outside against a declared type, and says in plain words what is wrong."""

import json
import re
from typing import Annotated, Any, TypeVar, get_args, get_origin, get_type_hints

import msgspec

T = TypeVar("T")


def parse_object(content: bytes | bytearray) -> dict[str, Any]:
    """Raises ValueError, whose text completes "It ..."."""
    try:
        parsed = json.loads(content)  # unlike msgspec's parser, it takes what Notepad saves
    except (ValueError, RecursionError):
        raise ValueError("is not valid JSON") from None
    if not isinstance(parsed, dict):
        raise ValueError("must be a JSON object")
    return parsed


def convert(given: dict[str, Any], shape: type[T]) -> T:
    """Raises ValueError. A field declared as `Annotated[int, "a number"]` is explained so."""
    try:
        return msgspec.convert(given, shape)
    except msgspec.ValidationError as error:
        key = re.search(r"at `\$\.(\w+)", str(error)) or re.search(r"field `(\w+)`$", str(error))
        if key is None:
            raise ValueError(str(error)) from None  # the shape's own __post_init__ said why
        declared = get_type_hints(shape, include_extras=True)[key[1]]
        wanted = get_args(declared)[-1] if get_origin(declared) is Annotated else None
        why = f"must be {wanted}" if isinstance(wanted, str) else "is missing or wrong"
        raise ValueError(f'"{key[1]}" {why}.') from None
