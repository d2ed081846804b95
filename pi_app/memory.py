"""Keeps glibc's allocator from hoarding freed frames. A Zero 2 W has 512 MB in all."""

import ctypes
import platform

TRIM_THRESHOLD, MMAP_THRESHOLD, ARENA_MAX = -1, -3, -8  # from malloc.h


def keep_small() -> None:
    """Call it before any thread starts."""
    if platform.libc_ver()[0] != "glibc":
        return
    mallopt = ctypes.CDLL(None).mallopt
    mallopt(ARENA_MAX, 1)  # or each reconnection's thread would leave frames in a heap of its own
    mallopt(MMAP_THRESHOLD, 2_000_000)  # so that frames go straight back to the system
    mallopt(TRIM_THRESHOLD, 8_000_000)
