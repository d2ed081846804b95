"""The route that names the table."""

from flask import Blueprint, abort

from pi_app.identity import Identity, IdentityError
from pi_app.table import State, Table
from pi_app.web import bodies
from pi_app.web.roles import owner


def blueprint(table: Table, identity: Identity) -> Blueprint:
    routes = Blueprint("name", __name__)

    @routes.post("/api/name")
    @owner
    def rename() -> State:
        try:
            identity.rename(bodies.text(bodies.read(), "name"))
        except IdentityError as error:
            abort(507, str(error))
        return table.state

    return routes
