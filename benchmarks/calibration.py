"""Calibration errors, bumps and speed, on renders: python -m benchmarks.calibration"""

import math
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace

import cv2
import numpy as np

from tests.printed import SIX_SEATS, TRAY, Scene, cloth, knocked, module_3
from training.render import surfaces
from vision.calibration import coverage, markers, sheets, survey, taps
from vision.calibration.backdrop import Backdrop
from vision.calibration.fitting import CalibrationError, laid
from vision.calibration.surveyor import Surveyor
from vision.events import Frame
from vision.geometry import Array, Pose, Station

SCENES = 20
Random = np.random.Generator
Errors = list[float]


def errors(
    true: Pose, found: Pose, points: Array, stations: list[tuple[Station, Station]]
) -> Errors:
    """Of tilt (degrees), scale and focal length (per cent), anchors and tower tops (mm)."""
    pixels = true.project(points)
    there = found.on_table(*pixels.T)
    scale = max(
        abs(found.scale_at(b) / true.scale_at(a) - 1) for a, b in zip(points, there, strict=True)
    )
    tops = found.project(there + (0, 0, 80)) - true.project(np.insert(points, 2, 80, axis=1))
    top = max(
        math.hypot(*gap) / true.scale_at((*at, 80)) for gap, at in zip(tops, points, strict=True)
    )
    anchors = [
        math.dist(true.on_table(*found.project(b.anchor))[:2], a.anchor) for a, b in stations
    ]
    focal = abs(found.focal / true.focal - 1)
    return [abs(found.tilt - true.tilt), 100 * scale, 100 * focal, max(anchors, default=0), top]


def camera(rng: Random, distance: float, tilts: tuple[float, float]) -> Pose:
    """With a lens of 55° to 80°, which the fit does not know."""
    focal = 1152 / math.tan(math.radians(rng.uniform(55, 80) / 2))
    return Pose.looking(
        (2304, 1296), focal, distance * focal / 1774, rng.uniform(*tilts), rng.uniform(-8, 8)
    )


def by_markers(rng: Random, pose: Pose, lying: dict[int, Station], hands: int = 0) -> Errors:
    spots = [(x, y) for x, y in rng.uniform((-250, -150), (250, 150), (hands, 2))]
    scene = Scene(
        pose, lying, hands=spots, light=rng.uniform(0.2, 0.4), slope=0.5, noise=4, blur=1.1
    )
    layout = survey.measure(markers.find(scene.picture(int(rng.integers(1000)))), pose.size)
    points = TRAY if sheets.TRAY in lying else np.array([each.anchor for each in lying.values()])
    return errors(
        pose, layout.pose, points, [(lying[n], each) for n, each in layout.sheets.items()]
    )


def by_taps(rng: Random, pose: Pose) -> Errors:
    corners = (pose.project(TRAY) + rng.normal(0, 0.006 * pose.size[0], (4, 2))) / pose.size
    length, width = rng.normal(1, 0.04, 2) * (300, 220)
    return errors(
        pose, taps.measure(tuple(map(tuple, corners)), (length, width), pose.size), TRAY, []
    )


def accuracy() -> None:
    tilted, down = (25, 40), (0, 5)
    mat, two = {sheets.TRAY: laid(sheets.TRAY, 0, 0, 1.5)}, {n: SIX_SEATS[n] for n in (1, 4)}
    cases: dict[str, Callable[[Random], Errors]] = {
        "six cards": lambda rng: by_markers(rng, camera(rng, 620, tilted), SIX_SEATS),
        "six cards, two arms": lambda rng: by_markers(rng, camera(rng, 620, tilted), SIX_SEATS, 2),
        "two cards": lambda rng: by_markers(rng, camera(rng, 620, tilted), two),
        "tray sheet": lambda rng: by_markers(rng, camera(rng, 400, tilted), mat),
        "tray sheet, from above": lambda rng: by_markers(rng, camera(rng, 400, down), mat),
        "taps": lambda rng: by_taps(rng, camera(rng, 400, tilted)),
        "taps, from above": lambda rng: by_taps(rng, camera(rng, 400, down)),
    }
    print("Median / worst: tilt °, scale %, focal %, anchor mm, tower's top mm")
    for name, case in cases.items():
        found = []
        for seed in range(SCENES):
            try:
                found.append(case(np.random.default_rng(seed)))
            except CalibrationError as error:
                print(f"  {name}, scene {seed}: {error}")
        cells = (f"{np.median(each):.2f} / {max(each):.2f}" for each in np.transpose(found))
        print(f"{name:24}", *cells, sep=" | ")


def trays(count: int) -> Iterator[tuple[Random, Scene]]:
    """A tray on each of the renderer's surfaces, with no markers."""
    for seed in range(1000, 1000 + count):  # the thresholds were chosen on the first hundred
        rng = np.random.default_rng(seed)
        table = cv2.resize(cv2.cvtColor(surfaces.surface(rng), cv2.COLOR_BGR2GRAY), (1600, 1600))
        pose = module_3(420, rng.uniform(0, 40), rng.uniform(-10, 10), (768, 432))
        yield rng, Scene(pose, table=np.asarray(table, np.uint8), tray=True, dice=scattered(rng, 5))


def scattered(rng: Random, count: int) -> list[tuple[float, float]]:
    return [(x, y) for x, y in rng.uniform((-140, -100), (140, 100), (count, 2))]


def bumps() -> None:
    verdicts: dict[float, Counter[str]] = {degrees: Counter() for degrees in (0, 0.5, 2, 8)}
    for rng, scene in trays(100):
        backdrop = Backdrop.of(scene.picture())
        for degrees, tally in verdicts.items():
            way = rng.normal(0, (1, 1, 0.5))
            x, y, z = way * degrees / math.hypot(*way[:2])
            later = replace(
                scene,
                pose=knocked(scene.pose, (x, y, z)),
                dice=scattered(rng, 5),
                hands=scattered(rng, int(rng.integers(3))),
                light=rng.uniform(0.3, 1.1),
                slope=rng.uniform(-0.8, 0.8),
            )
            tally[backdrop.judge(later.picture(1))] += 1
    for degrees, tally in verdicts.items():
        print(f"No markers, other dice, hands and light, turned {degrees}°: {dict(tally)}")


def corrections() -> None:
    """Six cards: the camera is knocked and one card slid, with an arm in the picture."""
    tray, anchors = [], []
    for seed in range(SCENES):
        rng = np.random.default_rng(seed)
        scene, surveyor = (
            Scene(camera(rng, 620, (25, 40)), SIX_SEATS, light=0.3, noise=4),
            Surveyor(),
        )
        surveyor.see(Frame(scene.picture(), 0))
        surveyor.mark_tray(tuple(map(tuple, scene.pose.project(TRAY) / scene.pose.size)))
        x, y, z = rng.normal(0, 1.5, 3)
        pose = knocked(scene.pose, (x, y, z), rng.normal(0, 8, 3))
        lying = SIX_SEATS | {4: laid(4, 100 + rng.uniform(5, 20), 140, 3)}
        picture = replace(
            scene, pose=pose, sheets=lying, hands=[(rng.uniform(-250, 0), 50)]
        ).picture(1)
        for number in range(30):
            surveyor.see(Frame(picture, 5 + number / 30))
        found = surveyor.calibration
        if found is None or found.tray is None:
            print(f"  scene {seed} was not corrected")
            continue
        corners = pose.on_table(*found.pose.project(found.tray).T)[:, :2]
        tray.append(float(np.linalg.norm(corners - TRAY, axis=1).max()))
        anchors.append(
            errors(pose, found.pose, TRAY, [(lying[s.seat], s) for s in found.stations])[3]
        )
    print(f"A second after a bump, at worst: tray {max(tray):.2f} mm, anchor {max(anchors):.2f} mm")


def speed() -> None:
    for name, scene in {
        "tray, 1280×720": Scene(module_3(400, 30, size=(1280, 720)), table=cloth(4), tray=True),
        "six cards, 2304×1296": Scene(module_3(620, 30), SIX_SEATS, light=0.3, noise=4),
    }.items():
        pictures, surveyor = [scene.picture(seed) for seed in range(7)], Surveyor()
        surveyor.see(Frame(pictures[0], 0))
        surveyor.mark_tray(
            tuple(map(tuple, scene.pose.project(TRAY) / scene.pose.size)), (300, 220)
        )
        times = []
        for number in range(1, 3600):
            start = time.process_time()
            surveyor.see(Frame(pictures[number % 7], number / 30))
            times.append(1000 * (time.process_time() - start))
        idle = times[300:]
        print(f"Idle {name}: {np.mean(idle):.2f} ms a frame, {max(idle):.0f} ms for a check")


def areas() -> None:
    print(
        "Tilted 30°: height cm, cm across the near edge, middle and far edge, cm deep, far die px"
    )
    for height in (300, 400, 500, 550, 600):
        pose = module_3(height / math.cos(math.radians(30)), 30)
        across = (math.dist(*pose.on_table([0, 2304], y)) / 10 for y in (1296, 648, 0))
        far = coverage.DIE * pose.scale_at(pose.on_table(1152, 0))
        print(*(round(each) for each in (height / 10, *across, coverage.area(pose)[1] / 10, far)))


if __name__ == "__main__":
    cv2.setNumThreads(1)
    for part in (accuracy, bumps, corrections, speed, areas):
        part()
