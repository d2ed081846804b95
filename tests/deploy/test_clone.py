"""deploy/clone.sh, on a scratch folder that stands for a card."""

import json
import re
import subprocess
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "deploy/clone.sh"
HOTSPOT = {"format": 1, "name": "dicewatch-0000", "password": "abcd-efgh", "address": "10.42.0.1"}
RECORD = "etc/dicewatch/hotspot.json"
PROFILE = "etc/NetworkManager/system-connections/dicewatch-hotspot.nmconnection"
OWN = {f"var/lib/dicewatch/{name}" for name in ("table.json", "codes.json", "hall/codes.json")}
FILES = {
    RECORD: json.dumps(HOTSPOT),
    PROFILE: "[wifi]\nssid=dicewatch-0000\n[wifi-security]\npsk=abcd-efgh\n",
    "var/lib/dicewatch/journal.sqlite3": "games",
} | dict.fromkeys(OWN, "{}")


def put(card, files):
    for name, text in files.items():
        (card / name).parent.mkdir(parents=True, exist_ok=True)
        (card / name).write_text(text)


def start(card, serial, *flags):
    """Start the card in the Pi with that serial number, and give what it then holds."""
    if serial:
        put(card, {"sys/firmware/devicetree/base/serial-number": f"{serial}\0"})
    # The real sync would wait for everything that the other tests have written.
    command = ["bash", "-c", 'sync() { :; }; . "$0"', SCRIPT, *flags]
    subprocess.run(command, env={"PATH": "/usr/bin:/bin", "DICEWATCH_ROOT": card}, check=True)
    return {name: (card / name).read_text() for name in FILES if (card / name).exists()}


@pytest.fixture
def card(tmp_path):
    put(tmp_path, FILES)
    return tmp_path


def test_a_card_that_stays_in_its_pi_or_is_in_none_keeps_everything(card):
    assert start(card, None) == FILES
    assert start(card, "aa", "--remember") == FILES
    assert start(card, "aa") == FILES


def test_a_card_in_another_pi_becomes_a_new_table_once(card):
    start(card, "aa", "--remember")
    cloned = start(card, "bb")
    assert set(cloned) == set(FILES) - OWN
    name = json.loads(cloned[RECORD])["name"]
    assert re.fullmatch("dicewatch-[a-z2-9]{4}", name)
    assert json.loads(cloned[RECORD]) == HOTSPOT | {"name": name}
    assert cloned[PROFILE] == FILES[PROFILE].replace("dicewatch-0000", name)
    put(card, dict.fromkeys(OWN, "new"))
    assert start(card, "bb") == cloned | dict.fromkeys(OWN, "new")


def test_an_image_that_was_built_off_a_pi_is_renewed_even_with_no_hotspot(card):
    (card / RECORD).unlink()
    start(card, None, "--remember")
    assert not OWN & set(start(card, "aa"))
