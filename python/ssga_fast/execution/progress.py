"""The progress bar."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def progress_bar(wanted: bool | None, share_done: Callable[[], float]) -> Iterator[None]:
    """Shows a bar on standard error. `None` shows it after a second, where someone is watching."""
    notebook = "ipykernel" in sys.modules
    watched = notebook or (sys.stderr is not None and sys.stderr.isatty())
    if not (watched if wanted is None else wanted):
        yield
        return
    ended = threading.Event()

    # A thread of its own, since the calling one may be inside a user's function for minutes.
    def draw() -> None:
        if wanted is None and ended.wait(1):
            return
        from tqdm import tqdm

        # A notebook cannot erase the bar, so there it stays.
        look: dict[str, Any] = {
            "bar_format": "{percentage:3.0f}% |{bar}| {remaining} left",
            "leave": notebook,
        }
        with tqdm(total=1, initial=share_done(), smoothing=0, **look) as bar:
            last = False
            while not last:
                last = ended.wait(0.2)
                bar.update(max(0, min(share_done(), 1) - bar.n))

    thread = threading.Thread(target=draw, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()
