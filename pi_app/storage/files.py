"""The one way to store a file: whole or not at all, and on the disk before the call returns."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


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
