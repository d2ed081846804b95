"""Each section's keys, with their types and defaults. `pi_app/settings.toml` explains them."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta

from pi_app.pins import wiring
from pi_app.settings import addresses
from pi_app.settings.addresses import Broker
from pi_app.settings.values import Takes
from rules.names import clean_name
from vision.cameras import Setup

NONE, AUTO, BLANK = ("none",), ("auto",), ("", "none")

Switch = Annotated[bool, Takes("true or false")]
Percent = Annotated[int, Meta(ge=1, le=100), Takes("a whole number from 1 to 100", "%")]
Port = Annotated[int, Meta(ge=1, le=65535), Takes("a number from 1 to 65535")]
# From a status light and a seat, up to what one WLED packet holds.
Pixels = Annotated[int, Meta(ge=2, le=490), Takes("a number from 2 to 490")]
Milliamps = Annotated[int, Meta(ge=20, le=20_000), Takes("a number from 20 to 20000", "ma")]
Pin = Annotated[
    Annotated[int, Meta(ge=min(wiring.USABLE), le=max(wiring.USABLE))] | None,
    Takes('a BCM number from 2 to 27, or "none"', "gpio|bcm", NONE),
]


@dataclass(frozen=True)
class TableSettings:
    name: Annotated[str | None, Takes("a name in quotes", nothing=BLANK, parse=clean_name)] = None
    silent: Switch = False
    cup: Switch = False
    logo: Annotated[
        Literal[1, 2, 3, 4, 5, 6] | None,
        Takes('the face that has a logo, 1 to 6, or "none"', nothing=NONE),
    ] = None


@dataclass(frozen=True)
class CameraSettings:
    source: Annotated[
        str, Meta(min_length=1), Takes('"auto", "pi", "usb:0", "phone", "demo" or a URL, in quotes')
    ] = "auto"
    mains: Annotated[Literal[50, 60] | None, Takes('50, 60 or "none"', "hz", NONE)] = 50
    focus: Annotated[
        Annotated[int, Meta(ge=5, le=500)] | None,
        Takes('"auto", or 5 to 500 centimetres', "cm", AUTO),
    ] = None
    width: Annotated[
        Annotated[int, Meta(ge=320, le=4096)] | None,
        Takes('"auto", or 320 to 4096 pixels', "px", AUTO),
    ] = None
    exposure: Annotated[
        Literal["normal", "darker", "brighter"], Takes('"normal", "darker" or "brighter"')
    ] = "normal"
    upside_down: Switch = False

    @property
    def setup(self) -> Setup:
        stops = {"darker": -1, "normal": 0, "brighter": 1}[self.exposure]
        return Setup(self.mains, self.width, self.focus, stops, self.upside_down)


@dataclass(frozen=True)
class LightsSettings:
    brightness: Percent = 100


@dataclass(frozen=True)
class StripSettings:
    kind: Annotated[
        Literal["ws2812", "sk6812", "sk6812-rgbw", "none"],
        Takes('"ws2812", "sk6812", "sk6812-rgbw" or "none"'),
    ] = "none"
    order: Annotated[Literal["grb", "rgb"], Takes('"grb" or "rgb"')] = "grb"
    pixels: Pixels = 150
    brightness: Percent = 25
    milliamps: Milliamps = 300


@dataclass(frozen=True)
class WledSettings:
    host: Annotated[
        str | None, Takes('"HOST", "HOST:PORT" or "none"', nothing=BLANK, parse=addresses.wled_host)
    ] = None
    pixels: Pixels = 150
    brightness: Percent = 25
    milliamps: Milliamps = 800


BuzzerKind = Literal["active", "passive"]


@dataclass(frozen=True)
class BuzzerSettings:
    kind: Annotated[BuzzerKind, Takes('"active" or "passive"')] = "active"


@dataclass(frozen=True)
class PageSettings:
    host: Annotated[
        str, Meta(min_length=1), Takes('an address of this machine, such as "0.0.0.0"')
    ] = "0.0.0.0"
    port: Port = 8000
    https_port: Annotated[
        Annotated[int, Meta(ge=1, le=65535)] | None,
        Takes('a number from 1 to 65535, or "none"', nothing=NONE),
    ] = 8443
    names: Annotated[
        tuple[str, ...],
        Takes('a list of host names, such as ["dice.example.org"]', parse=addresses.host_name),
    ] = ()
    origins: Annotated[
        tuple[str, ...],
        Takes('a list of sites, such as ["https://example.org"]', parse=addresses.origin),
    ] = ()


@dataclass(frozen=True)
class MqttSettings:
    url: Annotated[
        Broker | None, Takes('a broker\'s URL, or "none"', nothing=BLANK, parse=Broker.parse)
    ] = None


@dataclass(frozen=True)
class DiscordSettings:
    url: Annotated[
        str | None, Takes('a webhook\'s URL, or "none"', nothing=BLANK, parse=addresses.webhook_url)
    ] = field(default=None, repr=False)
    every_move: Switch = False


@dataclass(frozen=True)
class Settings:
    table: TableSettings = field(default_factory=TableSettings)
    camera: CameraSettings = field(default_factory=CameraSettings)
    lights: LightsSettings = field(default_factory=LightsSettings)
    strip: StripSettings = field(default_factory=StripSettings)
    wled: WledSettings = field(default_factory=WledSettings)
    buzzer: BuzzerSettings = field(default_factory=BuzzerSettings)
    pins: wiring.Wiring = field(default_factory=lambda: wiring.USUAL)
    page: PageSettings = field(default_factory=PageSettings)
    mqtt: MqttSettings = field(default_factory=MqttSettings)
    discord: DiscordSettings = field(default_factory=DiscordSettings)
    file: Path | None = field(default=None, compare=False)
    warning: str | None = None  # why the boot partition's file was not used
