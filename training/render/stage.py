"""The camera and the lamps, and the call that turns bodies into a picture."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import cv2
import numpy as np

from training.render import caster
from training.render.bodies import BODY, CORNERS, Array, Body, Random, hull, rotation, yaw

LIGHT = np.dtype(
    [
        ("key", "f8", 3),  # towards the lamp that casts shadows
        ("fill", "f8", 3),
        ("window", "f8", 3),  # a broad bright patch, seen only as glare
        ("key_power", "f8"),
        ("fill_power", "f8"),
        ("ambient", "f8"),
        ("glare", "f8"),
        ("softness", "f8"),
        ("tube", "f8", 3),  # across a strip light, which draws bright lines along edges
        ("tube_power", "f8"),
    ],
    align=True,
)
NO_DECALS = np.zeros((1, 2, 2), np.uint8)
VEINS = np.random.default_rng(0).uniform(-1, 1, (16, 16, 16))


@dataclass(frozen=True)
class View:
    width: int
    height: int
    focal: float
    eye: Array
    axes: Array  # rows: the picture's right and down, and the sight through its middle

    @classmethod
    def of_table(
        cls, size: tuple[int, int], pixels: float, distance: float, tilt: float, roll: float = 0
    ) -> "View":
        """Look at the origin, where one die width is `pixels` wide."""
        axes = yaw(roll) @ np.diag([1.0, -1, -1]) @ rotation((1, 0, 0), -tilt)
        return cls(*size, pixels * distance, -axes[2] * distance, axes)

    def aside(self, across: float, down: float) -> "View":
        """A piece from this many focal lengths off a wide lens's axis, still on the origin."""
        axes = np.array([*self.axes[:2], (across, down, 1) @ self.axes])
        return View(self.width, self.height, self.focal, -axes[2] * np.linalg.norm(self.eye), axes)

    @cached_property
    def _inward(self) -> Array:
        return np.linalg.inv(self.axes)

    def project(self, points: Array) -> Array:
        seen = (points - self.eye) @ self._inward
        flat = seen[..., :2] / np.maximum(seen[..., 2:], 0.1) * self.focal
        return np.asarray(flat + np.array([self.width, self.height]) / 2)

    def on_table(self, x: float, y: float) -> Array:
        ray = np.array([x - self.width / 2, y - self.height / 2, self.focal]) @ self.axes
        return np.asarray(self.eye + ray * self.eye[2] / max(-ray[2], 1e-3))

    def steepness(self, point: Array) -> float:
        """How far from straight above a point is seen, in degrees."""
        sight = self.eye - point
        return float(np.degrees(np.arccos(sight[2] / np.linalg.norm(sight))))

    def box(self, body: Body) -> Array:
        """Left, top, right and bottom of the whole body, hidden parts included."""
        scale = self.focal / ((body["centre"] - self.eye) @ self._inward[:, 2])
        points, centre = self.project(hull(body)), self.project(body["centre"])
        low = np.maximum(points.min(0) - body["rounding"] * scale, centre - body["ball"] * scale)
        high = np.minimum(points.max(0) + body["rounding"] * scale, centre + body["ball"] * scale)
        return np.concatenate([low, high])

    def lay(self, texture: Array, texels: float, angle: float = 0, shift: float = 0) -> Array:
        """The table as seen when covered with a texture, at `texels` to a die width."""
        square = CORNERS[::2] * (1, 1, 0)
        source = (square @ yaw(angle))[:, :2] * texels + shift
        warp = cv2.getPerspectiveTransform(source.astype("f4"), self.project(square).astype("f4"))
        size = (self.width, self.height)
        return cv2.warpPerspective(texture, warp, size, borderMode=cv2.BORDER_REFLECT)


def _direction(rng: Random, most: float) -> Array:
    slope, bearing = np.radians(rng.uniform(0, most)), rng.uniform(0, 2 * np.pi)
    return np.array(
        [*(np.sin(slope) * np.array([np.cos(bearing), np.sin(bearing)])), np.cos(slope)]
    )


def room_light(rng: Random, view: View) -> Array:
    light = np.zeros(1, LIGHT)
    light["key"], light["fill"], light["window"] = (_direction(rng, d) for d in (68, 88, 70))
    if rng.random() < 0.3:  # glare: a window mirrored in the top faces
        sight = view.axes[2] / np.linalg.norm(view.axes[2])
        light["window"] = sight * (1, 1, -1) + rng.normal(0, 0.06, 3)
    powers = rng.dirichlet((1.5, 0.8, 1.6)) + np.array([0, 0, 0.04])
    level = powers @ (light["key"][0, 2], light["fill"][0, 2], 1)
    light["key_power"], light["fill_power"], light["ambient"] = powers / level
    light["glare"] = rng.uniform(0, 1) ** 2 * 0.45
    light["softness"] = rng.uniform(0.15, 0.8) ** 2
    light["tube"] = np.cross(_direction(rng, 70), _direction(rng, 90))
    light["tube"] /= np.linalg.norm(light["tube"])
    light["tube_power"] = rng.uniform(0, 0.9) * (rng.random() < 0.4)
    return light


def _tiles(view: View, points: Array, margin: float) -> Array:
    flat = view.project(points)
    return np.concatenate([flat.min(1) - margin, flat.max(1) + margin], axis=1)


def draw(
    view: View, table: Array, bodies: Sequence[Body], light: Array, decals: Array = NO_DECALS
) -> tuple[Array, Array]:
    """The picture, and which body each pixel shows (-1 for the table)."""
    picture, owners = table.copy(), np.full(table.shape[:2], -1, np.int16)
    if not bodies:
        return picture, owners
    solids = np.frombuffer(b"".join(body.tobytes() for body in bodies), BODY).copy()
    corners = np.einsum("nij,nkj->nki", solids["turn"], CORNERS * solids["half"][:, None])
    corners += solids["centre"][:, None]
    key = light["key"][0]
    fall = corners[..., 2:].clip(0) / key[2]
    blur = fall * light["softness"][0] / 2 + 0.4
    spread = [corners - key * fall + blur * (sign, sign, 0) for sign in (-1, 1)]
    spread += [corners * (1, 1, 0) + (sign * 0.5, sign * 0.5, 0) for sign in (-1, 1)]
    shaded = _tiles(view, np.concatenate([corners, *spread], axis=1), 4)
    lens = cast(caster.Lens, (view.focal, tuple(view.eye), tuple(map(tuple, view.axes))))
    seen = _tiles(view, corners, 1)
    caster.cast(picture, owners, solids, seen, shaded, lens, light[0], decals, VEINS)
    return picture, owners
