"""Whole games, from a video file to the score and the buzzer."""

from itertools import chain

import pytest

from tests.simulated import player
from tests.tables import Client, eventually, served
from tests.videos import write_video
from vision.cameras import VideoFile, open_camera

pytestmark = pytest.mark.slow


def play(folder, camera, game, players, **options):
    """The state once the camera has run out, and each move that it made."""
    with served(folder / "data", camera) as app:
        app.table.start(game, players, options)
        app.camera_loop.start()
        assert app.camera_loop.wait(120)
        assert app.table.state["question"] is None
        return app.table.state, [move["move"] for move in app.table.moves(100)][::-1]


def filmed(folder, thrower, *films):
    images = (frame.image for frame in chain(thrower.wait(0.4), *films))
    return VideoFile(write_video(folder / "game.avi", images, thrower.studio.rate))


def turn(thrower, *values, wait=0.5):
    yield from thrower.throw(len(values), list(values))
    yield from thrower.wait(wait)
    yield from thrower.collect()


def test_hazard_from_a_real_webcam_to_the_buzzer(data, tmp_path):
    camera = open_camera(str(data / "clips/fabsousa-webcam/dice_roll.mp4"))
    with served(tmp_path, camera) as app:
        client = Client(app.url)
        client.start("hazard", ["Ann", "Bob"])
        before = client.get("/api/pins")["buzzer"]["pulses"]
        app.camera_loop.start()
        assert app.camera_loop.wait(60)
        assert [sorted(move["dice"]) for move in app.table.moves(9)] == [[4, 6], [2, 2]]
        state = client.get()
        assert (state["panel"]["chance"], state["turn"], state["question"]) == (4, "Ann", None)
        assert state["scores"] == {"Ann": 0, "Bob": 0}
        # Two beeps set the chance, and one notes the ten.
        eventually(lambda: client.get("/api/pins")["buzzer"]["pulses"] >= before + 3)


def test_a_real_first_throw_of_ship_captain_and_crew(data, tmp_path):
    camera = VideoFile(data / "clips/tuia-five-red-dice/tirada_2.mp4")
    state, moves = play(tmp_path, camera, "ship-captain-crew", ["Ann", "Bob"])
    assert [sorted(move.split()) for move in moves] == [list("12233")]
    assert state["turn"] == "Ann"


def test_a_game_of_hazard(tmp_path):
    ann = player(1)
    throws = [(3, 4), (2, 2), (5, 6), (1, 6), (4, 4), (2, 6), (1, 1), (5, 6)]
    camera = filmed(tmp_path, ann, *(turn(ann, *values) for values in throws))
    state, _ = play(tmp_path, camera, "hazard", ["Ann", "Bob"], **{"first-to": "2"})
    assert (state["scores"], state["winner"]) == ({"Ann": 2, "Bob": 1}, "Ann")


def test_a_game_of_beetle(tmp_path):
    thrower = player(2)
    anns, bobs = [6, 1, 3, 3, 3, 3, 3, 3, 4, 4, 2, 2, 5, 5], [1, 3, 6, 6, 2, 4, 4, 4, 5, 1, 5, 1, 6]
    throws = [*chain(*zip(anns, bobs, strict=False)), anns[-1]]
    camera = filmed(tmp_path, thrower, *(turn(thrower, value, wait=0.3) for value in throws))
    state, _ = play(tmp_path, camera, "beetle", ["Ann", "Bob"])
    assert (state["scores"], state["winner"]) == ({"Ann": 14, "Bob": 5}, "Ann")


@pytest.mark.parametrize("habit", ["left lying", "slid aside", "taken out"])
def test_a_game_of_ship_captain_and_crew(tmp_path, habit):
    thrower = player(3)

    def throw(kept, others):
        """Throw, set some dice aside, and pick the others up."""
        yield from thrower.throw(len(kept + others), kept + others)
        yield from thrower.wait(1.3)
        just_thrown = thrower.dice[-len(kept + others) :]
        for die in just_thrown[: len(kept)] if habit == "slid aside" else []:
            yield from thrower.slide(die, within=4)
        yield from thrower.collect(just_thrown[0 if habit == "taken out" else len(kept) :])

    films = [throw([6], [1, 2, 2, 4]), throw([5, 4], [1, 2]), throw([], [3, 3]), thrower.collect()]
    films += [throw([6, 5], [3, 3, 6]), throw([], [1, 1, 5]), throw([4], [6, 5])]
    camera = filmed(tmp_path, thrower, *films)
    state, moves = play(tmp_path, camera, "ship-captain-crew", ["Ann", "Bob"], **{"first-to": "1"})
    assert ["".join(sorted(move.split())) for move in moves] == [
        "12246",
        "1245",
        "33",
        "33566",
        "115",
        "456",
    ]
    assert (state["scores"], state["winner"]) == ({"Ann": 0, "Bob": 1}, "Bob")


def test_a_game_of_three_man(tmp_path):
    thrower = player(4)

    def roll_off():
        """One after the other, each into their own half of the tray."""
        for value, side in ((6, -1), (2, 1)):
            yield from thrower.throw(1, [value], half=side)
            yield from thrower.wait(1.4)
        yield from thrower.collect()

    films = [turn(thrower, 3, 4), turn(thrower, 1, 4), turn(thrower, 5, 5), roll_off()]
    camera = filmed(tmp_path, thrower, *films, turn(thrower, 1, 2))
    state, _ = play(tmp_path, camera, "three-man", ["Ann", "Bob"])
    assert (state["scores"], state["turn"]) == ({"Ann": 3, "Bob": 5}, "Ann")
