"""What the hall takes from a table's messages. Everything else in them is dropped."""

import ipaddress
import re
from typing import Annotated

from msgspec import Meta, Struct

from pi_app.mqtt.messages import PAGE, Count, Run
from rules.names import LONGEST_NAME

MOST_LISTED = 200  # players or dice
LONGEST_TEXT = 500  # what is longer is cut short

Name = Annotated[str, Meta(min_length=1, max_length=LONGEST_NAME, pattern=r"^[^\x00]*\Z")]
Number = Annotated[int, Meta(gt=-(2**53), lt=2**53)]


class ReportedQuestion(Struct):
    text: str | None = None
    player: str | None = None


class ReportedCameraStatus(Struct):
    problem: str | None = None
    advice: str | None = None


class ReportedGame(Struct, kw_only=True):
    game: Name
    scores: Annotated[dict[Name, Number], Meta(max_length=MOST_LISTED)]
    over: bool
    winner: Name | None = None
    moves: Count


class ReportedState(ReportedGame, kw_only=True):
    table: Name
    address: str | None = None
    game_id: Count = 0
    players: Annotated[list[Name], Meta(max_length=100)]
    turn: Name | None = None
    say: str
    prompt: str
    dice: Annotated[list[Number], Meta(max_length=MOST_LISTED)]
    revision: Count
    running: bool
    paused: bool
    silent: bool
    silenced_by: Name | None = None
    question: ReportedQuestion | None = None
    camera: ReportedCameraStatus | None = None
    attention: Annotated[list[Name], Meta(max_length=10)]

    def __post_init__(self) -> None:
        for part in filter(None, (self, self.question, self.camera)):
            for key in part.__struct_fields__:
                if isinstance(text := getattr(part, key), str):
                    setattr(part, key, text[:LONGEST_TEXT])
        # It becomes a link, so it may only be a bare address on a local network.
        found = re.fullmatch(r"http://([0-9.]+):[0-9]{1,5}", self.address or "")
        if not (found and ipaddress.ip_address(found[1]).is_private):
            self.address = None


class ReportedResult(ReportedGame, kw_only=True):
    id: Count
    change: Count
    at: Name
    run: Run | None = None
    earlier_runs: Annotated[dict[Run, Count], Meta(max_length=10)] = {}

    @property
    def was_a_contest(self) -> bool:
        """A game can end with no throw: by `end`, or as all but one player leave."""
        players = len(self.scores)
        return players > 1 and (any(self.scores.values()) or self.moves > players)


class ResultsPage(Struct):
    after: Count
    results: Annotated[list[ReportedResult], Meta(max_length=PAGE)]
    run: Run | None = None
