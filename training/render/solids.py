"""Compiled geometry: how far a point is from a body, and where a ray meets it."""

from collections.abc import Callable
from math import sqrt
from typing import TypeVar, cast

import numba

from training.render.bodies import BOX, DISC, Array, Body

Vector = tuple[float, float, float]
Function = TypeVar("Function", bound=Callable[..., object])
MISS = 1e9


def compiled(function: Function) -> Function:
    compile_it = numba.njit(cache=True, fastmath=True, error_model="numpy", forceinline=True)
    return cast(Function, compile_it(function))


@compiled
def vector(a: Array) -> Vector:
    return a[0], a[1], a[2]


@compiled
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@compiled
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@compiled
def along(a: Vector, b: Vector, t: float) -> Vector:
    return a[0] + b[0] * t, a[1] + b[1] * t, a[2] + b[2] * t


@compiled
def scaled(a: Vector, t: float) -> Vector:
    return a[0] * t, a[1] * t, a[2] * t


@compiled
def mix(a: Vector, b: Vector, t: float) -> Vector:
    return along(scaled(a, 1 - t), b, t)


@compiled
def unit(a: Vector) -> Vector:
    return scaled(a, 1 / sqrt(dot(a, a) + 1e-18))


@compiled
def clamp(x: float) -> float:
    return min(max(x, 0.0), 1.0)


@compiled
def row(rows: Array, index: int) -> Vector:
    return rows[index, 0], rows[index, 1], rows[index, 2]


@compiled
def inward(body: Body, a: Vector) -> Vector:
    """A direction on the table's axes, on the body's own."""
    turn = body.turn
    return along(along(scaled(row(turn, 0), a[0]), row(turn, 1), a[1]), row(turn, 2), a[2])


@compiled
def outward(body: Body, a: Vector) -> Vector:
    return dot(row(body.turn, 0), a), dot(row(body.turn, 1), a), dot(row(body.turn, 2), a)


@compiled
def local(body: Body, point: Vector) -> Vector:
    return inward(body, along(point, vector(body.centre), -1.0))


@compiled
def distance(body: Body, p: Vector) -> float:
    """Signed distance from a point, on the body's axes, to its surface."""
    edge = body.rounding
    x = abs(p[0]) - body.half[0] + edge
    y = abs(p[1]) - body.half[1] + edge
    z = abs(p[2]) - body.half[2] + edge
    if body.shape == DISC:
        x, y = sqrt(p[0] * p[0] + p[1] * p[1]) - body.half[0] + edge, -MISS
    elif body.shape != BOX:  # the two nearest faces stand in for a box's axes
        x = y = z = -MISS
        for face in range(body.faces):
            gap = dot(p, row(body.normal, face)) - body.inradius + edge
            x, y = max(x, gap), max(y, min(x, gap))
    outside = (max(x, 0.0), max(y, 0.0), max(z, 0.0))
    flat = sqrt(dot(outside, outside)) + min(max(x, y, z), 0.0) - edge
    ball = sqrt(dot(p, p)) - body.ball
    blend = max(0.03 - abs(flat - ball), 0.0)
    return float(max(flat, ball) + blend * blend / 0.12)


@compiled
def normal_at(body: Body, p: Vector) -> Vector:
    here, step = distance(body, p), 0.002
    x = distance(body, (p[0] + step, p[1], p[2])) - here
    y = distance(body, (p[0], p[1] + step, p[2])) - here
    z = distance(body, (p[0], p[1], p[2] + step)) - here
    return unit((x, y, z))


@compiled
def chord(body: Body, start: Vector, ray: Vector, margin: float) -> tuple[float, float]:
    """Where a ray enters and leaves the body's grown bounding box."""
    enter, leave = -MISS, MISS
    for axis in range(3):
        pace = 1 / (ray[axis] + 1e-12)
        middle, reach = -start[axis] * pace, (body.half[axis] + margin) * abs(pace)
        enter, leave = max(enter, middle - reach), min(leave, middle + reach)
    return enter, leave


@compiled
def meet(body: Body, eye: Vector, sight: Vector, nearest: float) -> float:
    """How far along a ray the body lies, if nearer than `nearest`."""
    start, ray = local(body, eye), inward(body, sight)
    t, leave = chord(body, start, ray, 0.0)
    for _ in range(24):
        if t > min(leave, nearest) or t < 0:
            break
        gap = distance(body, along(start, ray, t))
        if gap < 0.004:
            return t
        t += gap * 1.1
    return MISS


@compiled
def unshaded(body: Body, point: Vector, lamp: Vector, softness: float) -> float:
    """The share of a lamp that reaches a point past this body."""
    start, ray = local(body, point), inward(body, lamp)
    blur = 0.02 + softness * 0.5 * min(max(-dot(start, ray), 0.0), 4.0)
    enter, leave = chord(body, start, ray, blur)
    enter = max(enter, 0.0)
    if enter >= leave:
        return 1.0
    closest = MISS
    for share in (0.2, 0.5, 0.8):
        t = enter + (leave - enter) * share
        closest = min(closest, distance(body, along(start, ray, t)))
    lit = clamp(0.5 + 0.5 * closest / blur)
    return lit * lit * (3 - 2 * lit)
