"""The table's Flask application."""

from flask import Flask

from pi_app.access import Access
from pi_app.camera.loop import CameraLoop
from pi_app.pins import Pins
from pi_app.settings.sections import PageSettings
from pi_app.table import Table
from pi_app.web import codes, history, pages, play, tray
from pi_app.web.feed import Feed
from pi_app.web.flask_app import secured_app


def create_app(
    table: Table,
    camera_loop: CameraLoop,
    pins: Pins,
    feed: Feed,
    host: str,
    access: Access,
    page: PageSettings,
) -> Flask:
    app = secured_app("pi_app.web", host, access, page)
    app.register_blueprint(pages.blueprint(access))
    app.register_blueprint(play.blueprint(table, pins, feed, access))
    app.register_blueprint(tray.blueprint(table, camera_loop))
    app.register_blueprint(history.blueprint(table, camera_loop.calibrator))
    app.register_blueprint(codes.blueprint(access, host, table))
    return app
