"""Compiled surface detail: pips, decals, marbling, and what shows through clear dice."""

from math import cos, floor, pi, sin, sqrt

from training.render.bodies import POLYHEDRON, Array, Body
from training.render.solids import (
    MISS,
    Vector,
    along,
    chord,
    clamp,
    compiled,
    cross,
    dot,
    mix,
    row,
    scaled,
    unit,
    vector,
)


@compiled
def face_at(body: Body, p: Vector) -> int:
    best, furthest = 0, -MISS
    for face in range(body.faces):
        out = dot(p, row(body.normal, face))
        if body.shape != POLYHEDRON:
            out -= body.half[face // 2]
        if out > furthest:
            best, furthest = face, out
    return best


@compiled
def from_edge(body: Body, p: Vector, face: int) -> float:
    """How far a point on a face is from the nearest other face."""
    nearest = MISS
    for other in range(body.faces):
        normal = row(body.normal, other)
        reach = body.inradius if body.shape == POLYHEDRON else body.half[other // 2]
        slope = sqrt(max(1 - dot(normal, row(body.normal, face)) ** 2, 0.0))
        if slope > 0.01:
            nearest = min(nearest, (reach - dot(p, normal)) / slope)
    return nearest


@compiled
def from_nearest_pip(body: Body, value: int, u: float, v: float) -> tuple[float, float]:
    wide = tall = body.pip_spread
    if value == 6:
        wide, tall = body.six_spread[0], body.six_spread[1]
    if value == 2 and body.two_spread:
        wide, tall = 0.0, body.two_spread
    if value <= 3:
        side = 1.0 if u * wide + v * tall > 0 else -1.0
        du, dv = u - side * wide, v - side * tall
    else:
        du, dv = u - (wide if u > 0 else -wide), v - (tall if v > 0 else -tall)
    if value == 6 and abs(v) < abs(dv):
        return du, v
    if value == 1 or (value % 2 and u * u + v * v < du * du + dv * dv):
        return u, v
    return du, dv


@compiled
def decal_at(decals: Array, index: int, u: float, v: float) -> float:
    last = decals.shape[1] - 1
    x, y = (0.5 + u / 2) * last, (0.5 - v / 2) * last
    if not (0 <= x < last and 0 <= y < last):
        return 0.0
    i, j, s, t = int(x), int(y), x - floor(x), y - floor(y)
    upper = decals[index, j, i] * (1 - s) + decals[index, j, i + 1] * s
    lower = decals[index, j + 1, i] * (1 - s) + decals[index, j + 1, i + 1] * s
    return float(upper * (1 - t) + lower * t) / 255


@compiled
def marking(body: Body, p: Vector, blur: float, decals: Array) -> tuple[float, Vector, Vector]:
    """How much ink covers a point, its colour, and how the engraving bends the normal."""
    face = face_at(body, p)
    across = row(body.across, face)
    upward = cross(row(body.normal, face), across)
    u, v = dot(p, across), dot(p, upward)
    value, flat = body.pips[face], (0.0, 0.0, 0.0)
    if value:
        du, dv = from_nearest_pip(body, value, u, v)
        radius, out = body.pip_radius[value], sqrt(du * du + dv * dv)
        cover = clamp(0.5 + (radius - out) / blur)
        if cover > 0:
            dent = scaled(along(scaled(across, du), upward, dv), -body.pip_depth * cover / radius)
            if body.pip_ring:
                cover *= clamp((abs(out - body.pip_ring * radius) - 0.12 * radius) / blur + 0.5)
            return cover, row(body.ink, value), dent
    if body.rim:
        cover = clamp(0.5 + (body.rim - from_edge(body, p, face)) / blur)
        if cover > 0:
            return cover, vector(body.decal_ink), flat
    slot = face
    if body.faces == 4:  # three numerals to a face, each in its own third
        side = 1.0 if body.decal_shift > 0 else -1.0
        third = 0 if side * v > 0.577 * abs(u) else 1 if side * u < 0 else 2
        turn = third * 2 * pi / 3
        across = along(scaled(across, cos(turn)), upward, sin(turn))
        upward, slot = cross(row(body.normal, face), across), 3 * face + third
        u, v = dot(p, across), dot(p, upward)
    index = body.decal[slot]
    if index:
        u, v = u * (1 + body.decal_narrow), v - body.decal_shift
        u, v = u / body.decal_size, v / body.decal_size
        cover = decal_at(decals, index, u, v)
        if body.ornament and u * u + v * v > 0.42:
            tile = body.decal_size / body.ornament_size
            x, y = abs(u * tile % 2 - 1) - 0.5, abs(v * tile % 2 - 1) - 0.5
            cover = max(cover, decal_at(decals, body.ornament, 1.9 * x, 1.9 * y))
        # The walls of the engraving slope towards the middle of each stroke.
        du = decal_at(decals, index, u + 0.06, v) - decal_at(decals, index, u - 0.06, v)
        dv = decal_at(decals, index, u, v + 0.06) - decal_at(decals, index, u, v - 0.06)
        dent = scaled(along(scaled(across, du), upward, dv), 0.6 * body.pip_depth)
        return (
            clamp((cover - body.decal_bare) / (1 - body.decal_bare)),
            vector(body.decal_ink),
            dent,
        )
    if body.sink:
        out = sqrt(u * u + v * v) + 1e-9
        slope = body.sink * sin(pi * clamp(out / body.half[0] / 0.95))
        return 0.0, flat, scaled(along(scaled(across, u), upward, v), -slope / out)
    return 0.0, flat, flat


@compiled
def noise(veins: Array, p: Vector) -> float:
    i, j, k = floor(p[0]), floor(p[1]), floor(p[2])
    x, y, z = p[0] - i, p[1] - j, p[2] - k
    total = 0.0
    for corner in range(8):
        a, b, c = corner & 1, corner >> 1 & 1, corner >> 2
        weight = (x if a else 1 - x) * (y if b else 1 - y) * (z if c else 1 - z)
        total += weight * veins[(i + a) & 15, (j + b) & 15, (k + c) & 15]
    return total


@compiled
def material(body: Body, p: Vector, veins: Array) -> Vector:
    if not body.vein_contrast:
        return vector(body.colour)
    scale, seed = body.vein_scale, body.vein_seed
    q = (p[0] * scale[0] + seed, p[1] * scale[1] + seed * 3, p[2] * scale[2] + seed * 7)
    swirl = noise(veins, along(q, (1.7, -1.3, 1.1), noise(veins, (q[1], q[2], q[0]))))
    share = clamp(0.35 + (swirl - body.vein_rarity) * body.vein_contrast)
    return mix(vector(body.colour), vector(body.vein), share)


@compiled
def seen_through(
    body: Body, p: Vector, ray: Vector, normal: Vector, table: float, blur: float, decals: Array
) -> Vector:
    """The inside of a clear die: the table, its own walls, and the ghosts of the far pips."""
    facing = -dot(ray, normal)
    bend = 0.66 * facing - sqrt(1 - 0.4356 * (1 - facing * facing))
    inside = unit(along(scaled(ray, 0.66), normal, bend))
    tint, glow = vector(body.colour), 0.25 + table
    for _ in range(2):
        p = along(p, inside, chord(body, p, inside, 0.0)[1])
        cover, ink, _dent = marking(body, p, blur * 2.5, decals)
        if cover > 0:
            ghost = (
                ink[0] * (0.06 + tint[0]),
                ink[1] * (0.06 + tint[1]),
                ink[2] * (0.06 + tint[2]),
            )
            return mix(scaled(tint, glow * 0.7), scaled(ghost, 0.4 + body.vein_seed % 0.8), cover)
        wall = row(body.normal, face_at(body, p))
        if dot(inside, wall) > 0.75:  # steep enough to leave the die
            break
        inside, glow = along(inside, wall, -2 * dot(inside, wall)), glow * 0.55
    return scaled(tint, glow * 0.7)
