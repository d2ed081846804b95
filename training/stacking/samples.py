"""Pairs of pictures of a station, under changing light and hands, with what should be answered."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from training.render import colours, sensor
from training.render.bodies import Array, Random, yaw
from training.render.surfaces import cloud
from training.stacking import hands
from training.stacking.hands import Cutout
from vision.reader.outputs import KINDS
from vision.stacking import outputs
from vision.stacking.outputs import CELL
from vision.stacking.views import CLOSE_SCALE, CLOSE_SIZE, WIDE_ANCHOR, WIDE_SCALE, WIDE_SIZE

SHORT = 112  # rows that hold most builds; three batches in four are cut to this, to save time
UNKNOWN = np.nan
# What the build network should answer: a row for the anchor, the summit and each side.
X, Y, THERE, CHANGE, KIND, SIZE, FIT, DIE_X, DIE_Y, WAS_THERE = range(10)
ROWS, COLUMNS = 6, 10


@dataclass
class Stories:
    pictures: Array
    facts: Array
    steps: int

    def pair(self, rng: Random, now: int) -> int:
        """An earlier picture for this one: itself, the next or last step, or any of its story."""
        first, luck = now - now % self.steps, rng.random()
        if luck < 0.12:
            return now
        if luck < 0.22:
            return first + int(rng.integers(self.steps))
        return int(np.clip(now + (1 if luck < 0.45 else -1), first, first + self.steps - 1))


class Studio:
    """Light, hands and a camera's faults."""

    def __init__(self, rng: Random, photographed: Sequence[Cutout], rendered: Sequence[Cutout]):
        self.rng, self._hands = rng, (photographed, rendered)
        self._lights = [self._uneven_light() for _ in range(300)]
        self._grains = [(128 + 16 * grain).clip(0, 255).astype(np.uint8) for grain in sensor.GRAINS]

    def _uneven_light(self) -> Array:
        """A gain, with 128 for none: a shadow, a patch of sun, or a coloured lamp."""
        rng = self.rng
        field = cloud(rng, rng.uniform(0, 3), side=256)[..., None]
        if rng.random() < 0.4:
            gain = 1 + (field * 0.4 + 0.4).clip(0, 1) * rng.uniform(-0.2, 0.7, 3)
        else:
            edge = (field * np.exp(rng.uniform(0, 3))).clip(0, 1)
            gain = 1 + edge * (rng.uniform(-0.55, 0.25) + rng.normal(0, 0.03, 3))
        return np.asarray((128 * gain).clip(0, 255), np.uint8)

    def hand(self) -> Cutout:
        cutouts = self._hands[int(self.rng.random() < 0.45)]
        return cutouts[int(self.rng.integers(len(cutouts)))]

    def recolour(self, scale: float, anchor: Array, *pictures: Array) -> list[Array]:
        """The same new colours for each, and coloured print, which must not pass for fingers."""
        rng = self.rng
        saturation = rng.uniform(0.4, 1.2)
        mix = (saturation * np.eye(3) + (1 - saturation) / 3)[rng.permutation(3)]
        mixed = [cv2.transform(picture, mix) for picture in pictures]
        for _ in range(rng.choice([0, 0, 1, 2, 4])):
            out = yaw(rng.uniform(0, 7))[:2, :2] * scale
            ends = (
                anchor
                + (rng.uniform(40, 58), 0) @ out
                + np.outer((-1, 1), out[1]) * rng.uniform(3, 28)
            )
            ink = 255 * colours.hsv(
                rng.normal(0, 0.2), rng.uniform(0.3, 0.9), rng.uniform(0.5, 0.9)
            )
            width = max(round(rng.uniform(1, 4) * scale), 1)
            start, end = ends.astype(int).tolist()
            for picture in mixed:
                cv2.line(picture, start, end, ink.tolist(), width, cv2.LINE_AA)
        return mixed

    def lay(
        self, picture: Array, hand: Cutout, tip: Array, turn: float, zoom: float
    ) -> tuple[Array, Array]:
        """Lay a hand and its shadow on a picture. Gives its share of each pixel, and its tips."""
        rng, size = self.rng, picture.shape[1::-1]
        cos, sin = np.cos(turn), np.sin(turn)
        width = rng.choice([-1, 1]) * rng.uniform(0.85, 1.15)
        warp = np.array([[cos, -sin], [sin, cos]]) * (width, 1) * zoom / hands.SCALE
        warp = np.column_stack([warp, tip - warp @ hands.TIP])
        layer = cv2.warpAffine(hand.picture, warp, size, borderMode=cv2.BORDER_REPLICATE)
        alpha = layer[..., 3].astype(np.float32) / 255
        if rng.random() < 0.7:
            shift = np.column_stack([np.eye(2), rng.normal(0, 14 * zoom, 2)])
            shadow = cv2.warpAffine(alpha, shift, size, borderMode=cv2.BORDER_REPLICATE)
            shadow = cv2.blur(shadow, (int(rng.uniform(2, 20) * zoom) + 1,) * 2)
            light = cv2.merge([1 - rng.uniform(0.1, 0.55) * shadow] * 3)
            picture[:] = cv2.multiply(picture, light, dtype=cv2.CV_8U)
        skin = cv2.cvtColor(layer, cv2.COLOR_BGRA2BGR)
        skin = cv2.convertScaleAbs(skin, alpha=rng.uniform(0.7, 1.25))
        if rng.random() < 0.12:  # a hand can be as brown as the table
            table, own = cv2.mean(picture[-16:])[:3], cv2.mean(skin, layer[..., 3])[:3]
            gain = np.add(table, 5) / np.add(own, 5) * np.exp(rng.normal(0, 0.08, 3))
            skin = cv2.transform(skin, np.diag(gain * rng.uniform(0.5, 1.2)))
        picture[:] = cv2.blendLinear(skin, picture, alpha, 1 - alpha)
        return alpha, hand.tips @ warp[:, :2].T + warp[:, 2]

    def film(self, now: Array, before: Array) -> list[Array]:
        """One camera's view of both, though the light may have changed between them."""
        rng = self.rng
        blur, noise = rng.uniform(0.3, 0.95), 7 * rng.random() ** 2
        gain, tint = np.exp(rng.uniform(-0.95, 0.15)), np.exp(rng.normal(0, 0.07, 3))
        grains, (rows, columns) = self._grains[rng.integers(3)], now.shape[:2]
        light, films = self._light(rows, columns), []
        for picture in (now, before):
            if rng.random() < 0.25:
                light = self._light(rows, columns)
            if rng.random() < 0.3:
                gain, tint = (
                    gain * np.exp(rng.normal(0, 0.2)),
                    tint * np.exp(rng.normal(0, 0.04, 3)),
                )
            picture = cv2.GaussianBlur(picture, (3, 3), blur)
            if light is not None:
                picture = cv2.multiply(picture, light, scale=1 / 128)
            picture = cv2.transform(picture, np.diag(gain * tint))
            y, x = rng.integers(0, 340, 2)
            grain, strength = grains[y : y + rows, x : x + columns], noise * gain**0.5 / 16
            films.append(cv2.addWeighted(picture, 1, grain, strength, -128 * strength))
        return films

    def _light(self, rows: int, columns: int) -> Array | None:
        y, x, number = self.rng.integers(0, (256 - rows, 256 - columns, 2 * len(self._lights)))
        if number >= len(self._lights):
            return None
        return np.asarray(self._lights[number][y : y + rows, x : x + columns])

    def slip(self, picture: Array, scale: float) -> Array:
        """The camera trembles, and now and then is nudged."""
        by = self.rng.normal(0, scale * (0.4 if self.rng.random() < 0.93 else 3), 2)
        warp = np.column_stack([np.eye(2), by])
        return cv2.warpAffine(picture, warp, picture.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)

    def past_the_edge(self, size: tuple[int, int], middle: Array, nearest: float) -> Array:
        """Which pixels the frame does not reach."""
        angle = self.rng.uniform(0, 7) if self.rng.random() < 0.4 else self.rng.normal(1.57, 0.4)
        across = (np.arange(size[0]) - middle[0]) * np.cos(angle)
        down = (np.arange(size[1]) - middle[1])[:, None] * np.sin(angle)
        return np.asarray(across + down > nearest * self.rng.uniform(1, 2.2))


def _cells(alpha: Array) -> Array:
    return cv2.resize(alpha, None, fx=1 / CELL, fy=1 / CELL, interpolation=cv2.INTER_AREA)


class BuildSamples:
    def __init__(self, studio: Studio, stories: Stories) -> None:
        self._studio, self._stories, self.rng = studio, stories, studio.rng
        facts = stories.facts
        top = np.where(facts["levels"] > 0, facts["summit"]["pixel"][:, 1], CLOSE_SIZE[1])
        self._is_short = top > CLOSE_SIZE[1] - SHORT + 14
        # A d4 hardly shows on top of a cube, so those pictures are drawn three times as often.
        has_d4 = (facts["levels"] > 1) & (facts["summit"]["kind"] == KINDS.index("d4"))
        self._short = np.repeat(np.arange(len(facts)), self._is_short * (1 + 2 * has_d4))
        self._tall = np.flatnonzero(~self._is_short & (top > 4))

    def batch(self, count: int = 32) -> list[tuple[Array, Array]]:
        rng, rows = self.rng, SHORT if self.rng.random() < 0.75 else CLOSE_SIZE[1]
        samples: list[tuple[Array, Array]] = []
        while len(samples) < count:
            pool = self._tall if rows > SHORT and rng.random() < 0.45 else self._short
            now = int(pool[rng.integers(len(pool))])
            before = self._stories.pair(rng, now)
            if rows > SHORT or self._is_short[before]:
                samples.append(self._sample(now, before, rows))
        return samples

    def _sample(self, now: int, before: int, rows: int) -> tuple[Array, Array]:
        rng, studio, stories = self.rng, self._studio, self._stories
        wanted = _wanted(stories.facts[now], stories.facts[before])
        wanted[:, [Y, DIE_Y]] -= CLOSE_SIZE[1] - rows
        pair = (stories.pictures[each, -rows:] for each in (now, before))
        pictures = studio.recolour(CLOSE_SCALE, np.array([48, rows - 48]), *pair)
        pictures[1] = studio.slip(pictures[1], CLOSE_SCALE)
        cover: Array = np.zeros((rows, CLOSE_SIZE[0]), np.float32)
        for number, chance in enumerate((0.17, 0.04)):
            if rng.random() < chance:
                tip = rng.normal((48, rows - 55), 45)
                turn, zoom = rng.uniform(0, 7), CLOSE_SCALE * rng.uniform(0.9, 1.4)
                if rng.random() < 0.25:  # the palm or the arm is over the build
                    tip += np.array([np.sin(turn), -np.cos(turn)]) * rng.uniform(100, 400)
                alpha, _ = studio.lay(pictures[number], studio.hand(), tip, turn, zoom)
                cover = alpha if number == 0 else cover
                _forget_covered(wanted, _cells(alpha))
        pictures = studio.film(*pictures)
        if rng.random() < 0.04:
            outside = studio.past_the_edge((CLOSE_SIZE[0], rows), np.array([48, rows - 48]), 40)
            pictures[0][outside] = pictures[1][outside] = 0
        if now == before and rng.random() < 0.3:  # as at the first look, when there is no earlier
            pictures[1] = pictures[0]
        if rng.random() < 0.5:
            pictures, cover = [cv2.flip(each, 1) for each in pictures], cv2.flip(cover, 1)
            wanted[:, [X, DIE_X]] = CLOSE_SIZE[0] - wanted[:, [X, DIE_X]]
        tilt = float(stories.facts[now]["tilt"])
        answers = np.concatenate([wanted.ravel(), _cells(cover).ravel()])
        return outputs.build_input(pictures[0], pictures[1], tilt), answers


def _wanted(now: Array, before: Array) -> Array:
    wanted = np.full((ROWS, COLUMNS), UNKNOWN, np.float32)
    anchor, summit = wanted[:2]
    levels, had = int(now["levels"]), int(before["levels"])
    anchor[THERE] = summit[THERE] = levels
    if not levels:
        return wanted
    anchor[[X, Y]], summit[[X, Y]] = now["anchor_pixel"], now["summit"]["pixel"]
    summit[SIZE] = now["summit"]["size"]
    if levels > 1:
        summit[KIND] = now["summit"]["kind"]
    if had:
        moved = np.hypot(*(now["anchor"] - before["anchor"]))
        anchor[CHANGE] = 1 if moved > 6 else 0 if moved < 4 else UNKNOWN
        is_same = now["summit"]["number"] == before["summit"]["number"]
        level = outputs.SAME if is_same else outputs.SWAPPED
        summit[CHANGE] = outputs.FEWER if levels < had else outputs.MORE if levels > had else level
    wanted[2:, [X, Y]] = now["side_pixels"]
    for row, die, old in zip(wanted[2:], now["sides"], before["sides"], strict=True):
        row[THERE], row[WAS_THERE] = die["number"] > 0, old["number"] > 0
        if die["number"]:
            row[[KIND, SIZE, FIT, DIE_X, DIE_Y]] = (
                die["kind"],
                die["size"],
                die["fit"],
                *die["pixel"],
            )
            row[CHANGE] = die["number"] != old["number"] if old["number"] else UNKNOWN
    return wanted


def _forget_covered(wanted: Array, cover: Array) -> None:
    """Nothing is asked about a place that a hand hides."""
    if not wanted[0, THERE]:
        wanted[:2] = UNKNOWN if cover[-9:-3, 3:9].max() > 0.3 else wanted[:2]
        return
    if np.isnan(wanted[:, X]).any():
        wanted[:] = UNKNOWN
        return
    points = np.vstack([wanted[:, [X, Y]], wanted[1, [X, Y]] - (0, 14)])
    x, y = (points // CELL).clip(0, np.subtract(cover.shape[::-1], 1)).astype(int).T
    is_covered = cover[y, x] > 0.3
    wanted[is_covered[:ROWS] | is_covered[[0, 1, ROWS]].any()] = UNKNOWN


class HandSamples:
    def __init__(self, studio: Studio, stories: Stories) -> None:
        self._studio, self._stories, self.rng = studio, stories, studio.rng
        self._across = (np.arange(WIDE_SIZE[0] // CELL) + 0.5) * CELL

    def batch(self, count: int = 40) -> list[tuple[Array, Array]]:
        return [self.sample() for _ in range(count)]

    def sample(self, claim: Cutout | None = None) -> tuple[Array, Array]:
        """With a `claim`, that hand rests its fingers on the anchor."""
        rng, studio, stories = self.rng, self._studio, self._stories
        now = int(rng.integers(len(stories.pictures)))
        before = stories.pair(rng, now)
        pictures = studio.recolour(
            WIDE_SCALE, np.array(WIDE_ANCHOR), *stories.pictures[[now, before]]
        )
        pictures[1] = studio.slip(pictures[1], WIDE_SCALE)
        cover = hidden = np.zeros(WIDE_SIZE, np.float32)
        if rng.random() < 0.15:  # a hand lay by the card in the earlier picture, and may still
            lying = self._bystander()
            hidden, _ = studio.lay(pictures[1], *lying)
            if rng.random() < 0.3:
                cover, _ = studio.lay(pictures[0], *lying)
        elif rng.random() < 0.08:
            cover, _ = studio.lay(pictures[0], *self._bystander())
        fingers, palm, luck, tips = 0.0, 0.0, 0 if claim else rng.random(), np.zeros((0, 2))
        if luck < 0.82:
            hand, is_claim = claim or studio.hand(), luck < 0.58
            while (
                (len(hand.tips) < hand.fingers) if is_claim else (luck < 0.67 and not hand.is_flat)
            ):
                hand = studio.hand()
            pose = self._claiming if is_claim else self._hovering if luck < 0.72 else self._passing
            tip, turn, zoom, fingers, palm = pose(hand)
            alpha, tips = studio.lay(pictures[0], hand, tip, turn, WIDE_SCALE * zoom)
            cover, tips = np.maximum(cover, alpha), tips[: int(fingers)]
        pictures = studio.film(*pictures)
        if rng.random() < 0.25:
            outside = studio.past_the_edge(WIDE_SIZE, np.array(WIDE_ANCHOR), 62 * WIDE_SCALE)
            pictures[0][outside] = pictures[1][outside] = cover[outside] = 0
            hidden = np.maximum(hidden, outside)
        if rng.random() < 0.02:  # as at the first look, when there is no earlier
            pictures[1], before = pictures[0], now
        loose = self._new_dice(now, before, np.maximum(cover, hidden))
        # Each fingertip is shared between the four cells round it, so the map adds up to the count.
        across, down = (1 - abs(self._across - tips.T[..., None]) / CELL).clip(0)
        maps = np.array([_cells(cover), loose, (down.T @ across).clip(0, 1)])
        answers = np.concatenate([(fingers, palm), maps.ravel()])
        return outputs.compared(*pictures), answers.astype(np.float32)

    def _claiming(self, hand: Cutout) -> tuple[Array, float, float, float, float]:
        rng = self.rng
        tip = WIDE_ANCHOR + rng.normal((0, -5), 9) * WIDE_SCALE
        return tip, rng.normal(0, 0.4), rng.uniform(0.72, 1.35), hand.fingers, 0

    def _hovering(self, hand: Cutout) -> tuple[Array, float, float, float, float]:
        """The player's own hand, with its middle over the build and so nearer the camera."""
        rng = self.rng
        turn, zoom = rng.normal(0, 0.4), rng.uniform(0.75, 1.7)
        reach = hands.TO_PALM * zoom * rng.uniform(0.5, 1.3) * (1 if hand.fingers else 0.4)
        tip = np.array([np.sin(turn), -np.cos(turn)]) * reach + rng.normal(0, 24, 2)
        palm = 1 if hand.is_flat else UNKNOWN if hand.fingers else 0
        return WIDE_ANCHOR + tip * WIDE_SCALE, turn, zoom, 0, palm

    def _passing(self, hand: Cutout) -> tuple[Array, float, float, float, float]:
        """Somebody else's hand or arm, or the player's own arm reaching far beyond the build."""
        rng, is_own = self.rng, self.rng.random() < 0.2
        turn = rng.normal(0, 0.4) if is_own else rng.uniform(1.25, 2 * np.pi - 1.25)
        zoom, reach = rng.uniform(0.9, 1.6), rng.uniform(260 if is_own else -40, 400)
        tip = np.array([np.sin(turn), -np.cos(turn)]) * reach * zoom + rng.normal(0, 30, 2)
        return WIDE_ANCHOR + tip * WIDE_SCALE, turn, zoom, 0, 0

    def _bystander(self) -> tuple[Cutout, Array, float, float]:
        rng = self.rng
        side = rng.choice([-1, 1])
        tip = (side * rng.uniform(70, 130), rng.uniform(-40, 100))
        tip = (rng.normal(0, 40), rng.uniform(60, 120)) if rng.random() < 0.3 else tip
        pixel = WIDE_ANCHOR + np.array(tip) * WIDE_SCALE
        return self._studio.hand(), pixel, -side * rng.uniform(-0.1, 0.8), WIDE_SCALE * 1.1

    def _new_dice(self, now: int, before: int, hidden: Array) -> Array:
        heat = np.zeros((len(self._across),) * 2)
        old = self._stories.facts[before]["loose"]["number"]
        for die in self._stories.facts[now]["loose"]:
            x, y = die["pixel"]
            is_inside = min(x, y) > 1 and max(x, y) < WIDE_SIZE[0] - 1
            if die["number"] and die["number"] not in old and is_inside:
                far = (self._across - x) ** 2 + (self._across[:, None] - y) ** 2
                heat = np.maximum(heat, (far < 7**2) * (hidden[int(y), int(x)] < 0.5))
        return heat
