"""Referees DICE by camera."""

from pi_app.stacking.umpire import Umpire

__all__ = ["Umpire"]
