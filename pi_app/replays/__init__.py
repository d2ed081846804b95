"""Keeps the last seconds of each throw, to be watched again or sent with a bug report."""

from pi_app.replays.recorder import Recorder
from pi_app.replays.store import Replay, ReplayStore

__all__ = ["Recorder", "Replay", "ReplayStore"]
