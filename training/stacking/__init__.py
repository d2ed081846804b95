"""Trains the two networks that watch a game of DICE."""
