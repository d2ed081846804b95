"""Keeps a live stream in the present on a machine that decodes it too slowly."""

import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple, TypeAlias

import av

LONGEST_WAIT = 0.25  # seconds for which a packet may wait to be decoded

Packet: TypeAlias = "av.Packet[av.VideoStream]"


class Arrival(NamedTuple):
    packet: Packet
    at: float
    after_gap: bool  # it is a key frame, and what came before it was dropped


class LivePackets:
    """Empties the socket on a thread of its own, where packets would otherwise queue unseen.

    A picture needs all the packets since its key frame. So a stream is joined at a key frame,
    and once one packet has waited too long, all are dropped until the next key frame.
    """

    def __init__(self, packets: Iterator[Packet]) -> None:
        self._packets = packets
        self._waiting: deque[Arrival] = deque()
        self._changed = threading.Condition()
        self._ended = False
        self._thread = threading.Thread(target=self._receive, name="stream", daemon=True)
        self._thread.start()

    def take(self, patience: float) -> Arrival | None:
        """None if the stream has ended, or gives nothing that can be decoded in time."""
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._ended, patience)
            return self._waiting.popleft() if self._waiting else None

    def close(self) -> None:
        """Afterwards nothing touches the stream. It waits for one packet, or for the timeout."""
        self._ended = True
        self._thread.join()

    def _receive(self) -> None:
        gap = True
        with suppress(av.FFmpegError):
            for packet in self._packets:
                if self._ended:
                    break
                with self._changed:
                    now = time.monotonic()
                    if self._waiting and now - self._waiting[0].at > LONGEST_WAIT:
                        self._waiting.clear()
                        gap = True
                    if packet.is_keyframe or not gap:
                        self._waiting.append(Arrival(packet, now, gap))
                        gap = False
                        self._changed.notify()
        with self._changed:
            self._ended = True
            self._changed.notify()
