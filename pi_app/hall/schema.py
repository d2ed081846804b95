"""The hall's file, as the steps that lead to each format."""

FIRST = """
CREATE TABLE tables (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    listed INTEGER NOT NULL DEFAULT 1,  -- 0 once the organiser has removed it from the screen
    heard INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE games (
    id INTEGER PRIMARY KEY,  -- the order of arrival: the tables' clocks may be wrong
    table_id TEXT NOT NULL REFERENCES tables,
    number INTEGER NOT NULL,
    at TEXT NOT NULL,  -- in the key, as a table that is restored from a backup reuses numbers
    call INTEGER NOT NULL,  -- the table's call that last changed it
    game TEXT NOT NULL,
    UNIQUE (table_id, number, at)
);
CREATE TABLE scores (  -- none for a game whose end was undone
    game_id INTEGER NOT NULL REFERENCES games,
    player TEXT NOT NULL,
    person TEXT NOT NULL,  -- the name in the form in which names are compared
    score INTEGER NOT NULL,
    won INTEGER NOT NULL
);
CREATE INDEX scores_of_game ON scores (game_id);
CREATE INDEX scores_of_person ON scores (person, won, player);
"""

# A game belongs to the run that ended it, whichever table reports it. See pi_app/runs.py.
SECOND = """
CREATE TABLE cleared (run TEXT PRIMARY KEY, call INTEGER NOT NULL);  -- none up to it comes back
INSERT INTO cleared SELECT id, heard FROM tables;
ALTER TABLE tables DROP COLUMN heard;
CREATE TABLE new_games (
    id INTEGER PRIMARY KEY,
    table_id TEXT NOT NULL REFERENCES tables,
    run TEXT NOT NULL,
    number INTEGER NOT NULL,
    at TEXT NOT NULL,
    call INTEGER NOT NULL,
    game TEXT NOT NULL,
    contest INTEGER NOT NULL,  -- whether it counts in the standings
    UNIQUE (run, number, at)
);
INSERT INTO new_games SELECT id, table_id, table_id, number, at, call, game,
    (SELECT count(*) > 1 AND total(score != 0) > 0 FROM scores WHERE game_id = games.id) FROM games;
DROP TABLE games;
ALTER TABLE new_games RENAME TO games;
CREATE TABLE aliases (  -- the name under which a player's games stand, if it is not their own
    person TEXT NOT NULL,
    table_id TEXT NOT NULL,  -- empty for every table that has no row of its own
    name TEXT NOT NULL,
    PRIMARY KEY (person, table_id)
);
CREATE TABLE notes (key TEXT PRIMARY KEY, value TEXT NOT NULL);
"""

STEPS = (FIRST, SECOND)
