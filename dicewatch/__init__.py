"""Read real dice in photos, watch for throws in video, and referee dice games.

None of this starts a server, touches a pin or stores anything.
"""

from importlib import metadata

from dicewatch.photos import read
from dicewatch.referee import Referee, State, start
from dicewatch.throws import watch
from rules.moves import Refused
from vision.cameras import CameraError
from vision.events import Event
from vision.photos import PhotoError
from vision.reading import Die, Reading

__version__ = metadata.version("dicewatch")

__all__ = [
    "CameraError",
    "Die",
    "Event",
    "PhotoError",
    "Reading",
    "Referee",
    "Refused",
    "State",
    "read",
    "start",
    "watch",
]
