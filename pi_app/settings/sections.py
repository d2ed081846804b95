"""Each section's keys, and what each key takes."""

from pi_app.mqtt.broker import Broker
from pi_app.pins import wiring
from pi_app.settings.values import SWITCH, Rule, number, optional, origins, text, word
from pi_app.strip import settings as strip
from rules.names import clean_name


def wled_host(given: str) -> str:
    strip.parse_address(given)
    return given


PERCENT = number("a whole number from 1 to 100", range(1, 101), "%")
PIXELS = {
    "pixels": number("a number from 2 to 490", strip.PIXELS),
    "brightness": PERCENT,
    "milliamps": number("a number from 20 to 20000", strip.MILLIAMPS, "ma"),
}
PIN = number('a BCM number from 2 to 27, or "none"', wiring.USABLE, "gpio|bcm", "none")
RULES: dict[str, dict[str, Rule]] = {
    "table": {
        "name": optional("a name in quotes", clean_name),
        "cup": SWITCH,
        "logo": number('the face that has a logo, 1 to 6, or "none"', range(1, 7), nothing="none"),
    },
    "camera": {
        "source": text('"auto", "pi", "usb:0", "demo" or a URL, in quotes'),
        "mains": number('50, 60 or "none"', (50, 60), "hz", "none"),
        "focus": number('"auto", or 5 to 500 centimetres', range(5, 501), "cm", "auto"),
        "width": number('"auto", or 320 to 4096 pixels', range(320, 4097), "px", "auto"),
        "exposure": word(
            '"normal", "darker" or "brighter"', {"normal": 0, "darker": -1, "brighter": 1}
        ),
        "upside_down": SWITCH,
    },
    "lights": {"brightness": PERCENT},
    "strip": {
        "kind": word(
            '"ws2812", "sk6812", "sk6812-rgbw" or "none"',
            {kind: kind for kind in (*strip.KINDS, "none")},
        ),
        "order": word('"grb" or "rgb"', {order: order for order in strip.ORDERS}),
        **PIXELS,
    },
    "wled": {"host": optional('"HOST", "HOST:PORT" or "none"', wled_host), **PIXELS},
    "buzzer": {"kind": word('"active" or "passive"', {"active": "active", "passive": "passive"})},
    "pins": dict.fromkeys(wiring.USUAL, PIN),
    "page": {
        "host": text('an address of this machine, such as "0.0.0.0"'),
        "port": number("a number from 1 to 65535", range(1, 65536)),
        "origins": Rule('a list of sites, such as ["https://example.org"]', origins),
    },
    "mqtt": {"url": optional('a broker\'s URL, or "none"', Broker.parse)},
}
