"""Routes by which the owner picks the camera."""

from flask import Blueprint, abort

from pi_app.camera.choice import CameraChoice
from pi_app.camera.loop import CameraLoop
from pi_app.web import bodies
from pi_app.web.roles import owner
from vision.cameras import CameraError


def blueprint(choice: CameraChoice, loop: CameraLoop) -> Blueprint:
    routes = Blueprint("cameras", __name__)

    @routes.get("/api/cameras")
    @owner
    def cameras() -> dict[str, object]:
        return {"cameras": [vars(each) for each in choice.look()], "chosen": choice.chosen.shown}

    @routes.post("/api/camera")
    @owner
    def choose() -> dict[str, object]:
        body = bodies.read()
        try:
            if "address" in body:
                choice.connect(bodies.text(body, "address"), loop)
            else:
                choice.pick(bodies.text(body, "source"), loop)
        except CameraError as error:
            abort(400, str(error))
        return {"chosen": choice.chosen.shown}

    return routes
