"""The far ends of a strip's wires: an SPI device that decodes pulses, and a WLED on loopback."""

import ctypes
import errno
import socket
import struct
import threading
from contextlib import suppress
from types import SimpleNamespace

import numpy as np
import pytest

from pi_app.strip import spi

# From the data sheets, in nanoseconds: a zero's high and low times, and then a one's.
TIMINGS = {
    "ws2812": [(250, 550), (700, 1000), (650, 950), (300, 600)],
    "sk6812": [(150, 450), (750, 1050), (450, 750), (450, 750)],
}
RESET = 280_000
SET_SPEED, TRANSFER = 0x40046B04, 0x40206B00  # from linux/spi/spidev.h


def decode(sent, hertz, kind):
    """The bytes that a pixel chip would take from this signal, every pulse of which is checked."""
    line = np.unpackbits(np.frombuffer(sent, np.uint8))
    assert not line[0]
    edges = [0, *np.flatnonzero(np.diff(line)) + 1, len(line)]
    before, *times = np.diff(edges) * 1e9 / hertz
    high, low = np.array(times[::2]), np.array(times[1::2])
    assert before >= RESET and low[-1] >= RESET

    def fits(highs, lows):
        is_low_right = np.append((lows[0] <= low[:-1]) & (low[:-1] <= lows[1]), True)
        return (highs[0] <= high) & (high <= highs[1]) & is_low_right

    timings = TIMINGS[kind.removesuffix("-rgbw")]
    zeros, ones = fits(*timings[:2]), fits(*timings[2:])
    assert (zeros ^ ones).all()
    return np.packbits(ones).reshape(-1, 4 if kind.endswith("rgbw") else 3)


class SpiDevice:
    """Answers the real SPI library's ioctl calls. `frames` are what a GRB strip would show."""

    def __init__(self, monkeypatch, folder, kind="ws2812", buffer=4096):
        library = pytest.importorskip("periphery.spi")
        self.kind, self.buffer, self.frames, self.raw = kind, buffer, [], None
        self.file = folder / "spidev0.0"
        self.file.touch()
        monkeypatch.setattr(spi, "DEVICE", self.file)
        monkeypatch.setattr(library, "fcntl", SimpleNamespace(ioctl=self._ioctl))
        self._sent = None

    def _ioctl(self, _, request, argument, *__):
        if request == SET_SPEED:
            self.hertz = argument[0]
        elif request == TRANSFER:
            address, _, length = struct.unpack_from("QQI", bytes(argument))
            if length > self.buffer:
                raise OSError(errno.EMSGSIZE, "Message too long")
            if (sent := ctypes.string_at(address, length)) != self._sent:
                self._sent, self.raw = sent, decode(sent, self.hertz, self.kind)
            white = self.raw[:, 3:].sum(axis=1, keepdims=True)
            self.frames.append((self.raw[:, [1, 0, 2]] + white).astype(int))


class Wled:
    """Takes DRGB packets on loopback."""

    def __init__(self, port=0):
        self._frames, self._lock = [], threading.Lock()
        self._socket = socket.socket(type=socket.SOCK_DGRAM)
        self._socket.bind(("127.0.0.1", port))
        self._socket.setblocking(False)
        self.port = self._socket.getsockname()[1]
        self.address = f"127.0.0.1:{self.port}"

    @property
    def frames(self):
        """All that have come so far."""
        with self._lock, suppress(BlockingIOError):
            while True:
                protocol, seconds, *colours = self._socket.recv(2000)
                assert (protocol, seconds) == (2, 2) and len(colours) <= 3 * 490
                self._frames.append(np.reshape(colours, (-1, 3)))
        return self._frames

    def close(self):
        self._socket.close()


def shows(pixel, colour):
    """Whether a pixel has the hue of this CSS colour, at any brightness."""
    wanted = (np.array(list(bytes.fromhex(colour[1:]))) / 255) ** 2.2
    return pixel.max() > 0 and abs(pixel / pixel.max() - wanted).max() < 1.5 / pixel.max()


def lit(frames):
    """The pixels that are lit in the latest frame."""
    return set(np.flatnonzero(frames[-1].any(axis=1)).tolist()) if frames else None
