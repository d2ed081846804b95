"""The referee: a game and a move in, the next game out. No pixels, clocks or I/O."""
