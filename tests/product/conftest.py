import pytest

from tests.browser import chromium
from tests.tables import served


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def app(tmp_path):
    with served(tmp_path) as app:
        yield app
