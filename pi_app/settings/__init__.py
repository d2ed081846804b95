"""The owner's settings file."""

from pi_app.settings.sections import PIN
from pi_app.settings.settings import INSTALLED, TEMPLATE, Settings, SettingsError, load
from pi_app.settings.values import Rule

__all__ = ["INSTALLED", "PIN", "TEMPLATE", "Rule", "Settings", "SettingsError", "load"]
