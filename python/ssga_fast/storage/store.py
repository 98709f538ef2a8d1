"""A folder that is open for adding results."""

import os
import time
import warnings
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import numpy as np

from ssga_fast.labels import plural
from ssga_fast.records import Block, Description, Origin, Record, Rerun
from ssga_fast.records.describe import own_code
from ssga_fast.storage import functions
from ssga_fast.storage.folder import Folder, header_of, refuse_other, request_as_json, settings_of
from ssga_fast.storage.provenance import Provenance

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
        self._header = self._folder.claim(wanted)
        if adopt_seed:
            wanted["seed"] = self._header["seed"]
        hint = (
            "" if self._folder.has_parts() else f" (it has no runs yet: remove {self._folder.meta})"
        )
        refuse_other(self._header, wanted, directory, hint)
        self.settings = settings_of(self._header)
        parts = self._folder.read_parts(self._header, set_aside=True)
        self._stored: dict[str, list[Record]] = defaultdict(list)
        for part in parts:
            for record in part.records:
                self._stored[record.description.id].append(record)
        self._provenance = Provenance(self._folder, parts)
        self._new_requests: list[Path] = []
        self._waiting: dict[str, Record] = {}
        self._waiting_bytes, self._flushed_at, self._parts_written = 0, time.monotonic(), 0

    def refuse_changed_code(self, descriptions: Iterable[Description], rerun: Rerun | None) -> None:
        """Makes sure that the user's functions and rules still give what the folder holds."""
        users = {
            (key, fingerprint): description
            for description in descriptions
            for key, fingerprint in description.fingerprints.items()
        }
        for (key, fingerprint), description in users.items():
            if not (doubtful := self._provenance.doubtful_records(key, fingerprint)):
                continue
            code = own_code(description.values).get(key)
            if code is not None and rerun is not None:
                functions.refuse_changed([code], doubtful, self.settings.seed, self._folder.path)
                # A folder that cannot be written is checked again next time.
                with suppress(OSError):
                    if fingerprint:
                        self._provenance.note_verified(key, fingerprint)
            elif self._provenance.is_other_code(key, fingerprint):
                raise ValueError(
                    f"{self._folder.path} holds other results for {description.title}, from "
                    "another version of your code; use another folder"
                )

    def blocks(self, description: Description) -> list[Block]:
        """What the folder held of a configuration when it was opened. These may overlap."""
        records = self._stored.get(description.id, ())
        return [block for record in records for block in record.with_goal(description.goal).blocks]

    def require_writable(self) -> None:
        self._folder.require_writable()

    def note_requests(self) -> None:
        """Records what is asked for, so that the folder knows what it lacks whatever happens."""
        for request in self._origin.requests:
            if path := self._folder.write_request(request):
                self._new_requests.append(path)

    def withdraw_requests(self) -> None:
        """For a call that failed. With nothing to show, it must not leave the folder incomplete."""
        if not self._parts_written and not self._waiting:
            for path in self._new_requests:
                with suppress(OSError):
                    path.unlink()

    def add(self, description: Description, blocks: Iterable[Block]) -> None:
        """Queues the blocks that are finished."""
        for block in blocks:
            if block.trace is not None:
                record = self._waiting.setdefault(description.id, Record(description, []))
                record.blocks.append(block)
                self._waiting_bytes += block.nbytes

    def flush_if_due(self) -> None:
        if self._waiting_bytes > FLUSH_BYTES or time.monotonic() > self._flushed_at + FLUSH_SECONDS:
            self.flush()

    def flush(self) -> None:
        if not self._waiting:
            return
        number = self._parts_written
        requests = [
            request_as_json(request)
            for request in self._origin.requests
            if len(request.ids) <= SMALL_REQUEST or number.bit_count() <= 1
        ]
        metadata = {"package_version": self._origin.package_version, "requests": requests}
        records = [record.coalesced() for record in self._waiting.values()]
        self._folder.write_part(records, self._header | metadata)
        self._waiting, self._waiting_bytes, self._flushed_at = {}, 0, time.monotonic()
        self._parts_written += 1


def save(directory: str | os.PathLike[str], records: list[Record], origin: Origin) -> None:
    """Adds what the folder lacks of these records, unless it contradicts them."""
    finished = [record for record in map(Record.finished, records) if record.blocks]
    for record in finished:
        record.require_whole("saved")
    store = Store(directory, origin)
    store.refuse_changed_code((record.description for record in finished), origin.rerun)
    for record in finished:
        if stored := store.blocks(record.description):
            _refuse_contradiction(record, Record(record.description, stored), directory)
    store.note_requests()
    for record in finished:
        stored = store.blocks(record.description)
        new = (block for block in record.blocks if not any(old.covers(block) for old in stored))
        store.add(record.description, new)
        store.flush_if_due()
    store.flush()
    if left_out := sum(map(len, records)) - sum(map(len, finished)):
        warnings.warn(
            f"saved {plural(sum(map(len, finished)), 'finished replicate')}, and left out "
            f"{plural(left_out, 'interrupted one')}, which a store cannot resume; "
            "to keep those rows, write results.runs and results.genomes to files",
            stacklevel=3,
        )


def _refuse_contradiction(ours: Record, stored: Record, directory: object) -> None:
    _, rows, theirs = np.intersect1d(ours["replicate"], stored["replicate"], return_indices=True)
    if not all(
        np.array_equal(ours[name][rows], stored[name][theirs], equal_nan=True)
        for name in ours.description.schema.signature
    ):
        title = ours.description.title
        raise ValueError(f"{directory} holds other results for {title}; use another folder")
