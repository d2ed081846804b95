"""Marks that say who may use a route. A route with no mark is the owner's alone."""

from collections.abc import Callable
from typing import TypeVar

from pi_app.access import Role

View = TypeVar("View", bound=Callable[..., object])


def _mark(role: Role | None) -> Callable[[View], View]:
    def mark(view: View) -> View:
        view.role = role  # type: ignore[attr-defined]
        return view

    return mark


anyone = _mark(None)
viewer = _mark(Role.VIEWER)
player = _mark(Role.PLAYER)
owner = _mark(Role.OWNER)


def or_whoever(is_welcome: Callable[[], bool]) -> Callable[[View], View]:
    """Also admits a request for which `is_welcome` is true, whatever its role."""

    def mark(view: View) -> View:
        view.is_welcome = is_welcome  # type: ignore[attr-defined]
        return view

    return mark


def role_needed(view: Callable[..., object]) -> Role | None:
    if getattr(view, "is_welcome", bool)():
        return None
    return getattr(view, "role", Role.OWNER)
