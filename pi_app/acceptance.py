"""What a new version must do before the installer lets it replace the working one."""

from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2

from vision.cameras import VideoFile
from vision.photos import load_photo
from vision.reader import Reader
from vision.reader.network import WEIGHTS
from vision.reading import Image

PICTURE = Path(__file__).parent / "appliance/known-dice.jpg"  # rendered: three d6s and a d12
VALUES = [2, 5, 6, 10]


def check(weights: Path = WEIGHTS) -> None:
    """Raises, or crashes as a library built for another processor does, unless all is well."""
    import onnxruntime  # after vision, which switches its telemetry off

    import pi_app.commands.serve  # noqa: F401 - and with it, all that the service needs

    for network in weights.rglob("*.onnx"):  # the reader loads some only when it meets a need
        onnxruntime.InferenceSession(network, providers=["CPUExecutionProvider"])
    reader, photo = Reader(weights), load_photo(PICTURE)
    for kind, image in (("picture", photo), ("video", _through_a_video(photo))):
        if (read := reader.read(image).values) != VALUES:
            raise SystemExit(f"A {kind} of {VALUES} was read as {read}.")


def _through_a_video(image: Image) -> Image:
    with TemporaryDirectory() as folder:
        path, size = f"{folder}/dice.mp4", (image.shape[1], image.shape[0])
        writer = cv2.VideoWriter(path, cv2.VideoWriter.fourcc(*"mp4v"), 30, size)
        for _ in range(3):
            writer.write(image)
        writer.release()
        with closing(VideoFile(path)) as video:
            return next(video.frames()).image
