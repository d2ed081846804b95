"""The faces of dice, logos among them, that the table learns from its players' answers."""

from pi_app.logos.book import FaceBook, FaceBookError

__all__ = ["FaceBook", "FaceBookError"]
