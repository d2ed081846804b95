"""Routes for setting a strip up: showing where its seats would be, and storing that."""

from typing import Annotated

from flask import Blueprint, abort
from msgspec import Struct

from pi_app.strip import pixels
from pi_app.strip.layout import SeatLayout
from pi_app.strip.lights import EVERY_LIGHT, ColourLights
from pi_app.strip.strip import Strip
from pi_app.web import bodies
from pi_app.web.roles import owner


class PreviewBody(Struct):
    """With no `end`, the preview is over."""

    end: Annotated[int | None, "the number of pixels in use"] = None
    pixel: Annotated[int | None, "a whole number"] = None


def blueprint(lights: ColourLights) -> Blueprint:
    routes = Blueprint("lights", __name__)

    def strip_called(name: str) -> Strip:
        if name not in lights.strips:
            abort(404, "The settings have no such strip. See [strip] and [wled] there.")
        return lights.strips[name]

    def layout_for(strip: Strip) -> SeatLayout:
        try:
            return bodies.read(SeatLayout).check(strip.settings.pixels)
        except ValueError as error:
            abort(400, str(error))

    @routes.get("/api/strips")
    @owner
    def strips() -> dict[str, object]:
        return {
            "strips": [
                {"name": name, "pixels": strip.settings.pixels}
                | strip.layout.as_json()
                | lights.status(name)
                for name, strip in lights.strips.items()
            ]
        }

    @routes.post("/api/strips/<name>")
    @owner
    def store(name: str) -> dict[str, object]:
        layout = layout_for(strip_called(name))
        try:
            lights.set_layout(name, layout)
        except OSError as error:
            abort(409, f"The seats were not saved: {error.strerror}.")
        return strips()

    @routes.post("/api/strips/<name>/preview")
    @owner
    def preview(name: str) -> dict[str, object]:
        strip, body = strip_called(name), bodies.read(PreviewBody)
        light, count, pixel = None, strip.settings.pixels, body.pixel
        if body != PreviewBody():
            light = pixels.paint(EVERY_LIGHT, layout_for(strip), count)
            if pixel is not None:
                if not 0 <= pixel < count:
                    abort(400, f'"pixel" must be a whole number from 0 to {count - 1}.')
                light[pixel] = 1
        strip.preview(light)
        return {}

    return routes
