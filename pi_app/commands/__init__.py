"""One module for each `dicewatch` command, holding a click command of the same name."""
