"""The compiled ray caster: light on each pixel, tile by tile."""

from math import sqrt

import numpy as np

from training.render.bodies import Array, Body
from training.render.markings import marking, material, seen_through
from training.render.solids import (
    Vector,
    along,
    clamp,
    compiled,
    distance,
    dot,
    inward,
    local,
    meet,
    mix,
    normal_at,
    outward,
    scaled,
    unit,
    unshaded,
    vector,
)

Lens = tuple[float, Vector, tuple[Vector, Vector, Vector]]  # focal length, eye, axes
TILE = 8


@compiled
def shadows(
    bodies: Array, near: Array, own: int, point: Vector, light: Body
) -> tuple[float, float]:
    """The shares of the key lamp and of the room's light that reach a point."""
    key = room = 1.0
    for index in near:
        if index != own:
            body = bodies[index]
            key *= max(unshaded(body, point, vector(light.key), light.softness), body.clear * 0.5)
            reach = min(body.half[2], 0.55)
            close = 1 - clamp(distance(body, local(body, point)) / reach)
            room *= 1 - (0.7 if own < 0 else 0.35) * close * close
    return key, room


@compiled
def lit(
    body: Body,
    point: Vector,
    sight: Vector,
    blur: float,
    table: Vector,
    shade: tuple[float, float],
    light: Body,
    decals: Array,
    veins: Array,
) -> Vector:
    p = local(body, point)
    smooth = normal_at(body, p)
    colour = material(body, p, veins)
    if body.clear:
        behind = (table[0] + table[1] + table[2]) / 3
        inside = seen_through(body, p, inward(body, sight), smooth, behind, blur, decals)
        colour = mix(colour, inside, body.clear)
    cover, ink, dent = marking(body, p, blur, decals)
    colour = mix(colour, ink, cover)
    normal = outward(body, unit(along(smooth, dent, 1.0)))

    key, room = shade[0] * light.key_power, shade[1] * light.ambient
    direct = key * max(dot(normal, vector(light.key)), 0.0)
    direct += light.fill_power * max(dot(normal, vector(light.fill)), 0.0)
    direct += room * (0.62 + 0.38 * normal[2]) * (0.7 + 0.3 * clamp(point[2] * 1.5))
    direct = direct * (1 - body.clear * 0.5) + body.clear * 0.5
    bounce = along((direct, direct, direct), table, 0.3 * (1 - normal[2]))

    facing = clamp(-dot(sight, normal))
    mirror = along(sight, normal, 2 * facing)
    glint = key * clamp(dot(mirror, vector(light.key))) ** body.shine
    glint += light.fill_power * clamp(dot(mirror, vector(light.fill))) ** body.shine
    glint *= 1 + body.shine / 90
    if normal[2] < 0.995:  # mirrored in a whole top face, it would hide the pips
        line = clamp(1.3 - 12 * abs(dot(mirror, vector(light.tube))))
        glint += light.tube_power * line * clamp(mirror[2] * 4)
    glint += light.glare * clamp((dot(mirror, vector(light.window)) - 0.88) * 10)
    glint += 0.015 + 0.3 * (1 - facing) ** 4
    metal, sheen = cover * body.pip_metal + (1 - cover) * body.metal, colour
    colour = (colour[0] * bounce[0], colour[1] * bounce[1], colour[2] * bounce[2])
    colour = along(scaled(colour, 1 - 0.55 * metal), sheen, metal * glint * 3)
    return along(colour, (1.0, 1.0, 1.0), glint * body.gloss)


@compiled
def _touching(rects: Array, left: int, top: int, found: Array) -> int:
    count = 0
    for index in range(len(rects)):
        across = rects[index, 0] < left + TILE and rects[index, 2] > left
        if across and rects[index, 1] < top + TILE and rects[index, 3] > top:
            found[count] = index
            count += 1
    return count


@compiled
def _sight(lens: Lens, x: float, y: float) -> Vector:
    focal, _, axes = lens
    return unit(along(along(scaled(axes[2], focal), axes[0], x), axes[1], y))


@compiled
def _first_hit(bodies: Array, shown: Array, eye: Vector, sight: Vector) -> tuple[int, float]:
    owner, nearest = -1, eye[2] / max(-sight[2], 1e-3)
    for index in shown:
        t = meet(bodies[index], eye, sight, nearest)
        if t < nearest:
            owner, nearest = index, t
    return owner, nearest


@compiled
def cast(
    picture: Array,
    owners: Array,
    bodies: Array,
    seen: Array,
    shaded: Array,
    lens: Lens,
    light: Body,
    decals: Array,
    veins: Array,
) -> None:
    """Draw the bodies over a picture of the bare table. Colours are squared to be linear."""
    height, width = owners.shape
    eye, key_share = lens[1], light.key_power * light.key[2]
    shown_slots, near_slots = np.empty(len(bodies), np.int64), np.empty(len(bodies), np.int64)
    depths = np.empty((height, width))
    for shading in (False, True):  # first find every outline, so that it can be smoothed
        for top in range(0, height, TILE):
            for left in range(0, width, TILE):
                near = near_slots[: _touching(shaded, left, top, near_slots)]
                if len(near) == 0:
                    continue
                shown = shown_slots[: _touching(seen, left, top, shown_slots)]
                for y in range(top, min(top + TILE, height)):
                    for x in range(left, min(left + TILE, width)):
                        u, v = x + 0.5 - width / 2, y + 0.5 - height / 2
                        sight = _sight(lens, u, v)
                        if not shading:
                            owners[y, x], depths[y, x] = _first_hit(bodies, shown, eye, sight)
                            continue
                        owner, t = int(owners[y, x]), depths[y, x]
                        outline = (
                            owner != owners[y, max(x - 1, 0)]
                            or owner != owners[y, min(x + 1, width - 1)]
                            or owner != owners[max(y - 1, 0), x]
                            or owner != owners[min(y + 1, height - 1), x]
                        )
                        b, g, r = picture[y, x, 0], picture[y, x, 1], picture[y, x, 2]
                        table = ((b / 255) ** 2, (g / 255) ** 2, (r / 255) ** 2)
                        total, samples = (0.0, 0.0, 0.0), 3 if outline else 1
                        for sample in range(samples):
                            if sample:
                                side = 0.33 if sample == 1 else -0.33
                                sight = _sight(lens, u + side, v + (side if x + y & 1 else -side))
                                owner, t = _first_hit(bodies, shown, eye, sight)
                            point = along(eye, sight, t)
                            shade = shadows(bodies, near, owner, point, light)
                            if owner < 0:
                                lost = key_share * (1 - shade[0]) + light.ambient * (1 - shade[1])
                                total = along(total, table, max(1 - lost, 0.0))
                            else:
                                body, blur = bodies[owner], 1.2 * t / lens[0]
                                colour = lit(
                                    body, point, sight, blur, table, shade, light, decals, veins
                                )
                                total = along(total, colour, 1.0)
                        for channel in range(3):
                            picture[y, x, channel] = 255 * sqrt(clamp(total[channel] / samples))
