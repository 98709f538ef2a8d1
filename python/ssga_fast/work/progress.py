"""The progress bar."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(wanted: bool | None, share_done: Callable[[], float]) -> Iterator[None]:
    """Shows a bar on standard error. `None` shows it after a second, where someone is watching."""
    watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    if not (watched if wanted is None else wanted):
        yield
        return
    ended = threading.Event()

    # A thread of its own, since the calling one may be inside a user's function for minutes.
    def draw() -> None:
        if wanted is None and ended.wait(1):
            return
        from tqdm import tqdm

        form = "{percentage:3.0f}% |{bar}| {remaining} left"
        with tqdm(total=1, initial=share_done(), bar_format=form, leave=False, smoothing=0) as bar:
            while not ended.wait(0.2):
                bar.update(max(0, min(share_done(), 1) - bar.n))

    thread = threading.Thread(target=draw, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()
