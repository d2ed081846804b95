"""From camera frames to dice and throws. Knows nothing of games, Flask or pins."""

import os

# onnxruntime reads this when it is imported. Without it, it reports home and leaves a device id.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
