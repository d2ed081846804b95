"""From camera frames to dice and throws. Knows nothing of games, Flask or pins."""
