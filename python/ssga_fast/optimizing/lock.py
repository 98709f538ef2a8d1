"""Lets one writer at a time into a folder. The system frees the lock when its process dies."""

import errno
import gc
import os
import sys
import weakref
from pathlib import Path

# Unlike `flock`, this lock does not pass to forked workers, which may outlive a killed run.
# But it belongs to a whole process, so the holders within this one are listed here.
_HELD: "weakref.WeakValueDictionary[Path, Lock]" = weakref.WeakValueDictionary()


class Lock:
    """Holds a folder until `release`, or until this object is gone."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()
        if held_in_this_process(folder):
            gc.collect()  # The holder may be out of reach already.
        if _HELD.setdefault(self._folder, self) is not self:
            raise RuntimeError(f"another Search is writing to {folder}; close() that one first")
        try:
            descriptor = os.open(folder / ".journal.lock", os.O_WRONLY | os.O_CREAT, 0o666)
            self._close = weakref.finalize(self, os.close, descriptor)
            if not _try_lock(descriptor):
                self._close()
                raise RuntimeError(f"another process is writing to {folder}; wait, or stop it")
        except BaseException:
            del _HELD[self._folder]
            raise

    def release(self) -> None:
        self._close()
        del _HELD[self._folder]


def held_in_this_process(folder: Path) -> bool:
    return folder.resolve() in _HELD


def _try_lock(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        if error.errno in (errno.EACCES, errno.EAGAIN):
            return False
        raise
    return True
