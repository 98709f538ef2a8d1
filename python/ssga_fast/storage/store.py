"""A folder that is open for adding results."""

import os
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ssga_fast.records import Block, Description, Origin, Record, Rerun
from ssga_fast.storage import verification
from ssga_fast.storage.code_versions import CodeVersions
from ssga_fast.storage.folder import (
    Folder,
    Note,
    header_of,
    refuse_other,
    request_as_json,
    settings_of,
)
from ssga_fast.user_code import UserCode

#: Finished work waits this long, or until it is this large, so that parts are few.
FLUSH_SECONDS = 10.0
FLUSH_BYTES = 2**26
#: Every part repeats a request for up to this many configurations. A larger one would outweigh the
#: results, so it is repeated only in a call's parts number 0, 1, 2, 4, 8 and so on.
SMALL_REQUEST = 2000


class Store:
    def __init__(
        self, directory: str | os.PathLike[str], origin: Origin, adopt_seed: bool = False
    ) -> None:
        self._folder, self._origin = Folder(directory), origin
        wanted = header_of(origin.settings, origin.stream_version)
        notes = (
            Note.from_facts("request", request_as_json(one), len(one.ids))
            for one in origin.requests
        )
        self._new_requests = [note for note in notes if not self._folder.has_note(note)]
        self._header = self._folder.claim(wanted, self._new_requests)
        if adopt_seed:
            wanted["seed"] = self._header["seed"]
        hint = (
            "" if self._folder.has_parts() else f" (it has no runs yet: remove {self._folder.meta})"
        )
        refuse_other(self._header, wanted, directory, hint)
        self.settings = settings_of(self._header)
        self._waiting: dict[str, Record] = {}
        self._waiting_bytes, self._flushed_at = 0, time.monotonic()
        self._parts_written: list[Path] = []

        # The request is written first, so that `missing` is right even if this process is killed at
        # once. A failure can wait, since a finished study may be read from a read-only folder.
        with suppress(OSError):
            self._note_requests()
        with self.withdrawn_on_error():
            parts = self._folder.read_parts(self._header, set_aside=True)
        self._stored: dict[str, list[Record]] = defaultdict(list)
        for part in parts:
            for record in part.records:
                self._stored[record.description.id].append(record)
        self.versions = CodeVersions(self._folder, parts)

    def verify(self, code: UserCode, fingerprint: str, rerun: Rerun, vouch: bool = False) -> None:
        """Makes sure that code of the user's still gives what the folder holds, unless `vouch`."""
        folder, seed = self._folder.path, self.settings.seed
        verification.check_code(code, fingerprint, self.versions, rerun, folder, vouch, seed)

    def blocks(self, description: Description) -> list[Block]:
        """What the folder held of a configuration when it was opened. These may overlap."""
        records = self._stored.get(description.id, ())
        goal = description.posed.goal if description.posed else None
        return [block for record in records for block in record.with_goal(goal).blocks]

    def require_writable(self) -> None:
        self._folder.require_writable()
        self._note_requests()

    def _note_requests(self) -> None:
        for note in self._new_requests:
            self._folder.write_note(note)

    @contextmanager
    def withdrawn_on_error(self) -> Iterator[None]:
        """Removes this call's request if it fails with no results, which would count as missing."""
        try:
            yield
        except Exception:
            if not self._parts_written and not self._waiting:
                for note in self._new_requests:
                    with suppress(OSError):
                        (self._folder.meta / note.name).unlink()
            raise

    def add(self, description: Description, blocks: Iterable[Block]) -> None:
        """Queues the blocks that are finished."""
        for block in blocks:
            if block.trace is not None:
                record = self._waiting.setdefault(description.id, Record(description, []))
                record.blocks.append(block)
                self._waiting_bytes += block.nbytes

    def discard_own_work(self) -> None:
        """Takes back all that was added since the folder was opened, as it proved to be wrong."""
        self._waiting, self._waiting_bytes = {}, 0
        while self._parts_written:
            self._parts_written.pop().unlink(missing_ok=True)

    def flush_if_due(self) -> None:
        if self._waiting_bytes > FLUSH_BYTES or time.monotonic() > self._flushed_at + FLUSH_SECONDS:
            self.flush()

    def flush(self) -> None:
        if not self._waiting:
            return
        number = len(self._parts_written)
        requests = [
            request_as_json(request)
            for request in self._origin.requests
            if len(request.ids) <= SMALL_REQUEST or number.bit_count() <= 1
        ]
        metadata = {"package_version": self._origin.package_version, "requests": requests}
        records = [record.coalesced() for record in self._waiting.values()]
        path, digest = self._folder.write_part(records, self._header | metadata)
        # Later checks need only the records' fingerprints, so their blocks are not kept.
        self.versions.add(digest, (Record(record.description, []) for record in records))
        self._waiting, self._waiting_bytes, self._flushed_at = {}, 0, time.monotonic()
        self._parts_written.append(path)
