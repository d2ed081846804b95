"""Switching the Pi off from the page.

The service has no privileges. It leaves a file, for which `dicewatch-shutdown.path` is waiting.
"""

import os
from pathlib import Path

REQUEST = "DICEWATCH_SHUTDOWN_REQUEST"  # the variable in which the service is told that file


class PowerError(Exception):
    """The machine cannot be shut down. The message says why."""


def can_shut_down() -> bool:
    return bool(os.environ.get(REQUEST))


def shut_down() -> None:
    if not can_shut_down():
        raise PowerError("Only the installed service can shut its machine down.")
    try:
        Path(os.environ[REQUEST]).touch()
    except OSError as error:
        raise PowerError(
            f"The shutdown could not be requested ({error.strerror}). Run `sudo poweroff`."
        ) from None
