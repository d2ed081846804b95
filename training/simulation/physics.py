"""Dice bouncing in a tray, by MuJoCo. Lengths are in die widths."""

from dataclasses import dataclass
from functools import lru_cache

import mujoco

from training.render.bodies import Array

METRES = 0.016
STEP = 1 / 960
LONGEST = 2.5  # seconds


@dataclass(frozen=True)
class Pose:
    centre: Array
    turn: Array


@dataclass(frozen=True)
class Launch:
    pose: Pose
    velocity: Array
    spin: Array


@lru_cache(maxsize=16)
def _model(count: int, half: tuple[float, float], wall: float, grip: float) -> mujoco.MjModel:
    x, y, z, side = half[0] * METRES, half[1] * METRES, wall * METRES / 2, METRES / 2
    thick = 0.3 * METRES
    walls = "".join(
        f'<geom type="box" pos="{a * (x + thick)} {b * (y + thick)} {z}" friction="0.1" '
        f'size="{thick if a else x + 2 * thick} {thick if b else y + 2 * thick} {z}"/>'
        for a, b in ((1, 0), (-1, 0), (0, 1), (0, -1))
    )
    die = f'<body><freejoint/><geom type="box" size="{side} {side} {side}" friction="0.2"/></body>'
    return mujoco.MjModel.from_xml_string(
        f'<mujoco><option timestep="{STEP}" cone="elliptic"/>'
        '<default><geom solref="0.0065 0.135" density="1200"/></default><worldbody>'
        f'<geom type="plane" size="1 1 1" friction="{grip}"/>{walls}{die * count}'
        "</worldbody></mujoco>"
    )


def roll(
    launches: list[Launch], half: tuple[float, float], wall: float, grip: float, rate: float
) -> list[list[Pose]]:
    """Every die's pose, `rate` times a second, until all of them rest."""
    model = _model(len(launches), half, wall, grip)
    data = mujoco.MjData(model)
    places, speeds = data.qpos.reshape(-1, 7), data.qvel.reshape(-1, 6)
    for place, speed, launch in zip(places, speeds, launches, strict=True):
        place[:3], speed[:] = launch.pose.centre * METRES, (*launch.velocity * METRES, *launch.spin)
        mujoco.mju_mat2Quat(place[3:], launch.pose.turn.flatten())
    film: list[list[Pose]] = []
    while data.time < LONGEST:
        mujoco.mj_step(model, data, round(1 / rate / STEP))
        turns = data.xmat[1:].reshape(-1, 3, 3).copy()
        film.append([Pose(*pose) for pose in zip(data.xpos[1:] / METRES, turns, strict=True)])
        if abs(speeds[:, :3]).max() < 0.008 and abs(speeds[:, 3:]).max() < 0.8:
            break
    return film
