"""Routes for watching a throw again, and for the owner to download clips."""

import io
import secrets
import zipfile
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import msgspec
from flask import Blueprint, Response, abort

from pi_app.replays import Recorder
from pi_app.web.roles import owner, viewer

GONE = "The camera's clip of that throw is not kept."


def blueprint(recorder: Recorder) -> Blueprint:
    routes = Blueprint("replays", __name__)

    @routes.get("/api/replays/<id>")
    @viewer
    def replay(id: str) -> Response:
        """A form, which a browser can take apart: `about`, and then each `shot` as a JPEG."""
        found, boundary = recorder.find(id) or abort(404, GONE), secrets.token_hex(16)
        shots = found.shots[1:]
        times = [shot.at - shots[0].at for shot in shots]
        about = msgspec.json.encode(
            {"times": times, "size": found.photo_size, "dice": found.dice, "area": found.area}
        )
        head = f"--{boundary}\r\nContent-Disposition: form-data; name=".encode()
        parts = [head + b'"about"\r\n\r\n' + about]
        as_file = b'"shot"; filename="shot.jpg"\r\nContent-Type: image/jpeg\r\n\r\n'
        parts += [head + as_file + shot.jpeg for shot in shots]
        body = b"\r\n".join([*parts, f"--{boundary}--\r\n".encode()])
        return Response(body, content_type=f"multipart/form-data; boundary={boundary}")

    @routes.get("/api/clips")
    @owner
    def clips() -> dict[str, Any]:
        recorder.catch_up()
        return {"clips": recorder.store.labels()[::-1]}

    @routes.get("/api/clips.zip")
    @routes.get("/api/clips/<id>.zip")
    @owner
    def download(id: str | None = None) -> Response:
        recorder.catch_up()
        files = recorder.store.files(id)
        first = next(files, None) or abort(404, GONE if id else "No clip has been kept.")
        name = f"dicewatch-{'throw-' + first[0].removesuffix('.mkv') if id else 'throws'}"
        headers = {"Content-Disposition": f'attachment; filename="{name}.zip"'}
        zipped = _zipped(name, chain([first], files))
        return Response(zipped, mimetype="application/zip", headers=headers)

    return routes


class Pipe(io.RawIOBase):
    """A file that cannot seek, so that a zip file can be sent while it is being written."""

    def __init__(self) -> None:
        self.written: list[bytes] = []

    def write(self, data: Any) -> int:
        self.written.append(bytes(data))
        return len(data)


def _zipped(folder: str, files: Iterable[tuple[str, bytes]]) -> Iterator[bytes]:
    pipe = Pipe()
    with zipfile.ZipFile(pipe, "w") as archive:
        for name, content in files:
            archive.writestr(f"{folder}/{name}", content)
            yield from pipe.written
            pipe.written.clear()
    yield from pipe.written
