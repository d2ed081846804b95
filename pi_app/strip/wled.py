"""A WLED controller, over its realtime UDP protocol."""

import socket
import sys
import time

from pi_app.settings.addresses import wled_address
from pi_app.strip.pixels import Pixels
from pi_app.strip.strip import StripError

DRGB = 2  # the protocol: red, green and blue for each pixel
GIVE_UP = 2  # seconds without a packet, after which WLED goes back to its own effect
LOOK_AGAIN = 4.0  # seconds at least between look-ups of the name
IP_RECVERR = 11  # on Linux, also tells of a host that is switched off


class WledLink:
    def __init__(self, address: str) -> None:
        self._host, self._port = wled_address(address)
        self._socket: socket.socket | None = None
        self._failure = ""
        self._look_after = 0.0
        self.says = f"Looking for the WLED at {self._host}."

    def send(self, frame: Pixels) -> None:
        try:
            if not self._socket and time.monotonic() >= self._look_after:
                self._connect()
            if self._socket:
                self._socket.send(bytes([DRGB, GIVE_UP]) + frame.tobytes())
                return
        except BlockingIOError:  # the network is busy, and the next frame will do
            return
        except OSError as error:
            self._failure = self._explain(error)
            if time.monotonic() >= self._look_after:
                self.close()  # it may come back at another address
        raise StripError(self._failure)

    def close(self) -> None:
        if self._socket:
            self._socket.close()
        self._socket = None

    def _connect(self) -> None:
        self._look_after = time.monotonic() + LOOK_AGAIN
        found = socket.getaddrinfo(self._host, self._port, type=socket.SOCK_DGRAM)
        family, kind, _, _, address = min(found, key=lambda each: each[0] != socket.AF_INET)
        link = socket.socket(family, kind)
        try:
            link.setblocking(False)
            if sys.platform == "linux" and family == socket.AF_INET:
                link.setsockopt(socket.IPPROTO_IP, IP_RECVERR, 1)
            link.connect(address)
        except OSError:
            link.close()
            raise
        self._socket = link
        self.says = (
            f"Sending to the WLED at {self._host}, port {self._port}. "
            "WLED does not answer, so look at it to be sure."
        )

    def _explain(self, error: OSError) -> str:
        if isinstance(error, socket.gaierror):
            return (
                f"The WLED's name, {self._host}, is not known on this network. "
                "Switch it on, or give its IP address."
            )
        if isinstance(error, ConnectionError):
            return (
                f"No WLED is listening at {self._host}, port {self._port}. "
                "Check the address, and that it receives realtime UDP."
            )
        return f"The WLED at {self._host} cannot be reached: {error.strerror}. Is it switched on?"
