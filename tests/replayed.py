"""A served table at which the camera has just seen, and recorded, one throw."""

from contextlib import contextmanager

from tests.tables import served
from vision.demo import DemoTray
from vision.events import Frame


class Film:
    """One throw of the demo's, played as fast as the recorder can follow."""

    name = "a film"

    def __init__(self, count, mishap):
        self.tray, self.recorder = DemoTray(0), None
        self.tray.throw(count, mishap)

    def frames(self):
        for step in range(100):
            yield Frame(self.tray.picture(step / 20), step / 20)
            self.recorder.catch_up()

    def close(self):
        pass


@contextmanager
def after_a_throw(folder, count=2, mishap=None):
    with served(folder, film := Film(count, mishap)) as app:
        film.recorder = app.camera_loop.recorder
        app.table.start("hazard", ["Ann", "Bob"])
        app.camera_loop.start()
        assert app.camera_loop.wait(60)
        yield app
