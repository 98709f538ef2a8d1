"""The largest inputs that the package accepts."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

POPULATION = 10**7
GROWTH_POPULATION = 10**4
#: The neighbours of all a graph's nodes together, and the edges that a `Graph` may list.
LINKS = 2**27
EDGES = 2**23
ISLANDS = 10**5
SIMULATED_WORKERS = 10**6
MEASURES = 64
BITS = 10**6
TOURNAMENT = 10**6
EVALUATIONS = 10**15
REPLICATE_INDEX = 2**53
NK_ENTRIES = 2**27
ROWS = 10**8
CONFIGURATIONS = 10**5
PAIRS = 10**6
THREADS = 1024
STUDY_BYTES = 2**20
PROBLEM_FILE_BYTES = 2**28


def refuse_above(limit: int, count: int, what: str) -> None:
    if count > limit:
        raise ValueError(f"{count:,} {what} are past the limit of {limit:,}")


def fits_in_memory(size: int) -> bool:
    """Whether `size` bytes can be had. Rust would abort the interpreter if they could not."""
    if size < 2**26:
        return True
    import psutil

    free = min([psutil.virtual_memory().available, *room_in_cgroups(Path("/"))])
    try:
        # Untouched pages cost nothing, and this meets any limit on the address space.
        return size <= free and np.empty(size, np.uint8).size > 0
    except MemoryError:
        return False


#: By a line's controller in /proc/self/cgroup, for versions 2 and 1: where its groups are mounted,
#: the files of their limit and their use, and the statistics of the cache that they can drop.
_CGROUPS = {
    "": ("", "memory.max", "memory.current", ("inactive_file", "active_file")),
    "memory": (
        *("memory", "memory.limit_in_bytes", "memory.usage_in_bytes"),
        ("total_inactive_file", "total_active_file"),
    ),
}


def room_in_cgroups(root: Path) -> Iterator[int]:
    """The bytes left under each limit that Linux sets this process, as for Slurm or Docker."""
    try:
        lines = (root / "proc/self/cgroup").read_text().splitlines()
    except OSError:
        return
    for _, controllers, path in (line.split(":", 2) for line in lines):
        for controller in _CGROUPS.keys() & controllers.split(","):
            mount, limit, use, cache = _CGROUPS[controller]
            own = Path(path.lstrip("/"))
            for group in own, *own.parents:
                folder = root / "sys/fs/cgroup" / mount / group
                # A container sees only some of the groups, and one without a limit says "max".
                with suppress(OSError, ValueError):
                    room = int((folder / limit).read_text()) - int((folder / use).read_text())
                    statistics = map(str.split, (folder / "memory.stat").read_text().splitlines())
                    yield room + sum(int(size) for name, size in statistics if name in cache)


def require_memory(size: int, what: str) -> None:
    if not fits_in_memory(size):
        raise ValueError(f"{what} would need {size / 2**30:,.1f} GiB, more memory than is free")
