"""What is known of each die in a scene. Places are in the picture's pixels."""

from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from training.render import numerals
from training.render.bodies import TOP, Array
from training.render.layouts import Placed
from training.render.stage import View
from vision.reader.outputs import HIDDEN, HIGHEST, KINDS, LOGO, NUMERAL

UNKNOWN = -1  # a label that the loss leaves out. For real numbers that is NaN
LABEL = np.dtype(
    [
        ("box", "f4", 4),
        ("face", "i1"),
        ("kind", "i1"),
        ("cocked", "i1"),
        ("level", "i1"),
        ("covered", "?"),
        ("pile", "i1"),  # the same for all the dice of a tower
        ("up", "f4", 2),  # the way its top faces
        ("down", "f4", 2),  # the way to the table, and for a die on it the opposite of `up`
        ("beneath", "f4", (HIGHEST, 4)),  # the box of each die that carries it
        ("text", "i1"),  # of the numeral that gives its value
        ("numeral", "f4", (3, 2)),  # that numeral's centre, and one height to its right and above
    ]
)
PIP_PLACES = np.array([(x, y, 1) for x, y in product((-0.5, 0, 0.5), repeat=2)])
TOP_AXES = np.array([(0, 0, 1), (1, 0, 1), (0, 1, 1)])


def plain(box: ArrayLike, face: int, kind: int = UNKNOWN, flat: bool = False) -> Array:
    """A label that says no more than this."""
    pose = 0 if flat else UNKNOWN
    unknowns = UNKNOWN, np.nan, np.nan, np.nan, UNKNOWN, np.nan
    return np.array((box, face, kind, pose, pose, False, *unknowns), LABEL)


def _as_seen(view: View, point: Array, directions: Array) -> Array:
    """The parts of directions to the right of, and below, the line of sight, as in Pose.up_at."""
    camera = np.array([*view.axes[:2], np.cross(*view.axes[:2])])
    sight, turned = camera @ (point - view.eye), directions @ camera.T
    sight /= np.linalg.norm(sight)
    swing = (turned @ sight + turned[:, 2]) / (1 + sight[2])
    return np.asarray(turned[:, :2] - swing[:, None] * sight[:2])


def _visible(shows: Array, spots: Array) -> int:
    x, y = spots[((spots >= 0) & (spots < shows.shape[::-1])).all(axis=1)].astype(int).T
    return int(np.count_nonzero(shows[y, x]))


def label(view: View, die: Placed, shows: Array) -> Array | None:
    """`shows` is true at the die's own pixels. None if it is all but hidden."""
    body, bounds = die.body, view.box(die.body)
    seen = np.count_nonzero(shows) / np.prod(bounds[2:] - bounds[:2])
    if seen < 0.08:
        return None
    known = plain(bounds, UNKNOWN, KINDS.index(f"d{body['kind']}"))
    if die.rolling:
        return known
    if body["pips"].any():
        sides = body["half"][:, None] * body["turn"].T
        spots = view.project(PIP_PLACES @ sides + body["centre"])
        face = {9: body["pips"][TOP] or LOGO, 8: UNKNOWN}.get(_visible(shows, spots), HIDDEN)
        if face == LOGO and not die.covered:  # to teach that what is printed here is no numeral
            known["numeral"] = view.project(TOP_AXES @ sides + body["centre"])
    else:
        text, points = numerals.showing(body, view.eye)
        numeral = view.project(points)
        spots = numeral[0] + 0.7 * PIP_PLACES[:, :2] @ (numeral[1:] - numeral[0])
        face = NUMERAL if _visible(shows, spots) >= 8 else HIDDEN
        if face == NUMERAL and not die.covered:
            known["text"], known["numeral"] = text, numeral
    if die.covered:
        known["face"] = HIDDEN
    elif seen > 0.22 and not (die.cocked and face != NUMERAL):
        known["face"] = face
    known["cocked"], known["level"], known["covered"] = die.cocked, len(die.beneath), die.covered
    normals = body["normal"][: body["faces"]] @ body["turn"].T
    ways = -np.array([normals[normals[:, 2].argmin()], (0, 0, 1)])
    known["up"], known["down"] = _as_seen(view, body["centre"], ways)
    for step, below in enumerate(die.beneath):
        known["beneath"][step] = view.box(below.body)
    return known
