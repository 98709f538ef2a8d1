"""A folder that is open for adding results."""

import os
import time
from collections.abc import Iterable

import numpy as np

from ssga_fast.records import Block, Description, Origin, Record, coalesce
from ssga_fast.storage.folder import Folder, header_of, refuse_other, settings_of
from ssga_fast.storage.functions import refuse_changed

#: Finished work waits this long, or until it is this large, so that parts are few.
FLUSH_SECONDS = 10.0
FLUSH_BYTES = 2**26


class Store:
    def __init__(
        self, directory: str | os.PathLike[str], origin: Origin, adopt_seed: bool = False
    ) -> None:
        self._folder, self._package_version = Folder(directory), origin.package_version
        wanted = header_of(origin.settings, origin.stream_version)
        self._header = self._folder.claim(wanted)
        if adopt_seed:
            wanted["seed"] = self._header["seed"]
        hint = (
            "" if self._folder.has_parts() else f" (it has no runs yet: remove {self._folder.meta})"
        )
        refuse_other(self._header, wanted, directory, hint)
        self.settings = settings_of(self._header)
        self._stored, _ = self._folder.read_parts(self._header, set_aside=True)
        refuse_changed(origin.functions, self._stored.values(), self.settings.seed, directory)
        self._requests = list(origin.requests)
        self._waiting: dict[str, Record] = {}
        self._waiting_bytes, self._flushed_at = 0, time.monotonic()

    def blocks(self, description: Description) -> list[Block]:
        """What the folder held of a configuration when it was opened. These may overlap."""
        record = self._stored.get(description.id)
        return record.blocks if record else []

    def require_writable(self) -> None:
        self._folder.require_writable()

    def add(self, description: Description, blocks: Iterable[Block]) -> None:
        """Queues the blocks that are finished."""
        for block in blocks:
            if block.trace is not None:
                record = self._waiting.setdefault(description.id, Record(description, []))
                record.blocks.append(block)
                self._waiting_bytes += sum(a.nbytes for a in (block.trace, *block.rows.values()))

    def flush_if_due(self) -> None:
        if self._waiting_bytes > FLUSH_BYTES or time.monotonic() > self._flushed_at + FLUSH_SECONDS:
            self.flush()

    def flush(self) -> None:
        if self._waiting:
            self._note_requests()
            records = [Record(r.description, coalesce(r.blocks)) for r in self._waiting.values()]
            self._folder.write_part(records, self._header, self._package_version)
            self._waiting, self._waiting_bytes, self._flushed_at = {}, 0, time.monotonic()

    def close(self) -> None:
        """Ends a call that did not fail. One that fails with nothing to show leaves no request."""
        self._note_requests()
        self.flush()

    def _note_requests(self) -> None:
        for request in self._requests:
            self._folder.write_request(request)
        self._requests = []


def save(directory: str | os.PathLike[str], records: list[Record], origin: Origin) -> None:
    """Adds what the folder lacks of these records, unless it contradicts them."""
    store = Store(directory, origin)
    for record in records:
        if stored := store.blocks(record.description):
            _refuse_contradiction(record, Record(record.description, stored), directory)
    for record in records:
        stored = store.blocks(record.description)
        new = (block for block in record.blocks if not any(old.covers(block) for old in stored))
        store.add(record.description, new)
        store.flush_if_due()
    store.close()


def _refuse_contradiction(ours: Record, stored: Record, directory: object) -> None:
    _, rows, theirs = np.intersect1d(ours["replicate"], stored["replicate"], return_indices=True)
    columns = ["steps"] if "takeover" in ours.parameters else ["first", "best", "final_best"]
    if not all(np.array_equal(ours[name][rows], stored[name][theirs]) for name in columns):
        label = ours.parameters.get("problem") or ours.parameters["takeover"]
        raise ValueError(f"{directory} holds other results for {label!r}; use another folder")
