"""What the demo throws, as the real reader and watcher see it."""

import pytest

from tests.tables import Client, eventually, served
from vision.demo import DemoTray
from vision.events import Frame
from vision.watcher import Watcher

pytestmark = pytest.mark.slow

AT_REST = 600  # seconds after the demo began


@pytest.mark.parametrize(
    "kinds", [["d6"] * 24, ["d4", "d6", "d8", "d10", "d100", "d12", "d20"], ["d20"] * 12]
)
def test_it_throws_the_dice_that_are_asked_for(reader, kinds):
    tray = DemoTray(1)
    tray.throw(kinds)
    assert sorted(die.kind for die in reader.read(tray.picture(AT_REST)).dice) == sorted(kinds)


@pytest.mark.parametrize(
    ("mishap", "called"), [("cocked", "void"), ("stacked", "void"), ("fallen", "fallen")]
)
def test_a_mishap_is_called(reader, mishap, called):
    tray, watcher = DemoTray(0), Watcher(reader)
    tray.throw(2, mishap)
    watcher.expected = (2,)
    frames = (Frame(tray.picture(step / 25), step / 25) for step in range(150))
    kinds = [event.kind for frame in frames for event in watcher.see(frame)]
    assert [kind for kind in kinds if kind != "stacked"] == [called]


@pytest.mark.parametrize(
    ("way", "cup", "called"), [("placed", 0, "offer"), ("cup", 0, "offer"), ("cup", 1, "throw")]
)
@pytest.mark.parametrize("count", [1, 5])
def test_dice_that_do_not_roll_are_offered_unless_a_cup_is_used(reader, way, cup, called, count):
    tray, watcher = DemoTray(0), Watcher(reader, cup)
    tray.throw(count, way)
    watcher.expected = (count,)
    frames = (Frame(tray.picture(step / 25), step / 25) for step in range(140))
    (event,) = [event for frame in frames for event in watcher.see(frame)]
    assert (event.kind, event.reading.sure) == (called, True)
    assert event.reading.values == reader.read(tray.picture(AT_REST)).values


def test_the_pages_throw_follows_the_expression(tmp_path):
    with served(tmp_path, DemoTray(1)) as app:
        client = Client(app.url)
        assert client.ask("/api/demo/throw", {"mishap": ["fire"]})[0] == 400
        client.move("roll 2d20kh1+5")
        app.camera_loop.start()
        eventually(lambda: app.camera_loop.frame)
        client.ask("/api/demo/throw", {})
        eventually(lambda: app.table.state["dice"])
        assert app.table.state["kinds"] == ["d20", "d20"]
        assert str(max(app.table.state["dice"]) + 5) in app.table.state["say"]


def test_the_pages_throw_has_as_many_dice_as_are_wanted(tmp_path, monkeypatch):
    counts = []
    monkeypatch.setattr(DemoTray, "throw", lambda _, kinds, *__: counts.append(len(kinds)))
    with served(tmp_path, DemoTray(1)) as app:
        client = Client(app.url)
        for game, moves in [
            ("free-roll", ["roll 30d6>=4", "1 " * 24, "roll 4d6r1", "1 1 5 6"]),
            ("farkle", ["1 1 5 2 3 3", "keep 1", "end", "roll 3d20"]),
        ]:
            client.start(game)
            for move in moves:
                client.move(move)
                assert client.ask("/api/demo/throw", {})[0] == 200
    assert counts == [24, 6, 4, 2, 3, 5, 2, 3]


def test_dice_that_are_kept_stay_in_the_tray(reader):
    tray = DemoTray(2)
    tray.throw(5)
    before = reader.read(tray.picture(AT_REST)).dice
    tray._began -= AT_REST  # so that they have long been at rest
    tray.throw(3, keep=[die.value for die in before[:2]])
    between, after = (reader.read(tray.picture(at)).values for at in (AT_REST, 2 * AT_REST))
    assert (between, len(after)) == (sorted(die.value for die in before[:2]), 5)
