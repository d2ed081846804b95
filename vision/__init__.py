"""From camera frames to dice and throws. Knows nothing of games, Flask or pins."""

import os

# onnxruntime reads this when it is imported. Without it, it reports home and leaves a device id.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

from vision.moved import keep_old_paths

keep_old_paths(
    __name__,
    {
        "crops": "reader.crops",
        "describing": "reader.describing",
        "detector": "reader.detector",
        "faces": "reader.outputs",
        "hands": "watcher.hands",
        "network": "reader.network",
        "numerals": "reader.numerals",
        "piles": "watcher.piles",
        "plumb": "reader.vertical",
        "searching": "reader.searching",
        "squaring": "reader.squaring",
        "stance": "reader.stance",
        "throws": "watcher.released",
        "towers": "reader.towers",
        "tracks": "watcher.released",
        "tray": "watcher.tray",
    },
)
