"""Lets one writer at a time into a folder. The system frees the lock when its process dies."""

import errno
import gc
import os
import weakref
from pathlib import Path

_NO_LOCKS = (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP)
#: The locks that are held, by process and folder. A forked process does not hold its parent's.
_HELD: "weakref.WeakValueDictionary[tuple[int, Path], Lock]" = weakref.WeakValueDictionary()


class Lock:
    """Holds a folder until `release`, or until this object is gone."""

    def __init__(self, folder: Path) -> None:
        from filelock import FileLock, Timeout

        if held_in_this_process(folder):
            gc.collect()  # The holder may be out of reach already.
        # The fallback is a marker file, which would stay behind after a kill.
        self._lock = FileLock(folder / ".journal.lock", thread_local=False, fallback_to_soft=False)
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            if held_in_this_process(folder):
                message = f"another Search is writing to {folder}; close() that one first"
            else:
                message = f"another process is writing to {folder}; wait, or stop it"
            raise RuntimeError(message) from None
        except OSError as error:
            if error.errno not in _NO_LOCKS:
                raise
            raise OSError(
                error.errno,
                f"the file system of {folder} has no locks, so two runs could spoil one journal; "
                "give out a folder on another disk, and copy it from there when the run has ended",
            ) from None
        self._key = _key(folder)
        _HELD[self._key] = self

    def release(self) -> None:
        if _HELD.get(self._key) is self:
            del _HELD[self._key]
        self._lock.release()


def held_in_this_process(folder: Path) -> bool:
    return _key(folder) in _HELD


def _key(folder: Path) -> tuple[int, Path]:
    return os.getpid(), folder.resolve()
