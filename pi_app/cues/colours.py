"""Every colour that means something. The strip, the page and the printed cards all read it here."""

LIGHT_COLOURS = {
    "red": "#ff2a2a",
    "yellow": "#ffe000",
    "green": "#20ff40",
    "cyan": "#00f0ff",
    "blue": "#2850ff",
    "magenta": "#ff30ff",
    "white": "#ffffff",
}

# Neighbours are 150° apart in hue, and each colour is light enough to carry dark text.
SEAT_COLOURS = (
    *("#ffc53d", "#3dd8ff", "#ff4d82", "#3dff64", "#ce5cff", "#d8ff3d"),
    *("#5287ff", "#ff6a45", "#3dffc5", "#ff4ddb", "#77ff3d", "#8566ff"),
)


def seat_colour(seat: int) -> str:
    """Seats count from 1, and the colours repeat after the twelfth."""
    return SEAT_COLOURS[(seat - 1) % len(SEAT_COLOURS)]


def stylesheet() -> str:
    seats = "".join(f"--seat-{n}:{colour};" for n, colour in enumerate(SEAT_COLOURS, 1))
    lights = "".join(f"--light-{name}:{colour};" for name, colour in LIGHT_COLOURS.items())
    glows = (f'[data-colour="{name}"]{{--glow:var(--light-{name})}}' for name in LIGHT_COLOURS)
    return "\n".join([f":root{{{seats}{lights}}}", *glows, ""])
