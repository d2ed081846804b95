"""Routes for the box itself: dimming and trying its lights, and shutting it down."""

from flask import Blueprint, abort

from pi_app.appliance import power
from pi_app.pins import Pins, describe
from pi_app.pins.dimmer import Dimmer
from pi_app.web import bodies
from pi_app.web.roles import owner


def routes(pins: Pins, dimmer: Dimmer) -> Blueprint:
    blueprint = Blueprint("appliance", __name__)

    @blueprint.get("/api/appliance")
    @owner
    def appliance() -> dict[str, object]:
        return {
            "brightness": pins.brightness,
            "can_shut_down": power.can_shut_down(),
            "mock": pins.mock,
            "faults": {describe(name): why for name, why in dict(pins.faults).items()},
        }

    @blueprint.post("/api/brightness")
    @owner
    def dim() -> dict[str, object]:
        brightness = bodies.read().get("brightness")
        if type(brightness) is not int or not 0 <= brightness <= 100:
            abort(400, 'Give "brightness" as a whole number of per cent, up to 100.')
        dimmer.set(max(1, brightness))  # never quite dark: in silence the lights are all there is
        return appliance()

    @blueprint.post("/api/pins/try")
    @owner
    def try_pins() -> dict[str, object]:
        if not pins.try_out(pins.outputs):
            abort(409, "The lights are being tried already.")
        return appliance()

    @blueprint.post("/api/shutdown")
    @owner
    def shut_down() -> dict[str, object]:
        try:
            power.shut_down()
        except power.PowerError as error:
            abort(409, str(error))
        return {"shutting_down": True}

    return blueprint
