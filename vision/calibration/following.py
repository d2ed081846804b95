"""Brings a layout up to date with the markers that show: was it the camera, or a card?"""

import math
from contextlib import suppress
from dataclasses import replace
from itertools import combinations

import numpy as np

from vision.calibration import fitting, sheets, survey
from vision.calibration.backdrop import Verdict
from vision.calibration.fitting import CalibrationError
from vision.calibration.layout import Layout, carried
from vision.calibration.markers import Sighting, Sightings
from vision.geometry import Pose, Station

MOVED = 0.0012  # of the picture's longer side: under a millimetre on a DICE table
PLAINLY_MOVED = 0.008  # enough for the backdrop to have noticed, had it been the camera
NEAREST = 60  # millimetres between two stations
BETTER = 1.4  # times as many corners are worth a new measurement


def follow_camera(layout: Layout, seen: Sightings, backdrop: Verdict) -> Layout | None:
    """The layout with the camera where it is now. None if it has moved and no marker says where."""
    followed = _by_known_sheets(layout, seen, backdrop)
    # Sheets that are new, or laid anew, can still show that the table is not where it was.
    unconfirmed = followed is layout and layout.evidence and backdrop != "steady"
    if unconfirmed and len(seen) > 1 and not _any_flat(layout.pose, seen):
        return None
    return followed


def _by_known_sheets(layout: Layout, seen: Sightings, backdrop: Verdict) -> Layout | None:
    pose = layout.pose
    known = {sheet: seen[sheet] for sheet in seen if sheet in layout.sheets}
    misses = [survey.miss(pose, layout.sheets[sheet], known[sheet]) for sheet in known]
    unmoved = sum(miss < MOVED for miss in misses)
    bumped = backdrop in ("moved", "strange")
    if not known:
        return None if bumped else layout
    if unmoved == len(known) or (backdrop == "steady" and max(misses) > PLAINLY_MOVED):
        return layout

    new, agreeing = _camera_for_most(layout, known)
    if len(agreeing) <= unmoved:
        return None if bumped and not unmoved else layout
    # One sheet is easily slid. Only the tray's is believed, and only if nothing else can tell.
    believed = bumped or (sheets.TRAY in agreeing and backdrop == "unknown")
    if len(agreeing) == 1 and not believed and (backdrop == "steady" or _any_flat(pose, known)):
        return layout
    if len(agreeing) == 1 < len(known):
        return None  # everything has moved, each its own way
    return replace(layout, pose=new, evidence=survey.corners_in(agreeing))


def follow_sheets(layout: Layout, seen: Sightings) -> Layout:
    """The layout with the sheets where they are now, under a camera that has not moved."""
    if seen and all(_is_below(layout.pose, sighting) for sighting in seen.values()):
        layout = replace(layout, evidence=0)  # it was measured from a sheet in someone's hand
    if survey.corners_in(seen) > BETTER * layout.evidence:
        with suppress(CalibrationError):
            layout = _measured_again(layout, seen)
    pose = layout.pose
    slid = {
        sheet: _where(pose, seen, sheet)
        for sheet in seen
        if sheet not in layout.sheets
        or survey.miss(pose, layout.sheets[sheet], seen[sheet]) > MOVED
    }
    slid = {
        sheet: station
        for sheet, station in slid.items()
        if _lies_flat(pose, seen, sheet) and not _same(station, layout.sheets.get(sheet))
    }
    if not slid:
        return layout
    # A card that lies where another station was has taken its place.
    kept = {n: old for n, old in layout.sheets.items() if n in seen or not _is_under(old, slid)}
    marked = {n: old for n, old in layout.marked.items() if not _is_under(old, slid)}
    return replace(layout, sheets=kept | slid, marked=marked)


def _camera_for_most(layout: Layout, known: Sightings) -> tuple[Pose, Sightings]:
    """The camera that puts the most sheets back where they were, and those sheets."""
    size, focal = layout.pose.size, layout.pose.focal
    for count in range(len(known), 0, -1):
        for some in combinations(known, count):
            points = np.concatenate([layout.sheets[n].to_table(known[n].places) for n in some])
            pixels = np.concatenate([known[n].pixels for n in some])
            for guess in fitting.guesses(size, focal, points, pixels)[:1]:
                pose = fitting.camera(size, focal, guess)
                misses = [survey.miss(pose, layout.sheets[n], known[n]) for n in some]
                if max(misses) < survey.WORST_FIT and pose.eye[2] > 0:
                    return pose, {n: known[n] for n in some}
    return layout.pose, {}


def _measured_again(layout: Layout, seen: Sightings) -> Layout:
    """A better fit to more markers, with the table's origin and directions left as they were."""
    old, fresh = layout.pose, survey.measure(seen, layout.pose.size)
    if fresh.evidence <= layout.evidence:
        return layout
    pixels = np.concatenate([seen[sheet].pixels for sheet in fresh.sheets]).T
    frame = fitting.laid(0, *fitting.lay(fresh.pose.on_table(*pixels), old.on_table(*pixels)))
    turn = np.eye(3)
    turn[:2, :2] = frame.axes
    eye = fresh.pose.eye @ turn + (*frame.anchor, 0)
    pose = replace(fresh.pose, eye=eye, axes=fresh.pose.axes @ turn)
    return Layout(
        pose, carried(layout.sheets, old, pose), carried(layout.marked, old, pose), fresh.evidence
    )


def _where(pose: Pose, seen: Sightings, sheet: int) -> Station:
    return fitting.laid(sheet, *survey.locate(pose, seen[sheet]))


def _lies_flat(pose: Pose, seen: Sightings, sheet: int) -> bool:
    """Whether a sheet has the size and shape that it would have on the table, not in a hand."""
    return survey.miss(pose, _where(pose, seen, sheet), seen[sheet]) < 2 * survey.WORST_FIT


def _any_flat(pose: Pose, seen: Sightings) -> bool:
    return any(_lies_flat(pose, seen, sheet) for sheet in seen)


def _is_below(pose: Pose, sighting: Sighting) -> bool:
    """Whether a sheet looks too small to lie on the table. Nothing can, so the table is lower."""
    points = pose.on_table(*sighting.pixels.T)
    return bool(points.var(axis=0).sum() < 0.95**2 * sighting.places.var(axis=0).sum())


def _same(new: Station, old: Station | None) -> bool:
    """A curled card never fits well, and must not count as slid at every look."""
    edge = sheets.edge(new.seat)
    return old is not None and bool(np.abs(new.to_table(edge) - old.to_table(edge)).max() < 0.7)


def _is_under(old: Station, slid: dict[int, Station]) -> bool:
    cards = (new for sheet, new in slid.items() if sheet != sheets.TRAY)
    return any(math.dist(old.anchor, new.anchor) < NEAREST for new in cards)
