"""The convex solids that the ray caster draws. Lengths are in die widths, and z is up."""

from collections.abc import Sequence
from functools import cache
from itertools import combinations, product
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
Body = Any  # one record of BODY
Random = np.random.Generator

BOX, DISC, POLYHEDRON = range(3)
BODY = np.dtype(
    [
        ("shape", "i4"),
        ("faces", "i4"),
        ("centre", "f8", 3),
        ("turn", "f8", (3, 3)),  # from the body's axes to the table's
        ("half", "f8", 3),  # half the extent along each axis
        ("rounding", "f8"),  # radius of the edges
        ("ball", "f8"),  # the corners are cut off by a ball of this radius
        ("inradius", "f8"),  # from the centre to each face of a polyhedron
        ("normal", "f8", (20, 3)),
        ("across", "f8", (20, 3)),  # each face's writing direction
        ("pips", "i4", 20),
        ("decal", "i4", 20),  # index into the atlas; 0 is blank
        ("decal_size", "f8"),
        ("decal_ink", "f8", 3),
        ("decal_narrow", "f8"),  # how much narrower than drawn
        ("decal_shift", "f8"),  # up the face. On a d4, below zero puts numerals by the edges
        ("decal_bare", "f8"),  # the share of the engraving's edge that the ink has left bare
        ("kind", "i4"),  # a die's number of sides
        ("rim", "f8"),  # the width of a frame, in ink, around each face
        ("ornament", "i4"),  # index into the atlas of what is engraved around each numeral
        ("ornament_size", "f8"),  # it is mirrored over the face in tiles this wide
        ("ink", "f8", (7, 3)),  # pip colour, by value
        ("pip_radius", "f8", 7),
        ("pip_spread", "f8"),
        ("six_spread", "f8", 2),
        ("two_spread", "f8"),  # if set, a two's pips lie on the face's axis, this far out
        ("pip_depth", "f8"),
        ("pip_ring", "f8"),  # bird's-eye pips have a bare ring at this share of the radius
        ("pip_metal", "f8"),
        ("colour", "f8", 3),
        ("vein", "f8", 3),  # the second colour of marbled or speckled material
        ("vein_scale", "f8", 3),
        ("vein_contrast", "f8"),
        ("vein_rarity", "f8"),  # raised, it leaves only flecks
        ("vein_seed", "f8"),
        ("sink", "f8"),  # the steepest slope of the hollow in each face of a moulded die
        ("metal", "f8"),
        ("gloss", "f8"),
        ("shine", "f8"),
        ("clear", "f8"),  # 0 is opaque
    ],
    align=True,
)
# Faces of a box: +x, -x, +y, -y, +z, -z.
BOX_NORMALS = np.array([[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, 1], [0, 0, -1]])
BOX_ACROSS = np.array([[0, 1, 0], [0, 1, 0], [0, 0, 1], [0, 0, 1], [1, 0, 0], [1, 0, 0]])
BOX_UPWARD = np.cross(BOX_NORMALS, BOX_ACROSS)
TOP = 4
CORNERS = np.array(list(product((-1.0, 1.0), repeat=3)))


def rotation(axis: ArrayLike, angle: float) -> Array:
    direction = np.asarray(axis, float)
    return np.asarray(cv2.Rodrigues(direction * angle / np.linalg.norm(direction))[0])


def yaw(angle: float) -> Array:
    return rotation((0, 0, 1), angle)


def turn_onto(source: Array, target: ArrayLike) -> Array:
    """The shortest rotation that takes one unit vector onto another."""
    axis = np.cross(source, np.asarray(target))
    if np.linalg.norm(axis) < 1e-6:
        axis = np.cross(source, (0.3, 0.5, 0.7))
    return rotation(axis, float(np.arccos(np.clip(source @ target, -1, 1))))


def box(half: ArrayLike, rounding: float, colour: ArrayLike) -> Body:
    """A matt rounded box that rests on the table at the origin."""
    body = np.zeros(1, BODY)[0]
    body["half"], body["colour"] = half, colour
    body["rounding"] = min(rounding, body["half"].min())
    body["ball"] = np.linalg.norm(body["half"]) + 0.1
    body["centre"][2] = body["half"][2]
    body["turn"] = np.eye(3)
    body["faces"], body["normal"][:6], body["across"][:6] = 6, BOX_NORMALS, BOX_ACROSS
    body["shine"], body["decal_size"] = 10, body["half"][:2].min()
    return body


def limb(start: Array, end: Array, radius: float, colour: ArrayLike, width: float = 0) -> Body:
    """A capsule between two points, flattened if it is given a greater half-width."""
    length = float(np.linalg.norm(end - start)) + 1e-6
    along = (end - start) / length
    side = np.cross((1e-4, 0, 1), along)
    side /= np.linalg.norm(side)
    body = box((length / 2 + radius, max(width, radius), radius), radius, colour)
    body["centre"] = (start + end) / 2
    body["turn"] = np.column_stack([along, side, np.cross(along, side)])
    return body


def _cycled(points: Sequence[tuple[float, float, float]]) -> Array:
    return np.array([np.roll(point, shift) for point in points for shift in range(3)])


@cache
def solid(kind: str) -> tuple[Array, Array]:
    """Unit face normals and the vertices of a die shape whose faces lie at distance 1."""
    golden = (1 + 5**0.5) / 2
    signs = list(product((-1, 1), repeat=2))
    ring = np.arange(10) * np.pi / 5
    normals = {
        "d4": CORNERS[CORNERS.prod(axis=1) > 0],
        "d8": CORNERS,
        "d10": np.column_stack([np.cos(ring), np.sin(ring), 0.85 * (-1.0) ** np.arange(10)]),
        "d12": _cycled([(0, a, b * golden) for a, b in signs]),
        "d20": np.vstack([CORNERS, _cycled([(0, a / golden, b * golden) for a, b in signs])]),
    }[kind]
    normals = normals / np.linalg.norm(normals, axis=1, keepdims=True)
    return normals, _vertices(normals.tobytes())


@cache
def _vertices(faces: bytes) -> Array:
    """Where faces with these unit normals meet, if each lies at distance 1."""
    normals = np.frombuffer(faces).reshape(-1, 3)
    trios = normals[list(combinations(range(len(normals)), 3))]
    meetings = np.linalg.inv(trios[abs(np.linalg.det(trios)) > 1e-6]).sum(axis=2)
    vertices = meetings[(meetings @ normals.T).max(axis=1) < 1 + 1e-6]
    return np.unique(vertices.round(6), axis=0)


@cache
def _across(kind: str) -> Array:
    """Each face's writing direction, such that writing points at its furthest corner."""
    normals, vertices = solid(kind)
    corners = (vertices[vertices @ normal > 1 - 1e-4] - normal for normal in normals)
    upward = np.array([each[np.linalg.norm(each, axis=1).argmax()] for each in corners])
    return np.asarray(np.cross(upward, normals) / np.linalg.norm(upward, axis=1, keepdims=True))


def polyhedron(kind: str, inradius: float, rounding: float) -> Body:
    """A polyhedral die that rests on its first face."""
    normals, vertices = solid(kind)
    body = box(abs(vertices).max(axis=0) * inradius, rounding, (0, 0, 0))
    body["shape"], body["faces"], body["inradius"] = POLYHEDRON, len(normals), inradius
    body["ball"] = np.linalg.norm(vertices, axis=1).max() * inradius
    body["normal"][: len(normals)], body["across"][: len(normals)] = normals, _across(kind)
    body["turn"] = turn_onto(normals[0], (0, 0, -1))
    body["centre"][2] = inradius
    return body


def flatten(body: Body, times: float) -> None:
    """Make a polyhedron squatter along its own z axis, with its faces as far out as before."""
    normals, across = body["normal"][: body["faces"]], body["across"][: body["faces"]]
    normals *= (1, 1, times)
    across /= (1, 1, times)
    for each in (normals, across):
        each /= np.linalg.norm(each, axis=1, keepdims=True)
    corners = _vertices(normals.tobytes()) * body["inradius"]
    body["half"], body["ball"] = abs(corners).max(axis=0), np.linalg.norm(corners, axis=1).max()


def hull(body: Body) -> Array:
    """Points on the table's axes; grown by the body's rounding, they enclose it."""
    if body["shape"] == POLYHEDRON:
        corners = _vertices(body["normal"][: body["faces"]].tobytes())
        points = corners * (body["inradius"] - body["rounding"])
    else:
        points = CORNERS * (body["half"] - body["rounding"])
    return np.asarray(points @ body["turn"].T + body["centre"])
