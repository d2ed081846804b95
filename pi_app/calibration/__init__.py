"""Keeps the camera's calibration, and applies it to the table."""

from pi_app.calibration.calibrator import BUMPED, Calibrator

__all__ = ["BUMPED", "Calibrator"]
