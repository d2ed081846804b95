"""The one way to store a file: whole or not at all, and on the disk before the call returns."""

import os
import threading
from pathlib import Path


def write_whole(file: Path, content: bytes, *, private: bool = False) -> None:
    """Raises OSError, and then leaves the file as it was. Only its owner can read a private one."""
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f".{file.name}.{os.getpid()}.{threading.get_ident()}.tmp")
    try:
        draft.touch(0o600 if private else 0o666)
        with draft.open("wb") as stream:
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        if os.name == "posix" and os.geteuid() == 0:  # under sudo, the service must still read it
            folder = file.parent.stat()
            os.chown(draft, folder.st_uid, folder.st_gid)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)
    if os.name == "posix":  # the new name is part of the folder, which is synced apart
        descriptor = os.open(file.parent, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
