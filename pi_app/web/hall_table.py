"""Routes for a table among others: its name, and lifting a silence that its hall left behind."""

from flask import Blueprint
from msgspec import Struct

from pi_app.identity import Identity, IdentityError
from pi_app.mqtt.orders import HallOrders
from pi_app.table import State, Table
from pi_app.web import bodies
from pi_app.web.roles import owner


class NameBody(Struct):
    name: bodies.Text


def blueprint(table: Table, identity: Identity, orders: HallOrders | None) -> Blueprint:
    routes = Blueprint("hall_table", __name__)

    @routes.post("/api/name")
    @owner
    def rename() -> State | tuple[dict[str, str], int]:
        try:
            identity.rename(bodies.read(NameBody).name)
        except IdentityError as error:
            return {"error": str(error)}, 507
        return table.state

    @routes.post("/api/silent/lift")
    @owner
    def lift_silence() -> State:
        if orders:
            orders.lift()
        return table.state

    return routes
