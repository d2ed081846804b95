"""The table's Flask application."""

from collections.abc import Collection

from flask import Flask

from pi_app.access import Access
from pi_app.camera.loop import CameraLoop
from pi_app.pins import Pins
from pi_app.table import Table
from pi_app.web import codes, history, pages, play, tray
from pi_app.web.feed import Feed
from pi_app.web.flask_app import secured_app
from pi_app.web.origins import Origins


def create_app(
    table: Table,
    camera_loop: CameraLoop,
    pins: Pins,
    feed: Feed,
    host: str,
    access: Access,
    names: Collection[str],
    origins: Origins,
) -> Flask:
    app = secured_app("pi_app.web", host, access, names, origins)
    app.register_blueprint(pages.blueprint(access))
    app.register_blueprint(play.blueprint(table, pins, feed, access))
    app.register_blueprint(tray.blueprint(table, camera_loop))
    app.register_blueprint(history.blueprint(table, camera_loop.calibrator))
    app.register_blueprint(codes.blueprint(access, host, table))
    return app
