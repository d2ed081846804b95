"""The route that names the table."""

from flask import Blueprint, abort
from msgspec import Struct

from pi_app.identity import Identity, IdentityError
from pi_app.table import State, Table
from pi_app.web import bodies
from pi_app.web.roles import owner


class Name(Struct):
    name: bodies.Text


def blueprint(table: Table, identity: Identity) -> Blueprint:
    routes = Blueprint("name", __name__)

    @routes.post("/api/name")
    @owner
    def rename() -> State:
        try:
            identity.rename(bodies.read(Name).name)
        except IdentityError as error:
            abort(507, str(error))
        return table.state

    return routes
