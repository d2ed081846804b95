"""Addresses as people type them: of a broker, of a WLED, of a webhook and of web sites."""

import re
import ssl
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self
from urllib.parse import unquote, urlsplit

PORTS = {"mqtt": 1883, "mqtts": 8883}
FORM = "Write it as mqtt://HOST or mqtts://USER:PASSWORD@HOST:PORT."
WLED_PORT = 21324


@dataclass(frozen=True)
class Broker:
    host: str
    port: int = PORTS["mqtt"]
    user: str = field(default="", repr=False)
    password: str = field(default="", repr=False)
    tls: bool = False
    ca: Path | None = None  # None trusts the system's certificates
    prefix: str = "dicewatch"
    discovery: str | None = "homeassistant"  # the prefix that Home Assistant listens to

    def __str__(self) -> str:
        return f"{f'[{self.host}]' if ':' in self.host else self.host}:{self.port}"

    @classmethod
    def parse(cls, url: str) -> Self:
        """Raises ValueError. Its message quotes nothing, since any part might be the password."""
        scheme, _, rest = (url if "://" in url else f"mqtt://{url.strip()}").partition("://")
        scheme = scheme.strip().lower()
        if scheme not in PORTS:
            raise ValueError(f"The broker's URL must start with mqtt:// or mqtts://. {FORM}")
        # Split here, because people paste passwords with their / ? and # as they are.
        login, _, place = rest.strip().rpartition("@")
        user, _, password = login.partition(":")
        try:
            parts = urlsplit(f"//{place}", allow_fragments=False)
            host, port = parts.hostname or "", parts.port
            if not re.fullmatch(rb"[\w.:%-]+", host.encode("idna")) or port == 0:
                raise ValueError
            login.encode()
        except ValueError:
            raise ValueError(f"The broker's URL has no usable host and port. {FORM}") from None
        options = dict(pair.partition("=")[::2] for pair in parts.query.split("&") if pair)
        ca, discovery = options.pop("ca", None), options.pop("discovery", cls.discovery)
        if options:
            raise ValueError("The broker's URL takes only the options ca=FILE and discovery=off.")
        if ca is not None and scheme != "mqtts":
            raise ValueError("The option ca=FILE is for TLS. Start the broker's URL with mqtts://.")
        broker = cls(
            host,
            port or PORTS[scheme],
            unquote(user),
            unquote(password),
            scheme == "mqtts",
            None if ca is None else Path(unquote(ca)).expanduser().absolute(),
            _prefix(parts.path.strip("/") or cls.prefix),
            None if discovery == "off" else _prefix(discovery or ""),
        )
        if broker.ca:
            try:
                ssl.create_default_context(cafile=broker.ca)
            except OSError as error:
                why = "it is not PEM" if isinstance(error, ssl.SSLError) else error.strerror
                raise ValueError(f"The broker's ca file cannot be used: {why}.") from None
        return broker


def _prefix(text: str) -> str:
    if not re.fullmatch(r"[\w.-]+(/[\w.-]+)*", text) or len(text) > 100:
        raise ValueError("A topic prefix is up to 100 letters, digits, dots, dashes and slashes.")
    return text


def wled_address(text: str) -> tuple[str, int]:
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
            "Give a WLED's address as HOST or HOST:PORT, such as 192.168.1.50 or wled-1a2b3c.local."
        ) from None
    return host, port or WLED_PORT


def wled_host(text: str) -> str:
    wled_address(text)
    return text


def origin(text: str) -> str:
    """A web site as browsers name it: a scheme and a host, with no path."""
    named = text.strip().lower().removesuffix("/")
    if not re.fullmatch(r"[a-z][a-z-]*://[\w.:\[\]-]+", named):
        raise ValueError
    return re.sub(r"^(http://.*):80$|^(https://.*):443$", r"\1\2", named)


def host_name(text: str) -> str:
    """As browsers send it. It may be pasted from their address bar."""
    name = urlsplit(text if "://" in text else f"//{text}").hostname or ""
    sent = name.removesuffix(".").encode("idna").decode()
    if not re.fullmatch(r"[\w.-]+", sent):
        raise ValueError
    return sent


def webhook_url(text: str) -> str:
    """Raises ValueError, which quotes nothing, since the URL is the webhook's secret."""
    url = text.strip().strip("<>\"'")
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not (usable and re.fullmatch(r"[!-~]{1,1000}", url)):
        raise ValueError("Give the whole URL that Discord's Copy Webhook URL gives, with https://.")
    return url
