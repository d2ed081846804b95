"""The output for every light that has colour: the strips in the settings, and the page's lamps."""

import logging
import threading
from collections.abc import Callable
from pathlib import Path

from pi_app.cues.announcer import ColourAnnouncer
from pi_app.cues.light_frames import MOST_SEATS, OWN, STATUS, Glow, LightFrame
from pi_app.settings import StripSettings, WledSettings
from pi_app.storage.files import JsonFile, UnusableFile
from pi_app.strip import pixels
from pi_app.strip.layout import SeatLayout
from pi_app.strip.spi import SpiLink
from pi_app.strip.strip import Link, Strip
from pi_app.strip.wled import WledLink
from pi_app.table import News

log = logging.getLogger(__name__)

TOO_FEW = "This game uses {} seats, but the strip has only {}, so some players have no light."
# Dimmer than the running light, which must stand out against it.
EVERY_LIGHT = LightFrame(
    {STATUS: Glow("white", 0.15)} | dict.fromkeys(range(1, MOST_SEATS + 1), Glow(OWN, 0.4))
)


def links(
    strip: StripSettings, wled: WledSettings
) -> dict[str, tuple[Link, StripSettings | WledSettings]]:
    """Those that the settings ask for, by the names of their sections."""
    found: dict[str, tuple[Link, StripSettings | WledSettings]] = {}
    if strip.kind != "none":
        found["strip"] = SpiLink(strip), strip
    if wled.host:
        found["wled"] = WledLink(wled.host), wled
    return found


class ColourLights:
    """`dimmer` gives the page's brightness. `publish` feeds the page, and `report` the state."""

    def __init__(
        self,
        folder: Path,
        strip: StripSettings,
        wled: WledSettings,
        *,
        dimmer: Callable[[], int],
        publish: Callable[[str, object], None],
        report: Callable[[str, object], None],
    ) -> None:
        self._folder, self._publish, self._report = folder, publish, report
        self._lock = threading.RLock()
        self._seats = 0  # the highest that has a player
        self._unusable: dict[str, str] = {}  # why a stored layout is not in use
        self.strips = {
            name: Strip(link, settings, self._load(name, settings.pixels), dimmer, self._tell)
            for name, (link, settings) in links(strip, wled).items()
        }
        self._announcer = ColourAnnouncer(self._show)
        if self.strips:
            self._tell()
        for each in self.strips.values():
            each.start()

    def hear(self, news: News) -> None:
        self._announcer.hear(news)
        seats = max(news.state["seats"].values(), default=0) if news.state["running"] else 0
        if self.strips and seats != self._seats:
            self._seats = seats
            self._tell()

    def try_out(self) -> None:
        """Every seat in its colour, for a few seconds."""
        for strip in self.strips.values():
            strip.preview(pixels.paint(EVERY_LIGHT, strip.layout, strip.settings.pixels))

    def close(self) -> None:
        self._announcer.close()
        for strip in self.strips.values():
            strip.close()

    def status(self, name: str) -> dict[str, str | None]:
        status = self.strips[name].status
        laid_out = len(self.strips[name].layout.seats)
        too_few = TOO_FEW.format(self._seats, laid_out) if self._seats > laid_out else None
        return status | {"problem": status["problem"] or self._unusable.get(name) or too_few}

    def set_layout(self, name: str, layout: SeatLayout) -> None:
        """Raises OSError if it cannot be stored, and then nothing changes."""
        with self._lock:
            self._file(name).save(layout)
            self.strips[name].layout = layout
            self.strips[name].preview(None)
            self._unusable.pop(name, None)
            self._tell()

    def _show(self, scene: LightFrame) -> None:
        for strip in self.strips.values():
            strip.show(scene)
        lit = {n: [glow.hex_at(n), glow.level] for n, glow in scene.lights.items() if glow.level}
        self._publish("lights", lit)

    def _tell(self) -> None:
        with self._lock:
            self._report("lights", {name: self.status(name) for name in self.strips})

    def _file(self, name: str) -> JsonFile[SeatLayout]:
        return JsonFile(self._folder / f"{name}-seats.json", SeatLayout)

    def _load(self, name: str, count: int) -> SeatLayout:
        file = self._file(name)
        try:
            return (file.load() or SeatLayout.usual(count)).check(count)
        except UnusableFile as error:
            why = f"{error.why}."
        except ValueError as error:
            why = f"cannot be used. {error}"
        self._unusable[name] = f"{file.path.name} {why} Set the strip up again."
        log.warning("%s", self._unusable[name])
        return SeatLayout.usual(count)
