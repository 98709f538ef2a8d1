"""The largest inputs that the package accepts."""

import numpy as np

POPULATION = 10**7
GROWTH_POPULATION = 10**4
BITS = 10**6
TOURNAMENT = 10**6
EVALUATIONS = 10**15
REPLICATE_INDEX = 2**53
POPULATION_BYTES = 2**31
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

    try:
        # Untouched pages cost nothing, and this meets any limit on the address space.
        return size <= psutil.virtual_memory().available and np.empty(size, np.uint8).size > 0
    except MemoryError:
        return False


def require_memory(size: int, what: str) -> None:
    if not fits_in_memory(size):
        raise ValueError(f"{what} would need {size / 2**30:,.1f} GiB, more memory than is free")
