"""Where the dice of a build stand, and how they come down. Lengths are in die widths."""

from collections.abc import Sequence

import mujoco
import numpy as np

from training.render.bodies import Array, Body, Random, hull, yaw
from training.simulation.physics import METRES, Pose

SIDES = {"right": 0, "far": 1, "left": 2, "near": 3}  # quarter turns from the player's right
STEP = 1 / 960
LONGEST = 1.5  # seconds


def summit(die: Body) -> float:
    return float(hull(die)[:, 2].max() + die["rounding"])


def set_on(rng: Random, die: Body, below: Body) -> None:
    die["turn"] = yaw(rng.uniform(0, 7)) @ die["turn"]
    die["centre"] += (*below["centre"][:2] + rng.normal(0, 0.05, 2), summit(below))


def set_beside(rng: Random, die: Body, anchor: Body, side: str, along: float) -> None:
    """Against a side of the anchor, `along` it from the middle."""
    turn = anchor["turn"] @ yaw(SIDES[side] * np.pi / 2)
    is_cube = die["faces"] == 6
    die["turn"] = turn @ yaw(rng.normal(0, 0.05) if is_cube else rng.uniform(0, 7)) @ die["turn"]
    reach = ((die["centre"] - hull(die)) @ turn[:, 0]).max() + die["rounding"]
    out = anchor["half"][0] + reach + rng.exponential(0.02)
    die["centre"][:2] = (anchor["centre"] + turn @ (out, along, 0))[:2]


def _geom(die: Body, name: str) -> tuple[str, str]:
    corners = hull(die) - die["centre"]
    corners *= 1 + die["rounding"] / abs(corners[:, 2].min())
    vertices = " ".join(f"{x:.6f}" for x in corners.ravel() * METRES)
    place = " ".join(map(str, die["centre"] * METRES))
    return f'<mesh name="{name}" vertex="{vertices}"/>', place


def topple(
    rng: Random, falling: Sequence[Body], standing: Sequence[Body], rate: float
) -> list[list[Pose]]:
    """The poses of the top dice of a tower, `rate` times a second from their tipping to rest."""
    meshes = bodies = ""
    for number, die in enumerate([*falling, *standing]):
        mesh, place = _geom(die, f"m{number}")
        joint = "<freejoint/>" * (number < len(falling))
        meshes += mesh
        bodies += f'<body pos="{place}">{joint}<geom type="mesh" mesh="m{number}"/></body>'
    model = mujoco.MjModel.from_xml_string(
        f'<mujoco><option timestep="{STEP}" cone="elliptic"/>'
        '<default><geom solref="0.0065 0.25" density="1200" friction="0.3"/></default>'
        f'<asset>{meshes}</asset><worldbody><geom type="plane" size="1 1 1" condim="6" '
        f'friction="0.6 0.001 0.0004"/>{bodies}</worldbody></mujoco>'
    )
    for push in (0.1, 0.14, 0.18, 0.22, 0.26, 0.3, 0.4):  # metres a second: the least that will do
        data, way = mujoco.MjData(model), yaw(rng.uniform(0, 7))[0]
        speeds = data.qvel.reshape(-1, 6)
        speeds[:, :3] = np.outer(push * (1 + 0.2 * np.arange(len(falling))), way)
        speeds[:, 3:] = np.cross((0, 0, 1), way) * push * 40
        film: list[list[Pose]] = []
        while data.time < LONGEST and (not film or abs(speeds[:, :3]).max() > 0.01):
            mujoco.mj_step(model, data, round(1 / rate / STEP))
            moved = zip(falling, data.xpos[1:] / METRES, data.xmat[1:], strict=False)
            film.append([Pose(at, turn.reshape(3, 3) @ die["turn"]) for die, at, turn in moved])
        if _are_down([pose.centre for pose in film[-1]]):
            break
    return film


def _are_down(centres: Sequence[Array]) -> bool:
    return all(centre[2] < 0.9 for centre in centres)
