"""Beetle: one die a turn, and the first whole beetle wins."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

from rules.game import Game
from rules.options import Choice
from rules.words import announce


class Part(NamedTuple):
    many: int
    needs: str | None
    one: str
    all: str


PARTS = {
    "body": Part(1, None, "the body", "a body"),
    "head": Part(1, "body", "the head", "a head"),
    "leg": Part(6, "body", "a leg", "all six legs"),
    "wing": Part(2, "body", "a wing", "both wings"),
    "eye": Part(2, "head", "an eye", "both eyes"),
    "antenna": Part(2, "head", "an antenna", "both antennae"),
}
WHOLE = sum(part.many for part in PARTS.values())
NUMBERINGS = {
    "standard": {6: "body", 1: "head", 3: "leg", 4: "wing", 2: "eye", 5: "antenna"},
    "traditional": {6: "body", 5: "head", 3: "leg", 4: "wing", 1: "eye", 2: "antenna"},
}


@dataclass(frozen=True, kw_only=True)
class Beetle(Game):
    name = "beetle"
    title = "Beetle"
    summary = "One die. Be the first to draw a whole beetle, part by part."
    emblem = (("d6", 6),)
    dice_always = (1,)
    offered = (
        Choice(
            "numbering",
            "The numbers",
            {"standard": "1 head, 2 eye, 5 antenna", "traditional": "5 head, 1 eye, 2 antenna"},
        ),
    )

    beetles: Mapping[int, tuple[str, ...]] = field(default_factory=dict)

    @property
    def dice_wanted(self) -> tuple[int, ...]:
        return (1,)

    def panel(self) -> dict[str, object]:
        return {
            "parts": [
                {"throw": value, "part": part, "many": PARTS[part].many}
                for value, part in NUMBERINGS[self.options["numbering"]].items()
            ],
            "beetles": {
                self.names[player]: dict(Counter(self.beetles.get(player, ())))
                for player in self.seats
            },
        }

    def _throw(self, dice: tuple[int, ...]) -> Self:
        name = NUMBERINGS[self.options["numbering"]][dice[0]]
        part, drawn = PARTS[name], self.beetles.get(self.turn, ())
        game = self._call(announce(dice[0]))
        if part.needs and part.needs not in drawn:
            game = game._call(f"No {name} without a {part.needs}, {self.thrower}.", "nothing")
        elif drawn.count(name) == part.many:
            game = game._call(f"{self.thrower} already has {part.all}.", "nothing")
        else:
            game = replace(game, beetles={**self.beetles, self.turn: (*drawn, name)})
            game = game._score(self.turn)._call(f"{self.thrower} draws {part.one}.", "part")
        if game.scores[self.turn] == WHOLE:
            return game._call("Beetle!")._win_game(self.turn)
        return game._pass_dice()
