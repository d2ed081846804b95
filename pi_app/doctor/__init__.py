"""The checks behind `dicewatch doctor`."""
