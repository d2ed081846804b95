"""Works out which die each value of a player's answer belongs to."""

from collections import Counter

from pi_app.storage.sighting import Sighting
from rules.moves import FACES, Move
from vision.reader.numerals import Face


def faces_given(seen: Sighting, answer: Move) -> list[Face]:
    """What the answer says of each die that was seen, or nothing if that cannot be told.

    The page answers from left to right, but a player may type the values in any order.
    """
    values, kinds = list(answer.dice), list(answer.kinds)
    if len(values) != len(seen.guesses):
        return []
    guesses, order = seen.guesses, list(range(len(values)))
    changed = (Counter[int | None](values) - Counter(guesses)).total()
    if sum(a != b for a, b in zip(values, guesses, strict=True)) > changed:  # they are shuffled
        if changed > 1:
            return []
        free, places = set(order), {}
        # Of two dice that were guessed alike, the one that was not in doubt keeps its value.
        doubts = [False] * bool(seen.earlier) + [bool(die.doubt) for die in seen.dice]
        for die in sorted(order, key=doubts.__getitem__):
            if (place := next((n for n in free if values[n] == guesses[die]), None)) is not None:
                places[die] = place
                free.remove(place)
        order = [places[die] if die in places else free.pop() for die in order]
    faces = [
        (kinds[place] if kinds else die.kind, values[place])
        for die, place in zip(seen.dice, order[bool(seen.earlier) :], strict=True)
    ]
    return faces if all(value in FACES.get(kind, ()) for kind, value in faces) else []
