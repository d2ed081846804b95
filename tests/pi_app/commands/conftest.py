import pytest
from click.testing import CliRunner

from pi_app.cli import cli


@pytest.fixture
def dicewatch():
    """Runs a command in this process, which spares loading OpenCV each time."""
    return lambda *args: CliRunner().invoke(cli, list(map(str, args)), catch_exceptions=False)
