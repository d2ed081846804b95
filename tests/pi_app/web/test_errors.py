from unittest.mock import Mock

import pytest

from tests.tables import Client, served

pytestmark = pytest.mark.slow


def test_an_unexpected_error_is_logged_with_its_traceback(tmp_path, monkeypatch, caplog):
    with served(tmp_path) as app:
        monkeypatch.setattr(app.table, "move", Mock(side_effect=ZeroDivisionError("a secret")))
        status, answer = Client(app.url).ask("/api/move", {"move": "3 4"})
    assert status == 500 and "secret" not in answer["error"]
    assert "Traceback" in caplog.text and "ZeroDivisionError: a secret" in caplog.text
