"""What the lights show and the buzzer plays."""

from pi_app.cues.event_cues import COLOURS, CUES, Cue, cue_for

__all__ = ["COLOURS", "CUES", "Cue", "cue_for"]
