"""Routes for the box itself: dimming and trying its lights, and shutting it down."""

from typing import Annotated

from flask import Blueprint, abort
from msgspec import Meta, Struct

from pi_app.appliance import power
from pi_app.pins import Pins, describe
from pi_app.pins.dimmer import Dimmer
from pi_app.strip.lights import ColourLights
from pi_app.web import bodies
from pi_app.web.roles import owner


class BrightnessBody(Struct):
    brightness: Annotated[int, Meta(ge=0, le=100), "a whole number of per cent, up to 100"]


def blueprint(pins: Pins, dimmer: Dimmer, colours: ColourLights) -> Blueprint:
    routes = Blueprint("appliance", __name__)

    @routes.get("/api/appliance")
    @owner
    def appliance() -> dict[str, object]:
        return {
            "brightness": pins.brightness,
            "can_shut_down": power.can_shut_down(),
            "mock": pins.mock,
            "faults": {describe(name): why for name, why in dict(pins.faults).items()},
        }

    @routes.post("/api/brightness")
    @owner
    def dim() -> dict[str, object]:
        brightness = bodies.read(BrightnessBody).brightness
        dimmer.set(max(1, brightness))  # never quite dark: in silence the lights are all there is
        return appliance()

    @routes.post("/api/pins/try")
    @owner
    def try_pins() -> dict[str, object]:
        colours.try_out()
        if not pins.try_out(pins.outputs):
            abort(409, "The lights are being tried already.")
        return appliance()

    @routes.post("/api/shutdown")
    @owner
    def shut_down() -> dict[str, object]:
        try:
            power.shut_down()
        except power.PowerError as error:
            abort(409, str(error))
        return {"shutting_down": True}

    return routes
