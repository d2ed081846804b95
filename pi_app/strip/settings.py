"""The [strip] and [wled] sections of the settings."""

from dataclasses import dataclass
from urllib.parse import urlsplit

KINDS = ("ws2812", "sk6812", "sk6812-rgbw")
ORDERS = ("grb", "rgb")
PIXELS = range(2, 491)  # a status light and a seat, up to what one WLED packet holds
MILLIAMPS = range(20, 20_001)
WLED_PORT = 21324


@dataclass(frozen=True)
class StripSettings:
    kind: str = "none"
    order: str = "grb"
    pixels: int = 150
    brightness: int = 25
    milliamps: int = 300


@dataclass(frozen=True)
class WledSettings:
    host: str | None = None  # HOST or HOST:PORT
    pixels: int = 150
    brightness: int = 25
    milliamps: int = 800


def parse_address(text: str) -> tuple[str, int]:
    """The host and UDP port of a WLED. Raises ValueError.

    The address of its web page, as pasted from a browser, gives the host and the usual port.
    """
    text = text.strip()
    is_page = text.lower().startswith("http://")
    try:
        url = urlsplit(text if is_page else f"//{text}")
        host, port = url.hostname or "", None if is_page else url.port
        host.encode("idna")  # as the resolver will
        if host.split() != [host] or port == 0 or "@" in url.netloc or url.path.strip("/"):
            raise ValueError
    except ValueError:
        raise ValueError(
            "Give a WLED's address as HOST or HOST:PORT, such as wled.local or 192.168.1.50:21324."
        ) from None
    return host, port or WLED_PORT
