import os
from pathlib import Path

import cv2
import numpy as np
import pytest

from pi_app import settings
from vision.reader import Reader

ROOT = Path(__file__).resolve().parent.parent

os.environ["DICEWATCH_SETTINGS"] = str(settings.TEMPLATE)  # the defaults, never this user's own


def pytest_report_header():
    return f"NumPy {np.__version__}, OpenCV {cv2.__version__}"


@pytest.fixture(scope="session")
def data():
    """The folder of labelled photos and clips, which are not ours to ship."""
    folder = Path(os.environ.get("DICEWATCH_DATA") or ROOT.parent / "shared").resolve()
    if not (folder / "photos").is_dir() or not (folder / "clips").is_dir():
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up(f"no labelled photos and clips in {folder}: set DICEWATCH_DATA")
    return folder


@pytest.fixture(scope="session")
def reader():
    return Reader()
