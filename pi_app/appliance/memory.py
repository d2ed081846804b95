"""Keeps glibc's allocator from hoarding freed frames. A Zero 2 W has 512 MB in all."""

import ctypes
import os
import platform
import threading
import time
from functools import cache

TRIM_THRESHOLD, MMAP_THRESHOLD, ARENA_MAX = -1, -3, -8  # from malloc.h
TRIM_SECONDS = 5
SMALL_MACHINE = 700_000_000  # bytes of memory: a Zero 2 W, but no board of 1 GB


@cache  # once for each process
def keep_small() -> None:
    """Call it before any other thread starts."""
    if platform.libc_ver()[0] != "glibc":
        return
    libc = ctypes.CDLL(None)
    libc.mallopt(ARENA_MAX, 1)  # or each reconnection's thread leaves frames in a heap of its own
    if os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") < SMALL_MACHINE:
        # Pictures then go straight back to the system, at a price: each new one faults in afresh.
        # benchmarks/frames.py measures both.
        libc.mallopt(MMAP_THRESHOLD, 1_000_000)
        libc.mallopt(TRIM_THRESHOLD, 8_000_000)
    threading.Thread(target=_trim, args=[libc], name="memory", daemon=True).start()


def _trim(libc: ctypes.CDLL) -> None:
    """Hand back the holes that throws leave in the heap, which otherwise reach 30 MB."""
    while True:
        time.sleep(TRIM_SECONDS)
        libc.malloc_trim(0)
