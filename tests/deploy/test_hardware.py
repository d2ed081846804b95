"""hardware.md and its diagrams say what the code does."""

import re
from pathlib import Path
from xml.etree import ElementTree

from gpiozero.pins.mock import MockFactory

from pi_app.pins.wiring import BUTTON, BUZZER, HEADER, STRIP, USUAL

ROOT = Path(__file__).parents[2]
IN_CODE = {name: (pin, HEADER[pin]) for name, pin in USUAL.items()}


def test_the_pin_table_gives_the_defaults():
    text = (ROOT / "hardware.md").read_text("utf-8")
    rows = re.findall(r"^\| `(\w+)` \|[^|]+\| (\d+) \| (\d+) \|", text, re.MULTILINE)
    assert [(name, (int(pin), int(place))) for name, pin, place in rows] == list(IN_CODE.items())


def test_the_diagram_gives_the_defaults():
    labels = ElementTree.parse(ROOT / "docs/wiring.svg").findall(".//*[@data-header]")
    drawn = {
        label.get("id"): (int(label.text.removeprefix("GPIO")), int(label.get("data-header")))
        for label in labels
    }
    assert drawn == IN_CODE


def test_header_numbers_agree_with_gpiozero():
    header = MockFactory().board_info.headers["J8"].pins
    assert {pin: header[place].name for pin, place in HEADER.items()} == {
        pin: f"GPIO{pin}" for pin in range(2, 28)
    }


def test_the_strip_builds_table_and_diagram_name_each_pin_rightly():
    header = MockFactory().board_info.headers["J8"].pins
    text = (ROOT / "hardware.md").read_text("utf-8")
    listed = {int(place): name for place, name in re.findall(r"^\| (\d+) \| (\w+) \|", text, re.M)}
    labels = ElementTree.parse(ROOT / "docs/wiring-strip.svg").findall(".//*[@data-header]")
    assert listed == {int(label.get("data-header")): label.text for label in labels}
    assert listed == {place: header[place].name for place in listed}
    parts = {label.get("id"): label.text for label in labels if label.get("id")}
    assert parts == {"buzzer": f"GPIO{BUZZER}", "button": f"GPIO{BUTTON}", "strip": f"GPIO{STRIP}"}
