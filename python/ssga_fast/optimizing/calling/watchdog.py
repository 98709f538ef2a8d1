"""Ends the workers if their parent is killed.

A worker cannot see to that itself, since a call of compiled code may never give its other threads
a turn. So this file runs as a process of its own. Each line on its standard input lists the
workers' process ids, and that input ends when the parent does.
"""

import json
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress


@contextmanager
def ending_process_tree(pid: int) -> Iterator[None]:
    """When the block ends, kills a process that leads a group, with all that it had started.

    The process may exit during the block, since its descendants are listed beforehand.
    """
    import psutil

    # Its descendants include those that left its group, and its group those that were orphaned.
    family = []
    with suppress(psutil.Error):
        leader = psutil.Process(pid)
        family = [leader, *leader.children(recursive=True)]
    try:
        yield
    finally:
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(pid, signal.SIGKILL)
        for process in family:
            with suppress(psutil.Error):
                process.kill()


def end_process_tree(pid: int) -> None:
    with ending_process_tree(pid):
        pass


def main() -> None:
    workers = []
    for line in sys.stdin.buffer:
        if line.endswith(b"\n"):
            workers = json.loads(line)
    for pid in workers:
        end_process_tree(pid)


if __name__ == "__main__":
    main()
