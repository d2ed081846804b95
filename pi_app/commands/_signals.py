"""Stops a long-running command in good order."""

import signal
import threading


def stop_on_signals() -> threading.Event:
    """Left to themselves, these would end the process with the buzzer still sounding."""
    stop = threading.Event()
    for name in ("SIGTERM", "SIGHUP", "SIGQUIT"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, lambda *_: stop.set())
    return stop
