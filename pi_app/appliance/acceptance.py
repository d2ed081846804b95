"""What a new version must do before the installer lets it replace the working one."""

from pathlib import Path

from vision.photos import load_photo
from vision.reader import Reader
from vision.reader.network import WEIGHTS

PICTURE = Path(__file__).with_name("known-dice.jpg")  # rendered: three with pips, and a d12
VALUES = [2, 5, 6, 10]


def check(weights: Path = WEIGHTS) -> None:
    """Raises, or crashes as a library built for another processor does, unless all is well."""
    import onnxruntime  # after vision, which switches its telemetry off

    import pi_app.commands.serve  # noqa: F401 - and with it, all that the service needs
    import vision.cameras.decoder  # noqa: F401

    for network in weights.rglob("*.onnx"):  # the reader loads some only when it meets a need
        onnxruntime.InferenceSession(network, providers=["CPUExecutionProvider"])
    read = sorted(die.value or 0 for die in Reader(weights).read(load_photo(PICTURE)).dice)
    if read != VALUES:
        raise SystemExit(f"A picture of {VALUES} was read as {read}.")
