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


def test_the_pages_throw_follows_the_expression_and_states_its_limit(tmp_path):
    with served(tmp_path, DemoTray(1)) as app:
        client = Client(app.url)
        client.move("roll 30d6>=4")
        assert client.ask("/api/demo/throw", {}) == (
            400,
            {"error": "The demo throws 1 to 24 dice, not 30."},
        )
        assert client.ask("/api/demo/throw", {"mishap": ["fire"]})[0] == 400
        client.move("roll 2d20kh1+5")
        app.camera_loop.start()
        eventually(lambda: app.camera_loop.frame)
        client.ask("/api/demo/throw", {})
        eventually(lambda: app.table.state["dice"])
        assert app.table.state["kinds"] == ["d20", "d20"]
        assert str(max(app.table.state["dice"]) + 5) in app.table.state["say"]
