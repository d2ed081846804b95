"""A hall with no hardware: a broker on loopback, and real tables whose players throw at random."""

import random
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from pi_app.hall.mosquitto import Mosquitto
from pi_app.identity import Identity
from pi_app.mqtt.orders import HallOrders
from pi_app.mqtt.publisher import Publisher
from pi_app.settings import Broker
from pi_app.storage.journal import Journal
from pi_app.storage.pictures import PictureStore
from pi_app.table import State, Table

SEATINGS: dict[str, tuple[str, Sequence[str], Mapping[str, str]]] = {
    "Amber": ("hazard", ["Ann", "Bob", "Cy"], {"first-to": "2"}),
    "Blue": ("ship-captain-crew", ["Dee", "Eli", "Flo", "Gus"], {"first-to": "1"}),
    "Green": ("beetle", ["Hal", "Ivy"], {}),
    "Red": ("three-man", ["Jo", "Kit", "Lou", "Max", "Ned"], {"unit": "points"}),
    "Violet": ("hazard", ["Oz", "Pat"], {"first-to": "3"}),
    "White": ("ship-captain-crew", ["Quin", "Roz", "Sam"], {"first-to": "2"}),
}
LONGEST_GAME = 120  # moves; Three Man has no end of its own
PACE = 0.4  # seconds between moves in the whole hall
FAULT_EVERY, FAULT_LASTS = 150, 40  # in such moves
FAULT = "No picture. Check the camera's cable. (A demonstration.)"


class DemoTable:
    """A real table, with its journal and its connection to the broker, but no camera or page."""

    def __init__(self, folder: Path, broker: Broker, name: str) -> None:
        self.table = Table(Journal(folder), PictureStore(folder))
        self.identity = Identity(folder, self.table, flag=name)
        self._parts = ExitStack()
        self._parts.callback(self.table.close)
        self.orders = HallOrders(folder, self.table)
        publisher = Publisher(broker, self.table, self.identity, folder, self.orders)
        self._parts.enter_context(self.table.attached(publisher))

    def play(self, chance: random.Random) -> State:
        """Make whatever move is due."""
        table, game = self.table, self.table.game
        if game.over:
            return table.move("rematch")
        if game.moves >= LONGEST_GAME:
            return table.move("end")
        if game.dice_wanted:
            dice = [chance.randint(1, 6) for _ in range(min(game.dice_wanted))]
            return table.move(" ".join(map(str, dice)))
        due = next(move for move in table.state["open_moves"] if move["group"] == "game")
        return table.move(due.get("example", due["move"]))

    def close(self) -> None:
        self._parts.close()


@contextmanager
def demo_tables(folder: Path) -> Iterator[Broker]:
    """Gives the broker, on which the tables play until the block ends."""
    with ExitStack() as parts:
        broker = Broker.parse(parts.enter_context(closing(Mosquitto(folder))).url)
        tables = []
        for name, seating in SEATINGS.items():
            tables.append(parts.enter_context(closing(DemoTable(folder / name, broker, name))))
            tables[-1].table.start(*seating)
        stop = threading.Event()
        players = threading.Thread(target=_play, args=[tables, stop], name="players", daemon=True)
        players.start()
        parts.callback(players.join)
        parts.callback(stop.set)
        yield broker


def _play(tables: Sequence[DemoTable], stop: threading.Event) -> None:
    """The last table's camera fails now and then, to show how a table calls for help."""
    chance, moves = random.Random(), 0
    while not stop.wait(PACE):
        moves += 1
        faulty = FAULT_LASTS <= moves % FAULT_EVERY < 2 * FAULT_LASTS
        if moves % FAULT_EVERY in (FAULT_LASTS, 2 * FAULT_LASTS):
            tables[-1].table.show_camera({"problem": FAULT if faulty else None})
        chance.choice(tables[:-1] if faulty else tables).play(chance)
