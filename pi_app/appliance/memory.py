"""Keeps glibc's allocator from hoarding freed frames. A Zero 2 W has 512 MB in all."""

import ctypes
import platform
import threading
import time
from functools import cache

TRIM_THRESHOLD, MMAP_THRESHOLD, ARENA_MAX = -1, -3, -8  # from malloc.h
TRIM_SECONDS = 5


@cache  # once for each process
def keep_small() -> None:
    """Call it before any other thread starts."""
    if platform.libc_ver()[0] != "glibc":
        return
    libc = ctypes.CDLL(None)
    libc.mallopt(ARENA_MAX, 1)  # or each reconnection's thread leaves frames in a heap of its own
    libc.mallopt(MMAP_THRESHOLD, 1_000_000)  # so that pictures go straight back to the system
    libc.mallopt(TRIM_THRESHOLD, 8_000_000)
    threading.Thread(target=_trim, args=[libc], name="memory", daemon=True).start()


def _trim(libc: ctypes.CDLL) -> None:
    """Hand back the holes that throws leave in the heap, which otherwise reach 30 MB."""
    while True:
        time.sleep(TRIM_SECONDS)
        libc.malloc_trim(0)
