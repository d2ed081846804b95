"""Who may do what at the table: the codes, and the links that carry them."""

from pi_app.access.codes import (
    MOST_GUESSES,
    MOST_GUESSES_EACH,
    Access,
    AccessError,
    Role,
    TooManyGuesses,
)

__all__ = ["MOST_GUESSES", "MOST_GUESSES_EACH", "Access", "AccessError", "Role", "TooManyGuesses"]
