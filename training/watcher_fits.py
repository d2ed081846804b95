"""Fits the watcher's classifier to simulated clips, and writes vision/watcher/fits.json.

Run as `python -m training.watcher_fits FOLDER`. The folder keeps what the classifier was given in
each clip, so that other signs can be tried without filming again.
"""

import pickle
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any
from unittest.mock import patch

import click
import cv2
import msgspec
import numpy as np
from scipy.optimize import minimize

from training.render.bodies import Random
from training.simulation.faults import Fault
from training.simulation.player import Film, Player, Way
from training.simulation.studio import Studio
from vision.evaluation.conditions import under
from vision.events import Frame
from vision.reader import Reader
from vision.watcher import Watcher, pipeline, signs
from vision.watcher.classify import Wanted, classify
from vision.watcher.hands import WARM
from vision.watcher.signs import Evidence, Fits, Question, Signs
from vision.watcher.tracking import Motion, Track
from vision.watcher.trays import Tray, blank, difference

FITTING = 8_000_000  # the trials draw their set-ups from other seeds
WAYS: tuple[Way, ...] = ("hand", "hand", "hand", "tower", "drop", "drop")
CONDITIONS = (None,) * 4 + ("8fps", "8fps+dim", "smeared", "smeared", "flicker", "noisy", "noisy")
DISPLACING = ("jolted", "twisted", "scrambled", "scrambled")  # faults that make lying dice move
RIDGE = 0.5
# A sign may count only in the way that makes sense, so that no quirk of the simulation is learned.
AGAINST = ("reached", "hemmed", "taken", "speeding", "pauses", "same", "stayed", "vague only")
EITHER_WAY = ("bias", "no hand")

# Each model's signs are made from the answers of those before it.
ROUNDS: tuple[list[Question], ...] = (["rolled"], ["thrown"], ["missing", "fell", "all missing"])

Example = tuple[Signs, bool]


@dataclass(frozen=True)
class Case:
    """What the classifier was given, and what had really happened."""

    before: Tray
    after: Tray
    motion: Motion
    thrown: int  # dice
    fell: bool
    note: str


def _acts(player: Player) -> Iterator[tuple[str, int, Film]]:
    """Things to do at a tray, each with its name and the number of dice that it throws."""
    rng = player.rng
    for _ in range(4):
        count, luck = int(rng.choice([1, 1, 2, 2, 3, 5])), rng.random()
        if luck < 0.25:
            yield "fall", count, player.throw(count, stray="gone")
        elif luck < 0.28:
            yield "spin", 1, player.spin(rng.uniform(0.6, 1.5))
        else:
            yield "throw", count, player.throw(count, way=WAYS[rng.integers(len(WAYS))])
        if rng.random() < 0.5:
            yield "spoil", 0, player.wait(1)
        if player.dice and rng.random() < 0.4:
            player.dice = player.dice[: rng.integers(2)]
            yield "vanish", 0, player.wait(0.1)
        elif player.dice:
            die = player.dice[0]
            fidgets = {
                "slide": chain(player.slide(die, rng.uniform(1, 5)), player.withdraw()),
                "push": player.push(die),
                "turn": chain(player.carry_in(die), player.withdraw()),
                "cover": player.cover(),
            }
            yield (name := str(rng.choice(list(fidgets)))), 0, fidgets[name]
            yield "collect", 0, player.collect(player.dice[rng.integers(2) :])
        if rng.random() < 0.5 and len(player.dice) < 2:
            placings = {
                "set down": player.set_down(int(rng.integers(1, 4))),
                "carry in": chain(player.carry_in(), player.withdraw()),
                "cup": player.throw_from_cup(int(rng.integers(1, 4))),
            }
            yield (name := str(rng.choice(list(placings)))), 0, placings[name]
            player.dice = player.dice[: rng.integers(2)]
            yield "vanish", 0, player.wait(0.1)


def cases(reader: Reader, seed: int) -> Iterator[Case]:
    """Play at one random set-up, and keep what each of the watcher's decisions was made from."""
    rng = np.random.default_rng([FITTING, seed])
    player = Player(Studio(rng, float(rng.choice([0.6, 0.6, -1.5, -2]))))
    studio, watcher, given = player.studio, Watcher(reader), list[Any]()
    condition, slower = (
        CONDITIONS[rng.integers(len(CONDITIONS))],
        float(rng.choice([1, 1, 1.3, 1.6])),
    )
    studio.sway = rng.choice([0, 0, 0, 0, 0, 4])
    if rng.random() < 0.25:
        studio.camouflage_hand()

    def spy(*arguments: Any) -> Any:
        given[:] = arguments[:3]
        return classify(*arguments)

    def until_idle() -> Film:
        yield from player.wait(0.2)
        for _ in range(25):
            yield from player.wait(0.1 * (not watcher.is_idle))

    def decisions(film: Iterable[Frame]) -> Iterator[tuple[bool, list[Any]]]:
        for frame in under(condition, film):
            was_idle = watcher.is_idle
            events = watcher.see(Frame(frame.image, frame.at * slower))
            is_call = any(event.kind not in ("lapsed", "cleared") for event in events)
            if given and (is_call or watcher.is_idle > was_idle):
                yield is_call, list(given)

    with patch.object(pipeline, "classify", spy):
        list(decisions(until_idle()))
        for name, thrown, film in _acts(player):
            fault = Fault.random(rng, studio.at, studio.at + 1)
            fault = replace(fault, seconds=min(fault.seconds, 0.6))
            if name == "spoil":
                fault = Fault(str(rng.choice(DISPLACING)), studio.at + 0.1, 0.8, fault.seed)
            is_spoilt, film = name == "spoil" or rng.random() < 0.15, chain(film, until_idle())
            made = list(decisions(fault.on(film) if is_spoilt else film))
            if thrown:  # the first call is the throw's
                calls = [each for each in made if each[0]]
                made = calls[:1] or sorted(made, key=lambda each: len(each[1][2].tracks))[-1:]
            note = f"{seed} {name} {condition} {fault.kind * is_spoilt}"
            for _, (before, after, motion) in made:
                yield Case(before, after, motion, thrown, name == "fall", note)


class Listener(Fits, frozen=True):
    """Fits that note the signs which they are asked about."""

    asked: dict[Question, Signs] = msgspec.field(default_factory=dict)

    def odds(self, question: Question, signs: Signs) -> float:
        self.asked[question] = signs
        return super().odds(question, signs)


def variants(case: Case, rng: Random) -> Iterator[Case]:
    """The case, then as a poorer camera saw it, with no roll seen, and in a tighter picture."""
    yield case
    motion, kept, fainter = case.motion, rng.integers(2, 6), rng.uniform(0.4, 0.9)

    def glimpsed(track: Track) -> Track:
        seen = track.sightings[-kept:]
        seen = tuple(s._replace(spot=replace(s.spot, heat=s.spot.heat * fainter)) for s in seen)
        return replace(track, sightings=seen)

    if not case.fell:
        yield replace(case, motion=replace(motion, tracks=tuple(map(glimpsed, motion.tracks))))
    if case.thrown and rng.random() < 0.3:  # dice that are suddenly there were not seen thrown
        ends = (t.sightings[-1]._replace(step=0, seconds=0, turn=0) for t in motion.tracks)
        tracks = (replace(t, sightings=(end,)) for t, end in zip(motion.tracks, ends, strict=True))
        unseen = replace(motion, tracks=tuple(tracks), gaps=())
        yield replace(case, motion=unseen, thrown=0, fell=False)
    if case.thrown and not case.fell and motion.tracks:
        spots = [each.spot for track in motion.tracks for each in track.sightings]
        size = round(max(s.x + s.size for s in spots)), round(max(s.y + s.size for s in spots))
        yield replace(case, motion=replace(motion, size=size))


def examples(case: Case, fits: Fits, rng: Random) -> Iterator[tuple[Question, Example]]:
    def asked(after: Tray, *counts: int) -> tuple[dict[Question, Signs], bool]:
        listener = Listener(fits.weights)
        verdict = classify(case.before, after, case.motion, Wanted(counts), listener)
        return listener.asked, len(verdict.dice) < case.thrown

    odds = {track: fits.odds("rolled", signs.of_a_track(track)) for track in case.motion.tracks}
    seen = Evidence(difference(case.before, case.after), case.motion, odds)
    new = [each for each in case.after if each in (*seen.change.new, *seen.change.moved)]
    new = [each for each in new if not each.vague]
    tracks = [track for each in new if each.familiar < 0.8 and (track := seen.track_to(each))]
    if not case.thrown:  # then nothing rolled. In a throw, a track that ends in no die may have
        tracks += [track for track in odds if track.spot.heat > WARM and track not in tracks]
    yield from (("rolled", (signs.of_a_track(track), bool(case.thrown))) for track in tracks)

    questions, is_missing = asked(case.after)
    truths = {"thrown": bool(case.thrown), "fell": case.fell}
    for question in questions.keys() - {"rolled"}:
        yield question, (questions[question], truths.get(question, is_missing))
    if counted := asked(case.after, case.thrown or 2)[0].get("fell"):
        yield "fell", (counted, case.fell)
    if case.thrown > 1 and new and rng.random() < 0.5:  # as if the reader did not know one die
        guess = replace(blank(new[0].spot), presence=max(rng.uniform(-0.4, 0.6), 0))
        unread = [replace(new[0], vague=True, readings=(guess,))] * (rng.random() < 0.6)
        questions, is_missing = asked((*unread, *(e for e in case.after if e is not new[0])))
        if "missing" in questions:
            yield "missing", (questions["missing"], is_missing)


def fit(found: list[Example]) -> Signs:
    """Logistic regression, with a ridge."""
    names = sorted({"bias", *(name for each, _ in found for name in each)})
    x = np.array([[each.get(name, name == "bias") for name in names] for each, _ in found], float)
    y, ridge = np.array([truth for _, truth in found]), RIDGE * (np.array(names) != "bias")

    def loss(weights: Any) -> tuple[float, Any]:
        odds = x @ weights
        slope = x.T @ ((1 + np.tanh(odds / 2)) / 2 - y) + 2 * ridge * weights
        return (np.logaddexp(0, odds) - y * odds).sum() + ridge @ weights**2, slope

    against = [any(word in name for word in AGAINST) for name in names]
    bounds = [
        (None, None) if name in EITHER_WAY else (None, 0) if is_against else (0, None)
        for name, is_against in zip(names, against, strict=True)
    ]
    weights = minimize(loss, np.zeros(len(names)), jac=True, bounds=bounds).x
    return {name: round(weight, 3) for name, weight in zip(names, weights.tolist(), strict=True)}


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--set-ups", default=100, show_default=True, help="Each is about a dozen clips.")
def main(folder: Path, set_ups: int) -> None:
    cv2.setNumThreads(1)
    folder.mkdir(parents=True, exist_ok=True)
    reader, fits = Reader(), signs.shipped()
    for seed in range(set_ups):
        if not (file := folder / f"{seed}.pickle").exists():
            file.write_bytes(pickle.dumps(list(cases(reader, seed))))
    every = [case for file in sorted(folder.iterdir()) for case in pickle.loads(file.read_bytes())]
    rng = np.random.default_rng(0)
    every = [variant for case in every for variant in variants(case, rng)]
    for questions in ROUNDS:
        found: dict[Question, list[Example]] = defaultdict(list)
        for question, example in chain.from_iterable(examples(case, fits, rng) for case in every):
            found[question].append(example)
        fits = Fits(fits.weights | {name: fit(found[name]) for name in questions})
        for name in questions:
            wrong = sum((fits.odds(name, each) > 0) != truth for each, truth in found[name])
            yes = sum(truth for _, truth in found[name])
            click.echo(f"{name}: {yes} yes and {len(found[name]) - yes} no, of which {wrong} wrong")
    signs.FILE.write_bytes(msgspec.json.format(msgspec.json.encode(fits), indent=1) + b"\n")


if __name__ == "__main__":
    main()
