"""Fits the reader's confidence, stance included, to fresh renders and the training photos."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from training.render.bodies import Array
from training.render.labels import UNKNOWN
from vision.geometry import Pose
from vision.reader import Reader
from vision.reader.confidence import Fits, Question, Signs
from vision.reader.describing import Finding, Top
from vision.reader.detector import Spot
from vision.reader.numerals import PRINTED
from vision.reader.outputs import HIDDEN, KINDS, LOGO, NO_DIE, NUMERAL, TEXTS
from vision.reader.weighing import accounts, signs_of_a_reading
from vision.reading import Die, Image
from vision.scaling import Pyramid

Face = tuple[str, str]  # a shape, and the number as it is printed
Example = tuple[Question, Signs, bool]
RIDGE = 1.0  # keeps the weights of rare signs small
TRAYFUL = 8  # dice. Whole readings are fitted on no more, since renders with more are heaps


@dataclass(frozen=True)
class Case:
    """What the networks made of one picture, and the truth."""

    findings: list[Finding]
    examples: list[Example]
    faces: list[Face | None] | None  # a None is a die that must not be scored. None if unknown
    is_rendered: bool = False


def _face(die: Top | Die) -> Face | None:
    return None if die.value is None else _printed(die.kind, die.value)


def _printed(kind: str, value: int) -> Face:
    return kind.replace("d100", "d10"), PRINTED.get((kind, value), "")


def _shown(label: Array) -> Face | None:
    if label["face"] in range(1, 7):
        return "d6", str(label["face"])
    return None if label["text"] == UNKNOWN else (KINDS[label["kind"]], TEXTS[label["text"]])


def findings_in(reader: Reader, image: Image, pose: Pose | None) -> list[Finding]:
    """Likeliest first, so that of two sightings of a die the plainer is matched to it."""
    picture = Pyramid(image)
    findings = reader.findings(picture, reader.verdicts(picture), pose)
    return sorted(findings, key=lambda each: -each.signs["crop"] - each.signs["heat"])


def _of_stance(finding: Finding, cocked: bool, raised: bool) -> Iterator[Example]:
    if finding.stance.raised:
        yield "raised", finding.stance.raised, raised
    if finding.stance.cocked and not raised:
        yield "cocked", finding.stance.cocked, cocked


def rendered(findings: list[Finding], labels: Array, size: tuple[int, ...]) -> Case:
    boxes = labels["box"].clip(0, size * 2)
    inside = (boxes[:, 2:] - boxes[:, :2] > 3).all(axis=1) & (labels["face"] != NO_DIE)
    labels, spots = labels[inside], [Spot.of(box) for box in boxes[inside].tolist()]
    free = set(range(len(labels)))
    examples: list[Example] = []
    for finding in findings:
        top, spot = finding.top, Spot.of(finding.top.box)
        same = (i for i in free if spots[i].is_same(spot))
        index = min(same, key=lambda i: spots[i].distance(spot), default=None)
        if index is None:
            in_tower = labels["covered"] | (labels["level"] > 0)
            if not any(spots[i].overlap(spot) > 0.4 for i in np.flatnonzero(in_tower)):
                examples.append(("die", finding.signs, False))
            continue
        free.remove(index)
        label = labels[index]
        is_seen = label["face"] not in (UNKNOWN, HIDDEN) or label["cocked"] == 1
        if is_seen or top.signs["cut"] > 1:  # the rest are in heaps, or still rolling
            examples.append(("die", finding.signs, True))
        if label["cocked"] != UNKNOWN and not label["covered"]:
            examples += _of_stance(finding, bool(label["cocked"]), label["level"] > 0)
        is_plain = label["face"] in (*range(1, 7), LOGO, NUMERAL) and not label["cocked"]
        if is_plain and top.value is not None and not top.doubt:
            examples.append((top.question, top.signs, _face(top) == _shown(label)))
    faces = [None if each["cocked"] or each["level"] else _shown(each) for each in labels]
    return Case(findings, examples, faces, is_rendered=True)


def photographed(findings: list[Finding], dice: list[dict[str, Any]]) -> Case:
    """These photos list their dice without boxes, so the likeliest findings are taken for them."""
    is_known = all(die["value"] for die in dice)
    faces: list[Face | None] = [_printed(die["kind"], die["value"]) for die in dice]
    if any(spare.signs["cut"] and spare.signs["crop"] > 0 for spare in findings[len(dice) :]):
        return Case(findings, [], None)  # sources leave out some of the dice that the edge cuts
    examples: list[Example] = [("die", f.signs, i < len(dice)) for i, f in enumerate(findings)]
    left = Counter(faces)
    for finding in sorted(findings[: len(dice)], key=lambda each: -each.top.signs["face"]):
        examples += _of_stance(finding, cocked=False, raised=False)
        if is_known and (face := _face(finding.top)):
            examples.append((finding.top.question, finding.top.signs, left[face] > 0))
            left[face] -= 1
    return Case(findings, examples, faces if is_known else None)


def fit(cases: Sequence[Case]) -> Fits:
    """First each question about a die, and then from their answers the whole reading."""
    parts = Fits(_logistic(_marked(case, example) for case in cases for example in case.examples))
    whole: list[Example] = []
    for case in cases:
        if case.faces is not None and len(case.faces) <= TRAYFUL:
            found = accounts(case.findings, parts)
            read = Counter(_face(each.die) for each in found if each.listed)
            is_right = read == Counter(case.faces) and None not in read
            if read:  # bare tables are nearly always right, and would flatter the rest
                whole.append(_marked(case, ("reading", signs_of_a_reading(found), is_right)))
    return Fits(parts.weights | _logistic(whole))


def _marked(case: Case, example: Example) -> Example:
    """Renders are made to be hard, so they get a bias of their own, which the reader never uses.

    That is only for pips and whole readings. The training photos have little clutter and no
    leaning or stacked dice, and their numerals are those of a few dice that the networks know.
    """
    question, signs, truth = example
    is_apart = case.is_rendered and question in ("pips", "reading")
    return question, signs | {"rendered": 1} if is_apart else signs, truth


def save(fits: Fits, file: Path) -> None:
    file.write_text(json.dumps({"format": 1, "weights": fits.weights}, indent=1) + "\n")


def _logistic(examples: Iterable[Example]) -> dict[Question, Signs]:
    grouped: dict[Question, list[tuple[Signs, bool]]] = defaultdict(list)
    for question, signs, truth in examples:
        grouped[question].append((signs | {"bias": 1}, truth))
    return {question: _weights(rows) for question, rows in sorted(grouped.items())}


def _weights(rows: list[tuple[Signs, bool]]) -> Signs:
    names = sorted({name for signs, _ in rows for name in signs})
    # Each row is turned so that a high total is always the right answer.
    table = np.array(
        [[s.get(name, 0) * (1 if truth else -1) for name in names] for s, truth in rows]
    )

    def loss(weights: Array) -> tuple[float, Array]:
        totals = table @ weights
        value = RIDGE * weights @ weights / 2 - log_expit(totals).sum()
        return value, RIDGE * weights - expit(-totals) @ table

    best = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x
    return dict(zip(names, best.round(3).tolist(), strict=True))
