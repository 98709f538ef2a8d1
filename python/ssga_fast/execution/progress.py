"""The progress bar."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def progress_bar(
    wanted: bool | None, share_done: Callable[[], float] | None, text: Callable[[], str] = str
) -> Iterator[None]:
    """Shows a bar on standard error. `None` shows it after a second, where someone is watching.

    `text` follows the bar. Where the end is unknown, only that and the time passed are shown.
    """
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

        share = share_done or float
        bar_format = "{percentage:3.0f}% |{bar}| {remaining} left" if share_done else "{elapsed}"
        # A notebook cannot erase the bar, so there it stays.
        look: dict[str, Any] = {"bar_format": bar_format + "{postfix}", "leave": notebook}
        with tqdm(total=1, initial=share(), smoothing=0, **look) as bar:
            last = False
            while not last:
                last = ended.wait(0.2)
                bar.n = max(bar.n, min(share(), 1))
                bar.set_postfix_str(text())

    thread = threading.Thread(target=draw, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()
