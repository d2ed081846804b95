"""Throws that are watched again, filed with their answers, downloaded and deleted."""

import io
import shutil
import threading
import zipfile
from types import SimpleNamespace
from urllib.error import HTTPError
from urllib.request import urlopen

import numpy as np
import pytest

from pi_app.replays import Recorder, ReplayStore, recorder
from pi_app.storage.sighting import Sighting
from tests.replayed import after_a_throw
from tests.tables import Client
from vision.evaluation import read_labels, watch_clip
from vision.events import Event, Frame, Watched
from vision.watcher import Watcher

pytestmark = pytest.mark.slow


def downloaded(app, path, folder):
    app.table.catch_up()
    with urlopen(app.url.rstrip("/") + path) as response:
        zipfile.ZipFile(io.BytesIO(response.read())).extractall(folder)
    return read_labels(folder)


@pytest.mark.parametrize(
    ("count", "mishap", "answer", "called", "values"),
    [
        (2, None, "correct 1 1 1", "throw", [(1, 1)]),
        (3, None, "discard", "throw", []),
        (2, "cocked", "overrule 3 4", "void", [(3, 4)]),
    ],
)
def test_an_answered_throw_is_a_clip_that_gets_the_same_call(
    tmp_path, reader, count, mishap, answer, called, values
):
    with after_a_throw(tmp_path / "data", count, mishap) as app:
        app.table.move(answer)
        (label,) = downloaded(app, "/api/clips.zip", tmp_path / "download")
        (filed,) = Client(app.url).ask("/api/clips")[1]["clips"]
    assert [throw.values for throw in label.throws] == values
    (event,) = watch_clip(label, Watcher(reader))
    assert (event.kind, [die.value for die in event.reading.dice]) == (called, filed["read"])
    assert event.reading.sure == (answer.startswith("correct"))
    assert len(read_labels(tmp_path / "data/clips")) == 1


def test_any_recent_throw_can_be_downloaded_until_the_history_is_deleted(tmp_path):
    with after_a_throw(tmp_path / "data") as app:
        (move,) = app.table.moves(5)
        id = move["picture"].split("/")[-1].removesuffix(".jpg")
        (label,) = downloaded(app, f"/api/clips/{id}.zip", tmp_path / "download")
        assert list(label.throws[0].values) == sorted(move["dice"])
        app.table.move("correct 1 1 1")
        app.table.move("undo")
        app.table.catch_up()
        assert Client(app.url).ask("/api/clips")[1]["clips"] == []
        app.table.move("correct 1 1 1")
        app.table.delete_history()
        app.table.catch_up()
        with pytest.raises(HTTPError, match="404"):
            urlopen(f"{app.url.rstrip('/')}/api/replays/{id}")
    assert not [*(tmp_path / "data").rglob("*.mkv"), *(tmp_path / "data").rglob("*.msgpack")]


def test_a_full_disk_costs_only_the_clip(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10**8))
    with after_a_throw(tmp_path) as app:
        assert len(app.table.moves(5)) == 1
    assert "clip was not saved: the disk is nearly full" in caplog.text


def record(store, seconds, wait=True):
    """Noise, which is the worst for a JPEG, with never a rest."""
    taker, seen = Recorder(store), Sighting.of(Event("throw", 0))
    image = np.random.default_rng(0).integers(256, size=(480, 640, 3), dtype=np.uint8)
    for step in range(10 * seconds):
        taker.see(Frame(image, step / 10), is_idle=False)
        if wait:
            taker.catch_up()
    taker.cut(seen, Watched())
    return taker, seen.id


def test_memory_and_disk_are_capped(tmp_path):
    store = ReplayStore(tmp_path, recent_bytes=15_000_000)
    (first, old), (second, new) = record(store, 7), record(store, 7)
    first.catch_up()
    assert sum(len(shot.jpeg) for shot in second.find(new).shots[1:]) <= recorder.MOST_BYTES
    assert second.find(old) is None


def test_a_disk_that_hangs_does_not_hold_the_camera_up(tmp_path, monkeypatch):
    store, freed = ReplayStore(tmp_path), threading.Event()
    monkeypatch.setattr(store, "keep", lambda _: freed.wait(30))
    taker, _ = record(store, 1)
    for step in range(100):
        taker.see(Frame(np.zeros((480, 640, 3), np.uint8), 2 + step / 10), is_idle=False)
    assert len(taker._waiting) * 480 * 640 * 3 < 1.1 * recorder.MOST_WAITING
    freed.set()
