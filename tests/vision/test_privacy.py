import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow

READ = """
import numpy
from vision.reader import Reader
Reader().read(numpy.zeros((240, 320, 3), "uint8"))
"""


def test_reading_leaves_no_telemetry_id_in_the_home_folder(tmp_path):
    # CI and the test run's own setting would switch it off for the wrong reason.
    kept = {name: value for name, value in os.environ.items() if name in ("PATH", "PYTHONPATH")}
    subprocess.run([sys.executable, "-c", READ], env=kept | {"HOME": str(tmp_path)}, check=True)
    assert list(tmp_path.iterdir()) == []
