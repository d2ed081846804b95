"""What the networks make of a station, as probabilities. Nothing here decides anything."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Self

import cv2
import numpy as np

from vision.geometry import Array, Station
from vision.reader.network import WEIGHTS, Floats, Network, sigmoid, softmax
from vision.reading import Image
from vision.stacking import outputs
from vision.stacking.outputs import CELL, SIDE_REACH, SIDES
from vision.stacking.views import DIE, WIDE_SIZE, StationView

SPARE = 45.0  # millimetres from the cross, beyond which a die is no anchor


@dataclass(frozen=True)
class Glimpse:
    """The die at one place of a build, supposing that there is one."""

    pixel: Array  # its middle in the close view
    size: float  # of its box there
    fits: Floats | None = None  # for each of FITS, if it is a side die
    in_view: float = 1  # roughly the share of it that shows past the tower


@dataclass(frozen=True)
class SideSight:
    die: Glimpse
    occupied: float
    came: float  # a die is there, supposing that none was in the earlier picture
    stayed: float  # a die is there, supposing that one was
    replaced: float  # and it is another


@dataclass(frozen=True)
class BuildSight:
    levels: Floats  # for each number of dice in the tower; 0 is for no anchor
    growth: Floats  # FEWER, SAME, SWAPPED or MORE than in the earlier picture
    anchor: Array  # on the table
    shifted: float  # the anchor has moved since the earlier picture
    summit: Glimpse
    sides: dict[str, SideSight]
    cover: Floats  # a map of hands
    rise: float = 0  # how many more dice the tower counts than in the earlier picture

    @classmethod
    def of(cls, now: Image, before: Image, view: StationView, station: Station) -> Self:
        """A change is also looked at backwards, where a die that came is one that went."""
        sight = cls._one_way(now, before, view, station)
        doubts = [side.came * (1 - side.occupied) for side in sight.sides.values()]
        if now is before or max(1 - sight.growth[outputs.SAME], *doubts) < 0.02:
            return sight
        back = cls._one_way(before, now, view, station)
        if not back.has_anchor:
            return sight
        backwards = back.growth[[outputs.MORE, outputs.SAME, outputs.SWAPPED, outputs.FEWER]]
        growth = np.sqrt(sight.growth * backwards + 1e-9)
        sides = {
            side: replace(
                seen,
                came=between(seen.came, 1 - back.sides[side].stayed),
                stayed=between(seen.stayed, 1 - back.sides[side].came),
            )
            for side, seen in sight.sides.items()
        }
        rise = float((sight.levels - back.levels) @ np.arange(len(sight.levels)))
        return replace(sight, growth=growth / growth.sum(), sides=sides, rise=rise)

    @classmethod
    def _one_way(cls, now: Image, before: Image, view: StationView, station: Station) -> Self:
        maps = _build_maps(outputs.build_input(now, before, view.tilt))
        anchor_pixel, has_anchor = _peak(maps[outputs.ANCHOR_HEAT])
        summit_pixel, _ = _peak(maps[outputs.SUMMIT_HEAT])
        anchor = view.at_height(anchor_pixel, DIE / 2)
        has_anchor *= bool(np.linalg.norm(anchor[:2] - station.anchor) < SPARE)
        side_pixels = view.project(beside(anchor, station))
        at_anchor, at_summit, *at_sides = read(maps, [anchor_pixel, summit_pixel, *side_pixels])
        levels = np.append(1 - has_anchor, has_anchor * softmax(at_summit[outputs.LEVELS]))
        size = outputs.USUAL_BOX * float(np.exp(at_summit[outputs.TOP_SIZE]))
        sides = {
            side: _side(row, pixel, anchor_pixel, summit_pixel)
            for side, row, pixel in zip(SIDES, at_sides, side_pixels, strict=True)
        }
        return cls(
            levels.astype(np.float32),
            softmax(at_summit[outputs.GROWTH]),
            anchor[:2],
            float(sigmoid(at_anchor[outputs.SHIFTED])),
            Glimpse(summit_pixel, size),
            sides,
            sigmoid(maps[outputs.COVER]),
        )

    @property
    def has_anchor(self) -> bool:
        return bool(self.levels[0] < 0.5)

    def die_at(self, place: str) -> Glimpse:
        """The die at a side, or else the tower's highest."""
        return self.sides[place].die if place in self.sides else self.summit


@dataclass(frozen=True)
class HandSight:
    fingers: Floats  # for each number resting on the anchor, from 0 to 5
    palm: float  # the player's own flat hand is over the build
    cover: Floats  # a map of hands
    loose: Floats  # and one of loose dice that were not in the earlier picture

    @classmethod
    def of(cls, now: Image, before: Image) -> Self:
        pair, network = outputs.compared(now, before), _network("hands")
        row = network(pair[None])[0]
        if row[outputs.FINGERS].argmax():  # fingers are worth a second count, in the mirror
            mirrored = network(pair[None, :, ::-1])[0]
            row[outputs.FINGERS] = (row[outputs.FINGERS] + mirrored[outputs.FINGERS]) / 2
        maps = sigmoid(row[outputs.HAND_MAPS])
        cover, loose = maps.reshape(-1, WIDE_SIZE[1] // CELL, WIDE_SIZE[0] // CELL)[:2]
        return cls(softmax(row[outputs.FINGERS]), float(sigmoid(row[outputs.PALM])), cover, loose)


@dataclass(frozen=True)
class CloseUp:
    """One place of a build, seen more sharply."""

    is_new: float  # a die has come there since the earlier picture
    kinds: Floats  # for each of KINDS
    colour: Array  # the logarithm of its middle's blue, green and red, against the card's

    @classmethod
    def of(cls, now: Image, before: Image, middle: Array, is_top: bool, thorough: bool) -> Self:
        """A `thorough` look tries several framings, since the middle is only roughly known."""
        middles = middle + np.array([(0, 0), (-2, -2), (2, 2)][: 3 if thorough else 1])
        pairs = np.stack(
            [
                outputs.close_up_input(outputs.close_up(now, at), outputs.close_up(before, at))
                for at in middles
            ]
        )
        rows = _network("close-up")(np.vstack([pairs, pairs[:, :, ::-1]]))
        row = rows.mean(axis=0).reshape(2, -1)[int(is_top)]
        die = np.median(pairs[0, 22:42:2, 22:42:2, :3], axis=(0, 1))
        card = np.percentile(now[::8, ::8], 85, axis=(0, 1))
        colour = np.log((die + 10) / (card + 10))
        return cls(float(sigmoid(row[outputs.IS_NEW])), softmax(row[outputs.NEW_KIND]), colour)


def beside(anchor: Array, station: Station) -> Array:
    """Where a die on each of SIDES would stand."""
    around = np.array(list(SIDES.values())) @ station.axes * SIDE_REACH
    return np.asarray(anchor + np.insert(around, 2, 0, 1))


def read(maps: Floats, pixels: list[Array]) -> Floats:
    """Every map's value at each pixel, between the middles of the cells."""
    x, y = (np.array(pixels) / CELL - 0.5).clip(0, np.subtract(maps.shape[:0:-1], 1)).T
    across = (1 - abs(np.arange(maps.shape[2]) - x[:, None])).clip(0)
    down = (1 - abs(np.arange(maps.shape[1]) - y[:, None])).clip(0)
    weights = (down[:, :, None] * across[:, None]).reshape(len(pixels), -1).astype(np.float32)
    return np.asarray(weights @ maps.reshape(len(maps), -1).T)


@cache
def _network(name: str) -> Network:
    return Network(WEIGHTS / f"stacking-{name}.onnx")


def _build_maps(pair: Image) -> Floats:
    """The mean of the network's maps for a pair and for its mirror image."""
    maps, mirrored = _network("build")(np.stack([pair, cv2.flip(pair, 1)]))
    mirrored[outputs.SIDE_OFFSET.start] *= -1
    return np.asarray((maps + mirrored[..., ::-1]) / 2)


def between(one: float, other: float) -> float:
    """The probability whose odds lie half-way between those of two others."""
    yes, no = (one * other + 1e-12) ** 0.5, ((1 - one) * (1 - other) + 1e-12) ** 0.5
    return float(yes / (yes + no))


def _peak(heat: Floats) -> tuple[Array, float]:
    """Where a map points, and the probability that the thing is anywhere at all."""
    shares = softmax(np.append(heat, np.float32(0)))
    cells = shares[:-1].reshape(heat.shape)
    row, column = np.unravel_index(cv2.blur(cells, (2, 2)).argmax(), heat.shape)
    rows, columns = np.indices(heat.shape)
    near = (cells + 1e-12) * (abs(rows - row + 0.5) < 2) * (abs(columns - column + 0.5) < 2)
    middle = np.array([(columns * near).sum(), (rows * near).sum()]) / near.sum()
    return (middle + 0.5) * CELL, 1 - float(shares[-1])


def _side(row: Floats, sought: Array, anchor: Array, summit: Array) -> SideSight:
    pixel = sought + row[outputs.SIDE_OFFSET] * CELL
    size = outputs.USUAL_BOX * float(np.exp(row[outputs.SIDE_SIZE]))
    off_tower = np.linalg.norm(np.linspace(anchor, summit, 8) - pixel, axis=1).min()
    in_view = min(float(off_tower) / (0.75 * size), 1)
    fits = softmax(row[outputs.FIT])
    chances = sigmoid(row[[outputs.OCCUPIED, outputs.CAME, outputs.STAYED, outputs.REPLACED]])
    return SideSight(Glimpse(pixel, size, fits, in_view), *chances.tolist())
