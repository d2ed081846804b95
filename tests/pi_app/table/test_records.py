from tests.tables import thrown


def test_past_games_list_each_rematch_and_no_free_roll(table, reopen):
    for move in ["3 4", "end", "rematch", "1 1", "rematch", "undo"]:
        table.move(move)
    table.start("free-roll", [])
    table.start("beetle", ["Cy", "ann"])
    table = reopen()
    games = table.games(10)
    assert [(game["game"], game["moves"], game["winner"]) for game in games] == [
        ("beetle", 0, None),
        ("hazard", 1, None),
        ("hazard", 2, "Ann"),
    ]
    assert table.games(1, before=games[1]["id"]) == games[2:]
    assert table.recent_players() == ["Cy", "ann", "Bob"]


def test_deleting_history_leaves_no_name_or_picture_on_disk(table, reopen, tmp_path):
    table.start("hazard", ["Rumpelstiltskin"])
    table.see(thrown(3, 4, doubt="blur"))
    table.move("3 4")
    table.set_silent(True)
    outline = table.mark_tray(((0, 0), (1, 0), (1, 1)))["tray"]
    state = table.delete_history()
    assert (state["game"], state["silent"], state["tray"]) == ("free-roll", True, outline)
    assert (table.games(10), list(table.history()), list(tmp_path.rglob("*.jpg"))) == ([], [], [])
    assert not any(b"Rumpel" in file.read_bytes() for file in tmp_path.glob("journal*"))
    table.see(thrown(3, 4))
    assert reopen().moves(1)[0]["picture"]
