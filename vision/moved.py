"""Keeps the import path of a released module working after the module has moved."""

import importlib
import sys
from collections.abc import Mapping
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType


class MovedModules(MetaPathFinder, Loader):
    """An old path gives the very same module as the new one, and loads it only when asked."""

    def __init__(self, package: str, homes: Mapping[str, str]) -> None:
        self.homes = {f"{package}.{old}": f"{package}.{new}" for old, new in homes.items()}

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in self.homes else None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = importlib.import_module(self.homes[module.__name__])


def keep_old_paths(package: str, homes: Mapping[str, str]) -> None:
    sys.meta_path.append(MovedModules(package, homes))
