"""What the LEDs and the buzzer do, tick by tick: a cue for what happened, then a resting loop."""

from dataclasses import dataclass

from pi_app.cues.event_cues import COLOURS
from pi_app.cues.game_lights import lights_of
from pi_app.cues.light_frames import STATUS, LightFrame
from pi_app.table import News


@dataclass(frozen=True)
class Beat:
    """One tick."""

    lit: frozenset[str] = frozenset()
    pitch: float | None = None


def cue(news: News) -> list[Beat] | None:
    """What to play once, in place of any cue that is playing. None lets that one finish."""
    return list(map(_beat, lights_of(news).shared_cue(news))) if news.events else None


def rest(news: News) -> list[Beat]:
    """What to play over and over when no cue is playing."""
    beats = list(map(_beat, lights_of(news).shared_rest(news)))
    return beats[:1] if len(set(beats)) == 1 else beats


def _beat(frame: LightFrame) -> Beat:
    lit: set[str] = set()
    for light, glow in frame.lights.items():
        if glow.level:
            lit.update(COLOURS[glow.colour] if light == STATUS else [f"seat{light}"])
    return Beat(frozenset(lit), frame.pitch)
