"""What a message says and shows. Whatever players typed stays plain text."""

import re
from collections.abc import Mapping, Sequence

import cv2
import numpy as np

from pi_app.storage.journal import Call
from rules.catalogue import GAMES
from rules.free_roll import FreeRoll

LONGEST = 2000  # characters, by Discord's limit
TILE, TILES_ACROSS = 128, 10


def is_news(call: Call, every_move: bool) -> bool:
    """Whether a call gets a message, unless it changes one that there is."""
    if call["move"] in ("undo", "dropped"):
        return False
    return "total" in call if call["game"] == FreeRoll.name else every_move or call["ended"]


def text_of(calls: Sequence[Call], scores: Mapping[str, int]) -> str:
    """One message: a call, and the undos and corrections that followed from it."""
    retracted = set()
    for call in reversed(calls):
        if call["id"] not in retracted:
            retracted.add(call["retracts"])
    versions = [call for call in calls if is_news(call, every_move=True)]
    standing = [_line(call, scores) for call in versions if call["id"] not in retracted]
    struck = [f"~~{_line(call, {})}~~" for call in versions if call["id"] in retracted]
    if struck and standing:
        standing[0] = f"**Corrected:** {standing[0]}"
    text = "\n".join([*struck[-1:], *(standing or ["**Undone.**"])])
    return text if len(text) <= LONGEST else f"{text[: LONGEST - 1]}…"


def dice_only(jpeg: bytes, boxes: Sequence[Sequence[int]]) -> bytes | None:
    """Each die cut out, side by side, so that nobody who sits between them is shown."""
    image = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)
    if image is None:
        return None
    crops = (
        image[max(top, 0) : bottom, max(left, 0) : right] for left, top, right, bottom in boxes
    )
    tiles = [cv2.resize(crop, (TILE, TILE)) for crop in crops if crop.size]
    if not tiles:
        return None
    across = min(len(tiles), TILES_ACROSS)
    tiles += [np.zeros_like(tiles[0])] * (-len(tiles) % across)
    rows = [np.hstack(tiles[start : start + across]) for start in range(0, len(tiles), across)]
    return cv2.imencode(".jpg", np.vstack(rows))[1].tobytes()


def plain(text: str) -> str:
    """With no markdown, mention, emoji code or link."""
    return re.sub(r"[\\*_~`|<>#@:\[\]]", r"\\\g<0>", text)


def _line(call: Call, scores: Mapping[str, int]) -> str:
    who = f"**{plain(call['player'])}**" if call["player"] else ""
    if "total" not in call:
        table = ", ".join(f"{plain(player)} {score}" for player, score in scores.items())
        result = f" Scores: {table}." if call["ended"] and table else ""
        lead = GAMES[call["game"]].title if call["ended"] or not who else who
        return f"🎲 {lead}: {plain(call['say'])}{result}"
    what = " ".join(plain(part) for part in (call["expression"], call["label"]) if part)
    by_kind: dict[str, list[str]] = {}
    for kind, value in zip(call["kinds"], call["dice"], strict=True):
        by_kind.setdefault(kind, []).append(str(value))
    dice = "; ".join(f"{kind}: {', '.join(values)}" for kind, values in by_kind.items())
    rolled = f"{who} rolled" if who else "Rolled"
    return f"🎲 {rolled}{what and f' {what}:'} **{call['total']}** ({dice})"
