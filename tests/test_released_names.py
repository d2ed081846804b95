"""Programs written against the released main keep working."""

import inspect
import json
import pkgutil
import sys
from enum import Enum
from importlib import import_module
from pathlib import Path

import pytest

from vision.moved import MovedModules

NAMES = json.loads((Path(__file__).parent / "released/names.json").read_bytes())
BY_POSITION = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)
STARRED = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)


def assert_takes(function, released):
    parameters = inspect.signature(function).parameters
    assert set(released) <= set(parameters)
    by_position = [name for name, each in parameters.items() if each.kind in BY_POSITION]
    kept = [name for name in released if name in by_position]
    assert by_position[: len(kept)] == kept
    for name, added in parameters.items():
        assert name in released or added.kind in STARRED or added.default is not added.empty


@pytest.mark.parametrize("name", NAMES)
def test_a_released_name_takes_its_released_arguments(name):
    thing = pkgutil.resolve_name(name)
    for method, released in NAMES[name].items():
        if method:
            assert_takes(getattr(thing, method), released)
        elif released and not (inspect.isclass(thing) and issubclass(thing, Enum)):
            assert_takes(thing, released)


@pytest.mark.parametrize(
    ("old", "new"),
    [("pi_app.album", "pi_app.storage.pictures"), ("vision.faces", "vision.reader.outputs")],
)
def test_an_old_path_is_the_same_module_as_the_new(old, new):
    package, _, name = old.partition(".")
    assert import_module(old) is import_module(new) is getattr(import_module(package), name)
    assert import_module(new).__spec__.name == new


def test_every_old_path_leads_somewhere():
    finders = [finder for finder in sys.meta_path if isinstance(finder, MovedModules)]
    paths = [old for finder in finders for old in finder.homes]
    assert "vision.faces" in paths and all(map(import_module, paths))
