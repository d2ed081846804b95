"""The one way to store a file: whole or not at all, and on the disk before the call returns."""

import json
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from pi_app import validation

T = TypeVar("T")


class UnusableFile(Exception):
    """A stored file is there but cannot be used. `why` completes "The file ..."."""

    def __init__(self, file: Path, why: str) -> None:
        super().__init__(f"{file} {why}.")
        self.why = why


class DamagedFile(UnusableFile):
    def __init__(self, file: Path) -> None:
        super().__init__(file, "is damaged")


class NewerFile(UnusableFile):
    def __init__(self, file: Path, format: int) -> None:
        super().__init__(file, f"was written by a newer dicewatch (format {format})")


@dataclass(frozen=True)
class JsonFile(Generic[T]):
    """A JSON file with a format, written whole. `shape` must also fit each earlier format."""

    path: Path
    shape: type[T]
    format: int = 1
    private: bool = False
    format_key: str = "format"

    def load(self) -> T | None:
        """None if there is no such file. Raises UnusableFile."""
        try:
            stored = validation.parse_object(self.path.read_bytes())
            format = msgspec.convert(stored.get(self.format_key), int)
            if format > self.format:
                raise NewerFile(self.path, format)
            return validation.convert(stored, self.shape)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise UnusableFile(self.path, f"cannot be read ({error.strerror})") from error
        except (ValueError, msgspec.ValidationError) as error:
            raise DamagedFile(self.path) from error

    def save(self, content: T, sync: bool = True) -> None:
        """Raises OSError, and then leaves the file as it was."""
        # The hook is for NumPy's floats.
        stored = {self.format_key: self.format} | msgspec.to_builtins(content, enc_hook=float)
        write_whole(self.path, json.dumps(stored).encode(), private=self.private, sync=sync)


def write_whole(file: Path, content: bytes, *, private: bool = False, sync: bool = True) -> None:
    """Raises OSError, and then leaves the file as it was. Only its owner can read a private one.

    Without `sync` it does not wait for the disk, so a power cut may lose it.
    """
    with replacing(file, private=private, sync=sync) as draft:
        draft.write_bytes(content)


@contextmanager
def replacing(file: Path, *, private: bool = False, sync: bool = True) -> Iterator[Path]:
    """Gives an empty draft to fill, which takes the file's place if the block ends well."""
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f".{file.name}.{os.getpid()}.{threading.get_ident()}.tmp")
    try:
        draft.touch(0o600 if private else 0o666)
        yield draft
        if sync:
            _sync(draft, os.O_RDWR)
        if os.name == "posix" and os.geteuid() == 0:  # under sudo, the service must still read it
            folder = file.parent.stat()
            os.chown(draft, folder.st_uid, folder.st_gid)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)
    if sync and os.name == "posix":  # the new name is part of the folder, which is synced apart
        _sync(file.parent, os.O_RDONLY)


def _sync(path: Path, mode: int) -> None:
    descriptor = os.open(path, mode)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
