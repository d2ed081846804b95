"""The hall's Flask application: its screen, its events, and its results."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any

from flask import Flask, Response, g, render_template, request, send_from_directory
from msgspec import Meta, Struct

from pi_app import web
from pi_app.access import Access
from pi_app.hall.hall import Hall
from pi_app.hall.standings import RESULT_COLUMNS, STANDING_COLUMNS
from pi_app.hall.store import StoreError
from pi_app.mqtt.messages import NoticeKind
from pi_app.web import bodies
from pi_app.web.auth import welcome_lasts
from pi_app.web.flask_app import secured_app
from pi_app.web.roles import owner, viewer
from pi_app.web.spreadsheet import as_csv
from pi_app.web.streams import event_response
from rules.catalogue import GAMES
from rules.names import clean_name

TABLE_STATIC = Path(web.__file__).with_name("static")


class SilenceBody(Struct):
    silent: bodies.Switch
    table: Annotated[str | None, "a table's id, or null for every table"] = None


class NoticeBody(Struct):
    notice: Annotated[NoticeKind, "five-minutes or time"]


class MergeBody(Struct):
    names: Annotated[list[str], Meta(min_length=2, max_length=50), "a list of 2 to 50 names"]
    into: bodies.Text


class SplitBody(Struct):
    name: bodies.Text


def create_app(hall: Hall, host: str, access: Access, names: Sequence[str]) -> Flask:
    app = secured_app(__package__ or __name__, host, access, names)
    app.register_error_handler(StoreError, lambda error: ({"error": str(error)}, 507))

    @app.get("/")
    @viewer
    def screen() -> str:
        titles = {name: game.title for name, game in GAMES.items()}
        return render_template("hall.html", role=g.role.word, titles=titles)

    @app.get("/shared/<any('base.css', 'dom.js', 'events.js', 'icon.svg'):name>")
    @viewer
    def shared_with_tables(name: str) -> Response:
        return send_from_directory(TABLE_STATIC, name)

    @app.get("/api/tables")
    @viewer
    def tables() -> dict[str, Any]:
        return {"tables": hall.tables(), **hall.status()}

    @app.get("/api/events")
    @viewer
    def events() -> Response:
        stream = hall.feed.stream(lambda _: True, welcome_lasts(access), "pairs" in request.args)
        return event_response(hall.feed, stream, "hall")

    @app.get("/api/results")
    @viewer
    def results() -> dict[str, Any]:
        return hall.results()

    @app.get("/api/results.csv")
    @viewer
    def results_csv() -> Response:
        return _download("results", RESULT_COLUMNS, hall.standings.rows())

    @app.get("/api/standings.csv")
    @viewer
    def standings_csv() -> Response:
        return _download("standings", STANDING_COLUMNS, hall.standings.leading())

    @app.post("/api/results/clear")
    @owner
    def clear_results() -> dict[str, Any]:
        hall.clear_results()
        return hall.results()

    @app.post("/api/silent")
    @owner
    def silence() -> dict[str, Any]:
        body = bodies.read(SilenceBody)
        hall.silence(body.silent, body.table)
        return tables()

    @app.post("/api/notice")
    @owner
    def give_notice() -> dict[str, Any]:
        hall.give_notice(bodies.read(NoticeBody).notice)
        return tables()

    @app.post("/api/names/merge")
    @owner
    def merge_names() -> dict[str, Any]:
        body = bodies.read(MergeBody)
        hall.standings.merge(body.names, clean_name(body.into))
        hall.show_results()
        return hall.results()

    @app.post("/api/names/split")
    @owner
    def split_name() -> dict[str, Any]:
        hall.standings.split(bodies.read(SplitBody).name)
        hall.show_results()
        return hall.results()

    @app.post("/api/tables/<table_id>/remove")
    @owner
    def remove_table(table_id: str) -> dict[str, Any]:
        hall.remove(table_id)
        return tables()

    return app


def _download(what: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="dicewatch-hall-{what}.csv"'}
    return Response(as_csv(columns, rows), mimetype="text/csv", headers=headers)
