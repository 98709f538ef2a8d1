"""A folder that is open for adding results."""

import os
import time
from collections.abc import Iterable

from ssga_fast.records import Block, Description, Origin, Record, Request, coalesce
from ssga_fast.storage.folder import Folder, header_of, refuse_other, settings_of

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
        refuse_other(self._header, wanted, directory)
        self.settings = settings_of(self._header)
        #: What the folder held when it was opened. Blocks may overlap.
        self.records, _ = self._folder.read_parts(self._header, set_aside=True)
        self._waiting: dict[str, Record] = {}
        self._waiting_bytes, self._flushed_at = 0, time.monotonic()

    def note(self, requests: Iterable[Request]) -> None:
        for request in requests:
            self._folder.write_request(request)

    def add(self, description: Description, blocks: Iterable[Block]) -> None:
        """Queues the finished blocks that the folder lacks."""
        stored = self.records.get(description.id, Record(description, [])).blocks
        for block in blocks:
            if block.trace is not None and not any(_covers(old, block) for old in stored):
                self._waiting.setdefault(description.id, Record(description, [])).blocks.append(
                    block
                )
                self._waiting_bytes += block.trace.nbytes + sum(
                    c.nbytes for c in block.rows.values()
                )

    def flush_if_due(self) -> None:
        if self._waiting_bytes > FLUSH_BYTES or time.monotonic() > self._flushed_at + FLUSH_SECONDS:
            self.flush()

    def flush(self) -> None:
        if self._waiting:
            records = [Record(r.description, coalesce(r.blocks)) for r in self._waiting.values()]
            self._folder.write_part(records, self._header, self._package_version)
            self._waiting, self._waiting_bytes, self._flushed_at = {}, 0, time.monotonic()


def _covers(old: Block, new: Block) -> bool:
    recorded = new.has(True, False), new.has(False, True)
    return old.start <= new.start and new.stop <= old.stop and old.has(*recorded)
