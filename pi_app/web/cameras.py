"""Routes by which the owner picks the camera."""

from typing import Annotated

from flask import Blueprint, abort
from msgspec import Struct

from pi_app.camera.choice import CameraChoice
from pi_app.camera.invitation import CameraInvitation
from pi_app.camera.loop import CameraLoop
from pi_app.web import bodies
from pi_app.web.roles import owner
from vision.cameras import CameraError

NO_CHOICE = '"source" must be given, or else "address".'


class CameraBody(Struct):
    source: Annotated[str | None, "given, as a string"] = None
    address: Annotated[str | None, "given, as a string"] = None


def blueprint(choice: CameraChoice, loop: CameraLoop, invitation: CameraInvitation) -> Blueprint:
    routes = Blueprint("cameras", __name__)

    @routes.get("/api/cameras")
    @owner
    def cameras() -> dict[str, object]:
        return {"cameras": [vars(each) for each in choice.look()], "chosen": choice.chosen.shown}

    @routes.post("/api/camera")
    @owner
    def choose() -> dict[str, object]:
        body, was_phone = bodies.read(CameraBody), loop.phone
        try:
            if body.address is not None:
                choice.connect(body.address, loop)
            else:
                choice.pick(body.source or abort(400, NO_CHOICE), loop)
        except CameraError as error:
            abort(400, str(error))
        finally:
            if was_phone and not loop.phone:
                invitation.withdraw()
        return {"chosen": choice.chosen.shown}

    return routes
