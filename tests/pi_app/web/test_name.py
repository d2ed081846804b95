"""A table's id and name: from the settings, the flag and the page."""

import json
from unittest.mock import Mock

import pytest

from pi_app.identity import Identity, IdentityError
from tests.tables import Client, served


def test_the_id_lasts_and_the_latest_name_wins(tmp_path, table):
    def name_at_start(**given):
        assert Identity(tmp_path, table, **given).id == first.id
        return table.state["table"]

    first = Identity(tmp_path, table)
    assert table.state["table"] is None and first.label == f"Table {first.id[:4]}"
    assert name_at_start(setting="Red") == "Red"
    Identity(tmp_path, table, setting="Red").rename("  By the\tdoor ")
    assert name_at_start(setting="Red") == "By the door"
    assert name_at_start(setting="Blue") == "Blue"
    assert name_at_start(setting="Blue", flag="Green") == "Green"


def test_a_damaged_file_gives_a_new_id_and_a_newer_one_is_left_alone(tmp_path, table, caplog):
    file, seen = tmp_path / "table.json", {Identity(tmp_path, table).id}
    for damage in ("", "[]", json.dumps(json.loads(file.read_text()) | {"id": "a/#"})):
        file.write_text(damage)
        seen.add(Identity(tmp_path, table).id)
    assert len(seen) == 4 and "is damaged" in caplog.text
    file.write_text('{"format": 2}')
    with pytest.raises(IdentityError, match="newer dicewatch"):
        Identity(tmp_path, table)
    assert file.read_text() == '{"format": 2}'


@pytest.mark.slow
def test_a_name_from_the_page_is_kept_and_is_in_the_results(tmp_path):
    with served(tmp_path) as app:
        client = Client(app.url)
        assert client.ask("/api/name", {"name": "Zoë's"})[1]["table"] == "Zoë's"
        for wrong in (7, "x" * 41, "a\0b"):
            assert client.ask("/api/name", {"name": wrong})[0] == 400
    with served(tmp_path) as app:
        client = Client(app.url)
        client.start()
        with client.open("/api/results.csv") as response:
            assert "Zoë's" in response.read().decode()
        assert client.ask("/api/name", {"name": ""})[1]["table"] is None


@pytest.mark.slow
def test_a_name_that_cannot_be_saved_is_refused_with_the_cause(tmp_path, monkeypatch):
    with served(tmp_path) as app:
        monkeypatch.setattr("os.fsync", Mock(side_effect=OSError(28, "No space left on device")))
        status, answer = Client(app.url).ask("/api/name", {"name": "Red"})
        assert (status, app.table.state["table"]) == (507, None) and "No space" in answer["error"]
