import pytest

WHOLE_BEETLE = " / ".join("61333333442255")


@pytest.mark.parametrize(
    ("throws", "drawn"),
    [
        ("12345", {}),
        ("66", {"body": 1}),
        ("625", {"body": 1}),
        ("611", {"body": 1, "head": 1}),
        ("63333333", {"body": 1, "leg": 6}),
        ("6444", {"body": 1, "wing": 2}),
        ("61222", {"body": 1, "head": 1, "eye": 2}),
        ("61555", {"body": 1, "head": 1, "antenna": 2}),
    ],
)
def test_each_part_needs_another_first_and_has_a_limit(after, throws, drawn):
    state = after("beetle", " / ".join(throws), players="Ann")
    assert state["beetles"]["Ann"] == drawn
    assert state["scores"]["Ann"] == sum(drawn.values())


def test_traditional_numbering(after):
    state = after("beetle", "6 / 1 / 5 / 2 / 2 / 1", players="Ann", numbering="traditional")
    assert state["beetles"]["Ann"] == {"body": 1, "head": 1, "antenna": 2, "eye": 1}


def test_one_throw_a_turn_and_a_beetle_each(after):
    state = after("beetle", "6 / 3 / 6 / 3")
    assert (state["scores"], state["turn"]) == ({"Ann": 2, "Bob": 0, "Cy": 1}, "Bob")


def test_the_fourteenth_part_wins(after):
    assert not after("beetle", WHOLE_BEETLE[:-4], players="Ann")["over"]
    assert after("beetle", WHOLE_BEETLE, players="Ann")["winner"] == "Ann"
