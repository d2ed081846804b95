import shutil
import subprocess

import cv2
import numpy as np
import pytest
from click.testing import CliRunner

from pi_app.cli import cli
from vision.calibration import markers, mat, sheets
from vision.calibration.fitting import laid, lay

PIXELS = 5  # to a millimetre


@pytest.mark.slow
@pytest.mark.parametrize(
    ("paper", "size", "seats", "expected"),
    [
        ("A4", (210, 297), 6, [[0], [1, 2], [3, 4], [5, 6]]),
        ("letter", (215.9, 279.4), 1, [[0], [1]]),
    ],
)
def test_the_pdf_is_true_to_scale(tmp_path, paper, size, seats, expected):
    if not shutil.which("pdftoppm"):
        pytest.skip("pdftoppm is not installed (poppler-utils)")
    pdf = str(tmp_path / "mat.pdf")
    result = CliRunner().invoke(cli, ["mat", pdf, "--paper", paper, "--seats", str(seats)])
    assert result.exit_code == 0
    subprocess.run(["pdftoppm", "-r", str(25.4 * PIXELS), pdf, tmp_path / "page"], check=True)
    pages = [cv2.imread(str(path)) for path in sorted(tmp_path.glob("page*"))]

    assert [list(markers.find(page)) for page in pages] == expected
    for page in pages:
        assert np.divide(page.shape[1::-1], PIXELS) == pytest.approx(size, abs=0.3)
        ink = np.argwhere(page[..., 0] < 200) / PIXELS
        assert ink.min() > 10 and (size[::-1] - ink.max(axis=0)).min() > 10  # printers' margins
        for sheet, seen in markers.find(page).items():
            assert len(seen.pixels) == (32 if sheet == sheets.TRAY else 16)
            on_paper = seen.pixels / (PIXELS, -PIXELS)
            place = laid(sheet, *lay(seen.places, on_paper))
            assert place.to_table(seen.places) == pytest.approx(on_paper, abs=0.3)
            assert place.facing == pytest.approx((0, 1), abs=0.01)

    ticks = pages[0][round((size[1] / 2 + 123) * PIXELS), : round((size[0] / 2 + 20) * PIXELS), 0]
    assert np.ptp(np.flatnonzero(ticks < 200)) / PIXELS == pytest.approx(mat.RULER, abs=0.4)


def test_a_file_is_not_replaced_unasked(tmp_path):
    file = tmp_path / "notes.pdf"
    file.write_text("mine")
    result = CliRunner().invoke(cli, ["mat", str(file)])
    assert (result.exit_code, file.read_text()) == (1, "mine")
    assert "--force" in result.stderr
