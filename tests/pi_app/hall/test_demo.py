import random

import pytest

from pi_app.hall.demo import SEATINGS
from tests.brokers import published


@pytest.mark.slow
@pytest.mark.parametrize("name", SEATINGS)
def test_the_demos_players_finish_a_game_and_begin_another(tmp_path, mosquitto, name):
    with published(tmp_path / name, mosquitto.url, name) as demo:
        demo.table.start(*SEATINGS[name])
        chance = random.Random(0)
        assert any(demo.play(chance)["over"] for _ in range(150))
        assert not demo.play(chance)["over"]
