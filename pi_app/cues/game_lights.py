"""Which lights a game has. A game that is not listed gets the plain ones, and needs no more."""

from typing import Protocol

from pi_app.cues import dice_lights, plain_lights
from pi_app.cues.light_frames import LightFrame
from pi_app.table import News


class GameLights(Protocol):
    """A cue is played once, and then a rest over and over."""

    def shared_cue(self, news: News) -> list[LightFrame]: ...
    def shared_rest(self, news: News) -> list[LightFrame]: ...
    def seat_cues(self, news: News, before: News) -> list[LightFrame]: ...
    def seat_rest(self, news: News) -> list[LightFrame]: ...


OWN_LIGHTS: dict[str, GameLights] = {"dice": dice_lights}


def lights_of(news: News) -> GameLights:
    return OWN_LIGHTS.get(news.game.name, plain_lights)
