"""Puts the parts together: camera, table, pins and server."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from pi_app.access import Access, links
from pi_app.appliance import hotspot, memory
from pi_app.calibration import Calibrator
from pi_app.camera.choice import CameraChoice
from pi_app.camera.invitation import CameraInvitation
from pi_app.camera.loop import CameraLoop
from pi_app.cues.announcer import Announcer
from pi_app.discord.poster import DiscordPoster
from pi_app.identity import Identity
from pi_app.logos import FaceBook
from pi_app.mqtt.orders import HallOrders
from pi_app.mqtt.publisher import Publisher
from pi_app.pins import Pins
from pi_app.pins.button import TableButton
from pi_app.pins.dimmer import Dimmer
from pi_app.replays import Recorder, ReplayStore
from pi_app.settings import Settings
from pi_app.storage.journal import Journal
from pi_app.storage.pictures import PictureStore
from pi_app.strip.lights import ColourLights
from pi_app.table import Table
from pi_app.web import (
    appliance,
    calibration,
    calls,
    cameras,
    discord,
    foundry,
    games,
    hall_table,
    lights,
    logos,
    phone,
    replays,
)
from pi_app.web.feed import STATE, Feed
from pi_app.web.https import Https
from pi_app.web.origins import Origins
from pi_app.web.routes import create_app
from pi_app.web.server import Server
from vision.cameras import Camera
from vision.demo import DemoTray
from vision.reader import Reader


@dataclass(frozen=True)
class App:
    table: Table
    camera_loop: CameraLoop  # not yet started, so that a game can begin before the first frame
    access: Access
    url: str
    port: int
    https_port: int | None


def open_table(folder: Path, silent: bool = False) -> Table:
    journal = Journal(folder)  # first: it claims the folder
    return Table(journal, PictureStore(folder), silent)


def open_pins(settings: Settings) -> Pins:
    passive = settings.buzzer.kind == "passive"
    return Pins(wiring=settings.pins, brightness=settings.lights.brightness, passive=passive)


@contextmanager
def running(
    folder: Path,
    table: Table,
    camera: Camera,
    reader: Reader,
    pins: Pins,
    host: str = "127.0.0.1",
    port: int = 0,
    *,
    settings: Settings | None = None,
    name: str | None = None,
    choice: CameraChoice | None = None,
    https_port: int | None = None,
) -> Iterator[App]:
    """Serve a table until the block ends, which also closes the camera and the pins.

    `name` renames the table. The name in the settings does so only when it has changed.
    """
    settings = settings or Settings()
    memory.keep_small()
    with ExitStack() as parts:
        parts.callback(pins.close)
        # The demo must never overwrite a real table's calibration.
        calibrator = Calibrator(None if isinstance(camera, DemoTray) else folder, table)
        camera_loop = parts.enter_context(closing(CameraLoop(camera, reader, table, calibrator)))
        access, feed = Access(folder, hotspot.installed()), Feed()
        identity = Identity(folder, table, setting=settings.table.name or "", flag=name)
        orders = HallOrders(folder, table) if settings.mqtt.url else None  # before any sound
        dimmer = Dimmer(pins, folder)
        pins.on_change = lambda: feed.publish("pins", pins.report())
        pins.on_change()
        parts.callback(table.listen(lambda news: feed.publish(STATE, news.state)))
        parts.enter_context(table.attached(Announcer(pins)))
        colours = ColourLights(
            folder,
            settings.strip,
            settings.wled,
            dimmer=lambda: pins.brightness,
            publish=feed.publish,
            report=table.show_status,
        )
        parts.enter_context(table.attached(colours))
        face_book = FaceBook(folder, reader, table)
        parts.enter_context(table.attached(face_book))
        poster = DiscordPoster(folder, table, settings.discord)
        parts.enter_context(table.attached(poster))
        recorder = camera_loop.recorder = Recorder(ReplayStore(folder))
        table.erasers.append(recorder.erase)
        parts.enter_context(table.attached(recorder))
        button = TableButton(pins.button, table, access.let_next_in)
        parts.callback(button.close)
        origins = Origins(folder, settings.page.origins)
        web = create_app(table, camera_loop, pins, feed, host, access, settings.page.names, origins)
        web.register_blueprint(appliance.blueprint(pins, dimmer, colours))
        web.register_blueprint(calibration.blueprint(calibrator))
        choice = choice or CameraChoice(folder, settings)
        invitation, https = CameraInvitation(folder, access), Https()
        web.register_blueprint(cameras.blueprint(choice, camera_loop, invitation))
        web.register_blueprint(phone.blueprint(table, camera_loop, invitation, https, host))
        web.register_blueprint(games.blueprint(table))
        web.register_blueprint(lights.blueprint(colours))
        web.register_blueprint(hall_table.blueprint(table, identity, orders))
        web.register_blueprint(calls.blueprint(table, feed, access))
        web.register_blueprint(logos.blueprint(face_book))
        web.register_blueprint(discord.blueprint(poster))
        web.register_blueprint(foundry.blueprint(table, origins))
        web.register_blueprint(replays.blueprint(recorder))
        server = Server(web, host, port)
        server.open()
        parts.callback(server.close)
        port = server.port
        if https_port is not None:
            https.open(web, folder, host, https_port, port)
            parts.callback(https.close)
        parts.callback(feed.close)  # before the servers, whose threads the streams hold
        if orders and (broker := settings.mqtt.url):
            address = partial(links.site, host, port)
            publisher = Publisher(broker, table, identity, folder, orders, address)
            parts.enter_context(table.attached(publisher))
        yield App(table, camera_loop, access, server.url, port, https.port)
