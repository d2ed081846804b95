"""The refusals that a client may want to tell apart from those of the rules."""

from rules.moves import Refused


class AlreadyAnswered(Refused):
    """Someone else was quicker."""


class Stale(AlreadyAnswered):
    """The move was made on a state that has changed since."""


class AlreadyCounted(Refused):
    """The dice in the tray have been counted."""
