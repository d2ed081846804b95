"""Renders the pictures for the demo's game of DICE: the table, each seat's dice, and its hand.

Run as `python -m training.simulation.demo_stations_art`.
"""

import cv2
import numpy as np

from pi_app.calibration.mat import LIGHTS
from training.render import colours, decals, dice, numerals, surfaces
from training.render.bodies import Array, Body, Random, yaw
from training.render.hands import Hand
from training.render.stage import LIGHT, draw
from training.simulation.gaming_table import MM, cutout, heading, lay_cards, view_of
from training.stacking.hands import showing
from vision.demo.sprites import ART
from vision.demo.stations import CAST, HAND_SPRITE, HAND_ZOOM, POSE, SPRITE, STATIONS, hand_file
from vision.geometry import Station

VIEW = view_of(POSE)
HUES = (0.0, 0.6, 0.33, 0.78, 0.07, 0.5)
SKINS = ((0.35, 0.85), (0.55, 0.4), (0.42, 0.7), (0.3, 0.9), (0.5, 0.55), (0.4, 0.8))
LAMP = np.array(
    [((-0.3, 0.25, 0.92), (0.7, -0.5, 0.51), (0.6, 0, 0.8), 0.45, 0.2, 0.48, 0.05, 0.3, 0, 0)],
    LIGHT,
)


def _sprite(bodies: list[Body], point: Array, side: int, shrink: int = 1) -> tuple[Array, Array]:
    """Bodies on nothing, centred on a point: with their shadow, and without."""
    x, y = (VIEW.project(point) - side * shrink / 2).round().astype(int).tolist()
    view = cutout(VIEW, (x, y, x + side * shrink, y + side * shrink), shrink)
    picture, owners = draw(
        view, np.full((side, side, 3), 150, np.uint8), bodies, LAMP, decals.atlas()
    )
    solid = cv2.GaussianBlur((owners >= 0).astype("f4"), (3, 3), 0.45)
    shadow = (149 - picture[..., 0].astype("f4")).clip(0) / 150 * (owners < 0)
    colour = picture * (owners >= 0)[..., None]
    return (
        np.dstack([colour, np.maximum(solid, shadow) * 255]).astype(np.uint8),
        np.dstack([picture, solid * 255]).astype(np.uint8),
    )


def _die(rng: Random, station: Station, kind: str) -> Array:
    if kind == "anchor":
        die, colour, ink = dice.pipped(np.random.default_rng(1)), np.array([0.8, 0.88, 0.92]), 0.01
        dice.show(rng, die, station.seat)
    else:
        die, colour, ink = (
            numerals.numbered(rng, kind),
            colours.hsv(HUES[station.seat - 1], 0.8, 0.7),
            0.9,
        )
        while die["faces"] != int(kind[1:]):
            die = numerals.numbered(rng, kind)
    die["colour"], die["ink"], die["decal_ink"], die["gloss"] = colour**2, ink, ink, 0.4
    die["vein_contrast"] = die["clear"] = die["metal"] = die["rim"] = die["pip_metal"] = 0
    die["turn"] = heading(station) @ yaw(rng.uniform(0, 7) * (die["faces"] != 6)) @ die["turn"]
    die["centre"][:2] = np.divide(station.anchor, MM)
    return np.vstack(_sprite([die], die["centre"], SPRITE))


def _hand(station: Station, pose: str) -> Array:
    skin = colours.hsv(0.055, *SKINS[station.seat - 1]) ** 2
    hand = Hand(skin, colours.hsv(HUES[station.seat - 1], 0.45, 0.4) ** 2, 0.9, 0.06, 1)
    point, along = np.array([*station.anchor, 24]) / MM, heading(station)[:, 1]
    grip, curl = (along * -1 + (0, 0, 2.5), 0.85) if pose == "pinch" else (along + (0, 0, 2), 0.08)
    bearing = float(np.arctan2(along[1], along[0]))
    if pose.isdigit():
        tip = point + along * (0.3 + 0.6 * (pose == "5"))
        limbs, _ = showing(np.random.default_rng(0), hand, int(pose), tip, bearing, plainly=True)
    else:
        limbs = hand.posed(point + grip, bearing, curl)
    return _sprite(limbs, point, HAND_SPRITE, HAND_ZOOM)[0]


def main() -> None:
    rng = np.random.default_rng(0)
    grain = 1 + 0.05 * surfaces.cloud(rng, 90, 14) + 0.03 * surfaces.cloud(rng, 220, 6)
    wood = (colours.hsv(0.07, 0.6, 0.4) * 255 * grain[..., None]).astype(np.uint8)
    table = VIEW.lay(wood, 20, np.pi / 2)
    lay_cards(table, POSE, STATIONS, LIGHTS)
    cv2.imwrite(str(ART / "stations.jpg"), table, [cv2.IMWRITE_JPEG_QUALITY, 88])
    sheet = np.vstack([np.hstack([_die(rng, each, kind) for kind in CAST]) for each in STATIONS])
    cv2.imwrite(str(ART / "stations-dice.webp"), sheet, [cv2.IMWRITE_WEBP_QUALITY, 95])
    for station in STATIONS:
        for pose in ("pinch", "palm", *"12345"):
            path = ART / hand_file(station.seat, pose)
            cv2.imwrite(str(path), _hand(station, pose), [cv2.IMWRITE_WEBP_QUALITY, 80])


if __name__ == "__main__":
    main()
