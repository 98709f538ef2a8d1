"""Stores results after the fact."""

import os
import warnings

import numpy as np

from ssga_fast.labels import plural
from ssga_fast.records import Description, Origin, Record
from ssga_fast.records.describing import code_in_use, own_code
from ssga_fast.storage.store import Store
from ssga_fast.user_code import own_changes


def save(directory: str | os.PathLike[str], records: list[Record], origin: Origin) -> None:
    """Adds what the folder lacks of these records, unless it contradicts them."""
    finished = [record for record in map(Record.finished, records) if record.blocks]
    for record in finished:
        record.require_whole("saved")
    store = Store(directory, origin)
    users = code_in_use(record.description for record in finished)
    with store.withdrawn_on_error():
        for key, description in users.items():
            _refuse_other_code(store, key, description, origin, directory)
        for record in finished:
            if stored := store.blocks(record.description):
                _refuse_contradiction(record, Record(record.description, stored), directory)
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


def _refuse_other_code(
    store: Store, key: str, description: Description, origin: Origin, directory: object
) -> None:
    fingerprint, code = description.fingerprints[key], own_code(description.values).get(key)
    # Only the very code that gave these results can show that it gives the stored ones too.
    if code and fingerprint and origin.rerun and code.identify().text == fingerprint:
        with own_changes(code, fingerprint):
            store.verify(code, fingerprint, origin.rerun)
    elif store.versions.is_other_code(key, fingerprint):
        raise ValueError(
            f"{directory} holds other results than those of {description.title}, from another "
            "version of your code; use another folder"
        )


def _refuse_contradiction(ours: Record, stored: Record, directory: object) -> None:
    _, rows, theirs = np.intersect1d(ours["replicate"], stored["replicate"], return_indices=True)
    if not all(
        np.array_equal(ours[name][rows], stored[name][theirs], equal_nan=True)
        for name in ours.description.schema.signature
    ):
        title = ours.description.title
        raise ValueError(f"{directory} holds other results for {title}; use another folder")
