"""The journal's file: an append-only CSV of all that a search asked and was told.

docs/reference/journal.md defines the format. What the records mean is in `state.py`.
"""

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

HEADER = "event,genome,fitness,detail"
#: The system has each record at once, so only a power cut can lose what is not yet synced.
SYNC_SECONDS = 1.0


def record(event: str, genome: str = "", fitness: float | None = None, detail: str = "") -> str:
    """One line of the journal. `detail` holds no line break."""
    if '"' in detail or "," in detail:
        detail = '"' + detail.replace('"', '""') + '"'
    return f"{event},{genome},{'' if fitness is None else repr(fitness)},{detail}\n"


def _fields(line: str) -> list[str]:
    """The reverse of `record`. The `csv` module would refuse a field of over 131,072 characters."""
    if '"' not in line:
        return line.split(",")
    return [
        field[1:-1].replace('""', '"') if field.startswith('"') else field
        for field in line.split(",", 3)
    ]


class Journal:
    """The journal in `folder`, or a temporary one. It may be read without being claimed."""

    def __init__(self, folder: Path | None) -> None:
        self.path = None if folder is None else folder.absolute() / JOURNAL
        self.name = "the journal" if folder is None else str(folder / JOURNAL)
        self._lock: Lock | None = None
        self._file: io.FileIO | None = None
        #: The device and the inode of the file that was last claimed.
        self._file_id: tuple[int, int] | None = None
        #: The file's size, and where its last whole record ends.
        self._size = self._end = 0
        #: What must be written before the next record: the header, or a missing line break.
        self._prefix = b""
        self._synced_at = time.monotonic()

    @property
    def claimed(self) -> bool:
        return self._file is not None

    def claim(self) -> None:
        """Becomes the only writer. `records` must then be read, before any is appended."""
        if self.path is None:
            file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        else:
            if self._file_id and not self.path.exists():
                raise FileNotFoundError(f"{self.name} has gone; put it back to go on with it")
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._lock = Lock(self.path.parent)
            file = self.path.open("a+b", buffering=0)
            status = os.fstat(file.fileno())
            self._file_id = status.st_dev, status.st_ino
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
        """Each whole record's line number and fields. A last one that was cut short is left out."""
        source = self.path or os.dup(self._file.fileno())  # type: ignore[union-attr]
        with open(source, encoding="utf-8-sig", errors="surrogateescape", newline="") as lines:  # noqa: PTH123
            lines.seek(0)
            self._size = self._end = os.fstat(lines.fileno()).st_size
            self._prefix = b""
            first = lines.readline(100)
            if HEADER.startswith(first):
                self._end, self._prefix = 0, f"{HEADER}\n".encode()
                return
            if _fields(first.rstrip()) != _fields(HEADER):
                raise ValueError(
                    f"{self.name} is no journal, or was saved by another program: "
                    f"its first line must be {HEADER}"
                )
            for number, line in enumerate(lines, 2):
                if line[-1] not in "\r\n" and not self._keep_last_line(line):
                    return
                if not line.isascii():
                    self._require_utf8(number, line)
                if line := line.rstrip():
                    yield number, _fields(line)

    def append(self, records: str) -> None:
        """Writes all of these records, or none."""
        file = self._file
        assert file is not None
        if self.path:
            self._require_untouched(self.path)
        content = self._prefix + records.encode(errors="backslashreplace")
        try:
            if self._size != self._end:
                self._cut_to_whole_records(file)
            written = file.write(content)
            while written < len(content):
                written += file.write(content[written:])
            if self.path and time.monotonic() > self._synced_at + SYNC_SECONDS:
                os.fsync(file.fileno())
                self._synced_at = time.monotonic()
        except OSError as error:
            with suppress(OSError):
                self._cut_to_whole_records(file)
            advice = "the calls that it holds are safe, and the search can go on from them"
            message = f"cannot write to {self.name}: {error.strerror}; {advice}"
            raise OSError(error.errno, message) from None
        self._size = self._end = self._end + len(content)
        self._prefix = b""

    def _keep_last_line(self, line: str) -> bool:
        """Whether a last line without a line break is whole, as after an editor has saved it."""
        if line.startswith("tell,") and line.endswith(",") and line.count(",") == 3:
            self._prefix = b"\n"
            return True
        self._end -= len(line.encode(errors="surrogateescape"))
        return False

    def _require_utf8(self, number: int, line: str) -> None:
        try:
            line.encode()
        except UnicodeEncodeError:
            message = f"line {number:,} of {self.name} is not UTF-8; save the file as UTF-8 again"
            raise ValueError(message) from None

    def _require_untouched(self, path: Path) -> None:
        """Writing to a file that was replaced or removed succeeds, and nobody can read it."""
        try:
            status = path.stat()
            if (status.st_dev, status.st_ino) == self._file_id and status.st_size == self._size:
                return
            change = "saved or replaced"
        except FileNotFoundError:
            change = "moved or removed"
        self.release()
        raise OSError(
            f"another program has {change} {self.name} while the search was writing to it; "
            "this error's `results` holds every call, and the same call goes on from the file"
        )

    def _cut_to_whole_records(self, file: io.FileIO) -> None:
        file.truncate(self._end)
        file.seek(self._end)
        self._size = self._end
