import shutil

import pytest

from pi_app import acceptance
from vision.reader.network import WEIGHTS

pytestmark = pytest.mark.slow


def test_this_version_passes_the_installers_check():
    acceptance.check()


@pytest.mark.parametrize("network", sorted(path.name for path in WEIGHTS.glob("*.onnx")))
def test_a_damaged_network_fails_it(tmp_path, network):
    weights = shutil.copytree(WEIGHTS, tmp_path / "weights")
    (weights / network).write_bytes((WEIGHTS / network).read_bytes()[:1000])
    with pytest.raises(Exception, match=network):
        acceptance.check(weights)


def test_a_wrong_reading_fails_it(monkeypatch):
    monkeypatch.setattr(acceptance, "VALUES", [1, 5, 6, 10])
    with pytest.raises(SystemExit, match=r"was read as \[2, 5, 6, 10\]"):
        acceptance.check()


def test_a_decoder_that_cannot_open_video_fails_it(monkeypatch):
    monkeypatch.setattr("vision.cameras.decoder.ANY_TAGS", {"unknown_to_pyav": True})
    with pytest.raises(TypeError, match="unknown_to_pyav"):
        acceptance.check()
