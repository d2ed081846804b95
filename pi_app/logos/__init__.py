"""Logo faces that the table learns from its players' answers."""

from pi_app.logos.book import LogoBook, LogoError

__all__ = ["LogoBook", "LogoError"]
