"""The owner's settings file."""

from pi_app.settings.addresses import Broker
from pi_app.settings.loading import INSTALLED, TEMPLATE, SettingsError, load
from pi_app.settings.sections import Settings, StripSettings, WledSettings

__all__ = [
    "INSTALLED",
    "TEMPLATE",
    "Broker",
    "Settings",
    "SettingsError",
    "StripSettings",
    "WledSettings",
    "load",
]
