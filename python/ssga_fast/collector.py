"""Keeps Python's cycle collector from searching the same live objects again and again.

A large sweep makes several objects for each configuration, and pandas and SciPy bring 10^5 more.
"""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def paused() -> Iterator[None]:
    """For a short phase that makes many lasting objects, and runs no code of the user's."""
    if not gc.isenabled():
        yield
        return
    try:
        gc.disable()
        yield
    finally:
        gc.enable()


def relax() -> None:
    """For the rest of a command that runs no code of the user's, whose garbage may be large."""
    gc.set_threshold(100_000)
    # Nothing here needs a finalizer, and the searches at exit would take a tenth of a second.
    atexit.register(gc.freeze)
