"""Renders training data, fits the two networks, and simulates throws. Not in the wheel."""
