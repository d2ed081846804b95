"""For tests of the page: every game, led through the states that a page must show."""

import random
from dataclasses import replace

from tests.tables import rolled, thrown

TWO = ["Ann", "Michael"]
FOUR = ["Christopher", "Bob", "Mary Jane", "Siobhán"]
SIX = [*FOUR, *TWO]
TWELVE = [*SIX, "Alexandria", "Cy", "Mohammed", "Ingrid", "Priyanka", "Tom"]
GAMES = ("hazard", "beetle", "ship-captain-crew", "three-man", "dice")
PIECES = [f"place {kind} {place}" for kind in ("d8", "d20") for place in ("top", "left", "near")]


def cocked(*values):
    event = thrown(*values, kind="void", doubt="a die is cocked")
    *flat, leaning = event.reading.dice
    return replace(
        event, reading=replace(event.reading, dice=(*flat, replace(leaning, cocked=True)))
    )


def play(table, *moves):
    for move in moves:
        table.move(move)


def set_pieces(table):
    """Yields a name after setting each scene: the fullest states, and those that went wrong."""
    table.start("hazard", TWO)
    yield "hazard opens"
    table.move("2 2")
    table.see(thrown(3, 4, kind="offer"))
    yield "hazard with an offer"
    table.start("hazard", TWELVE, {"first-to": "5"})
    table.see(cocked(3, 4))
    yield "hazard with a cocked die"
    play(table, "1 1", "pause")
    yield "hazard paused"
    table.start("hazard", [f"Player {seat}" for seat in range(1, 101)])
    table.move("1 1")
    yield "hazard for a hundred"

    table.start("beetle", FOUR)
    play(table, *["6", "6", "6", "1", "1", "3", "4", "6", "2"])
    yield "beetle"
    table.see(thrown(3, doubt="glare hides a die"))
    table.see(thrown(4))
    yield "beetle asks"
    table.start("beetle", TWELVE)
    play(table, "6", "end")
    yield "beetle is won"

    table.start("ship-captain-crew", FOUR)
    yield "ship opens"
    table.start("ship-captain-crew", TWELVE)
    play(table, "6 5 4 1 2", "1 3", "stand", "6 5 4 5 6")
    yield "ship has a cargo"
    table.see(thrown(6, 5, 4, 3, 2, 1, doubt="a die is half out of the picture"))
    yield "ship asks"
    table.start("ship-captain-crew", TWO)
    play(table, "6 5 4 6 6", "stand", "6 5 4 6 6")
    yield "ship's longest call"

    table.start("three-man", FOUR)
    play(table, "3 4", "2 2")
    yield "three man picks"
    table.see(thrown(2, 5))
    table.move("pick Christopher, Siobhán")
    table.see(thrown(6, at=[0.2]))
    yield "three man has half a roll-off"
    table.start("three-man", TWELVE)
    table.see(thrown(2, 2, doubt="glare"))
    table.see(thrown(2, 5))
    table.move("2 2")
    yield "three man is thrown too soon"
    play(table, "discard", "pick Mohammed, Alexandria")
    table.see(thrown(1, 6, at=[0.1, 0.2]))
    yield "three man asks whose die"
    table.move("discard")
    table.see(thrown(kind="fallen"))
    yield "three man asks who dropped it"

    table.start("yatzy", SIX)
    play(table, "6 6 6 6 6", "score yatzy", "1 2 3 4 6")
    table.see(thrown(2, 2))
    yield "yatzy asks what was kept"
    play(table, "discard", "2 2 3 3 3")
    yield "yatzy may be the next player's"
    table.start("farkle", FOUR)
    play(table, "1 1 1 5 5 5", "1 1 5 2 3 4")
    yield "farkle after hot dice"

    table.start("dice", FOUR)
    yield "dice opens"
    table.start("dice", SIX, {"word": "HORSE"})
    play(table, *["place d6 top"] * 6, "fell Bob")
    play(table, *["place d8 left"] * 6, *["place d12 top"] * 6, "place d20 near")
    yield "dice is matched"
    table.show_count(1, 2)
    yield "dice counts a palm"
    table.show_count(None)
    table.hint("Christopher, put back a d6 on top, a d8 on the left and a d12 on top.", 2)
    yield "dice is rebuilt"
    table.see_doubt("Which die did Bob add?", [*PIECES, "fell Bob", "moved Bob"], player=1)
    yield "dice asks"
    table.start("dice", FOUR, {"word": "RUMPELSTILTSKIN"})
    play(table, *["place d6 top", "fell Christopher", "order " + ", ".join(FOUR)] * 11)
    yield "dice with a long word"
    table.start("dice", TWELVE)
    play(table, "place d4 top", "no-die", "pause")
    yield "dice paused"

    table.start("free-roll", [], {"expression": "2d20kh1+5"})
    table.move("d20:17 d20:3")
    yield "free roll"
    play(table, "roller Christopher", "roll 30d10r1>=8 Sneak attack")
    play(table, *[" ".join(str(face % 9 + 2) for face in range(15))] * 2)
    yield "free roll with a pool"
    table.move("roll off")
    table.see(rolled(("d8", 3), ("d20", 6), doubt="a 6 or a 9"))
    yield "free roll asks"
    table.start("free-roll", [], {"die": "Old Red", "kind": "d20"})
    play(table, *(str(face % 17 + 1) for face in range(25)))
    yield "a fairness test"


def wander(table, game, seed, stops=3, steps=6):
    """Yields a name after every few moves of a random game."""
    chance = random.Random(f"{game} {seed}")
    table.start(game, chance.sample(TWELVE, chance.randint(2, 8)))
    for stop in range(stops):
        for _ in range(steps):
            if table.game.over:
                return
            own = [each for each in table.state["open_moves"] if each["group"] == "game"]
            if (counts := table.game.dice_wanted) and not (own and chance.random() < 0.3):
                table.move(" ".join(str(chance.randint(1, 6)) for _ in range(min(counts))))
            else:
                table.move((move := chance.choice(own)).get("example", move["move"]))
        yield f"{game}, seed {seed}, stop {stop}"
