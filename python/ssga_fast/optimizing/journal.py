"""The journal: an append-only CSV file of all that a search asked and was told.

docs/topics/optimize.md defines the format. What the records mean is in `state.py`.
"""

import csv
import io
import os
import tempfile
import time
import weakref
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ssga_fast.optimizing.lock import Lock
from ssga_fast.records.origin import JOURNAL

COLUMNS = "event,genome,fitness,detail"
#: The system has each record at once, so only a power cut can lose what is not yet synced.
SYNC_SECONDS = 1.0


def record(event: str, genome: str = "", fitness: float | None = None, detail: str = "") -> str:
    """One line of the journal. `detail` holds no line break."""
    if '"' in detail or "," in detail:
        detail = '"' + detail.replace('"', '""') + '"'
    return f"{event},{genome},{'' if fitness is None else repr(fitness)},{detail}\n"


class Journal:
    """The journal in `folder`, or a temporary one. It may be read without being claimed."""

    def __init__(self, folder: Path | None) -> None:
        self.path = None if folder is None else folder.absolute() / JOURNAL
        self.name = "the journal" if folder is None else str(folder / JOURNAL)
        self._lock: Lock | None = None
        self._file: io.FileIO | None = None
        #: Where the last whole record ends, and what must come before the next one.
        self._end, self._lacking = 0, b""
        self._torn = False
        self._synced_at = time.monotonic()

    @property
    def claimed(self) -> bool:
        return self._file is not None

    def claim(self) -> None:
        """Becomes the only writer. `records` must then be read, before any is appended."""
        if self.path is None:
            file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        else:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._lock = Lock(self.path.parent)
            file = self.path.open("a+b", buffering=0)
        self._file, self._close_file = file, weakref.finalize(self, file.close)

    def release(self) -> None:
        """Lets another writer in."""
        if self._lock:
            try:
                if self._file:
                    os.fsync(self._file.fileno())
                    self._close_file()
            finally:
                self._lock.release()
                self._file = self._lock = None

    def records(self) -> Iterator[tuple[int, list[str]]]:
        """Each whole record's line number and fields. A torn last one is left out."""
        source = self.path or os.dup(self._file.fileno())  # type: ignore[union-attr]
        with open(source, encoding="utf-8-sig", errors="surrogateescape", newline="") as lines:  # noqa: PTH123
            lines.seek(0)
            self._end, self._lacking = os.fstat(lines.fileno()).st_size, b""
            first = lines.readline(100)
            if COLUMNS.startswith(first):
                self._end, self._lacking, self._torn = 0, f"{COLUMNS}\n".encode(), True
                return
            if first.rstrip() != COLUMNS:
                raise ValueError(
                    f"{self.name} is no journal, or was saved by another program: "
                    f"its first line must be {COLUMNS}"
                )
            for number, line in enumerate(lines, 2):
                if line[-1] not in "\r\n" and not self._keep_unended(line):
                    return
                if line := line.rstrip():
                    yield number, next(csv.reader([line])) if '"' in line else line.split(",")

    def _keep_unended(self, line: str) -> bool:
        """Whether a last line without a line break is whole, as after an editor has saved it."""
        if line.startswith("tell,") and line.endswith(",") and line.count(",") == 3:
            self._lacking = b"\n"
            return True
        self._end -= len(line.encode(errors="surrogateescape"))
        self._torn = True
        return False

    def append(self, records: str) -> None:
        """Writes all of these records, or none."""
        file = self._file
        assert file is not None
        content = self._lacking + records.encode(errors="backslashreplace")
        try:
            if self._torn:
                self._cut(file)
            written = file.write(content)
            while written < len(content):
                written += file.write(content[written:])
            if self.path and time.monotonic() > self._synced_at + SYNC_SECONDS:
                os.fsync(file.fileno())
                self._synced_at = time.monotonic()
        except OSError as error:
            with suppress(OSError):
                self._cut(file)
            advice = "the calls that it holds are safe, and the search can go on from them"
            message = f"cannot write to {self.name}: {error.strerror}; {advice}"
            raise OSError(error.errno, message) from None
        self._end, self._lacking = self._end + len(content), b""

    def _cut(self, file: io.FileIO) -> None:
        file.truncate(self._end)
        file.seek(self._end)
        self._torn = False
