import pytest

from pi_app.app import open_table


@pytest.fixture
def reopen(tmp_path):
    """Opens the table in the test's data folder, closing the one opened before."""
    opened = []

    def reopen():
        if opened:
            opened.pop().close()
        opened.append(open_table(tmp_path))
        return opened[0]

    yield reopen
    if opened:
        opened.pop().close()


@pytest.fixture
def table(reopen):
    table = reopen()
    table.start("hazard", ["Ann", "Bob"])
    return table
