"""Routes for past games, and CSV that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from flask import Blueprint, Response

from pi_app.storage.journal import HISTORY_COLUMNS
from pi_app.table import State, Table
from pi_app.web import bodies
from pi_app.web.roles import owner, player

# Where a spreadsheet would see a formula begin. Some locales split cells at semicolons.
FORMULA = re.compile(r"(?:^|(?<=;))(?=[\s\"]*[-=+@\uff0d\uff1d\uff0b\uff20])")


def blueprint(table: Table) -> Blueprint:
    routes = Blueprint("history", __name__)

    @routes.get("/api/players")
    @player
    def recent_players() -> dict[str, Any]:
        last = [name for game in table.games(1) for name in game["players"]]
        return {"players": table.recent_players(), "last": last}

    @routes.get("/api/history")
    @player
    def games() -> dict[str, Any]:
        return {"games": table.games(*bodies.paging())}

    @routes.get("/api/history.csv")
    @player
    def download() -> Response:
        headers = {"Content-Disposition": 'attachment; filename="dicewatch-history.csv"'}
        rows = as_csv(HISTORY_COLUMNS, table.history())
        return Response(rows, mimetype="text/csv", headers=headers)

    @routes.post("/api/history/delete")
    @owner
    def delete() -> State:
        return table.delete_history()

    return routes


def as_csv(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    page = io.StringIO()
    page.write("\N{BYTE ORDER MARK}")  # without it, Excel garbles names that are not ASCII
    writer = csv.writer(page)
    writer.writerow(columns)
    for row in rows:
        writer.writerow(FORMULA.sub("'", str(cell)) for cell in row)
        if page.tell() > 32_000:
            yield page.getvalue()
            page.seek(0)
            page.truncate()
    yield page.getvalue()
