import subprocess
from pathlib import Path

SCRIPT = Path(__file__).parents[2] / "deploy/spi.sh"


def test_the_boot_files_are_changed_once_and_keep_what_they_held(tmp_path):
    config, cmdline = tmp_path / "config.txt", tmp_path / "cmdline.txt"
    config.write_text("#dtparam=spi=on\n[cm5]\ndtoverlay=dwc2")
    cmdline.write_bytes(b"console=tty1 rootwait\r\n")
    for _ in range(2):
        subprocess.run([SCRIPT, tmp_path], check=True)
    assert cmdline.read_bytes() == b"console=tty1 rootwait spidev.bufsiz=32768\n"
    assert config.read_text().startswith("#dtparam=spi=on\n[cm5]\ndtoverlay=dwc2\n")
    assert config.read_text().count("[all]\ndtparam=spi=on\n") == 1
    assert config.read_text().endswith("[all]\n")
