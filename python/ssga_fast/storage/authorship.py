"""Knows which code of the user's wrote each part, and which later code gives the same results."""

import warnings
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from ssga_fast.records import Record, Recording
from ssga_fast.records.record import by_configuration
from ssga_fast.storage.folder import Folder, Note, Part


class _Use(NamedTuple):
    """What one part holds of one function or rule."""

    records: list[Record]
    #: Those of the code that wrote it, and of any that was found to give the same.
    fingerprints: set[str]


class Authorship:
    def __init__(self, folder: Folder, parts: Iterable[Part]) -> None:
        self._folder = folder
        #: By the key of a function or rule, and then by the digest of a part.
        self._uses: dict[str, dict[str, _Use]] = defaultdict(dict)
        for part in parts:
            self.add(part.digest, part.records)
        for note in folder.read_notes("verified") if self._uses else ():
            for digest in self._uses[note["code"]].keys() & note["parts"]:
                self._uses[note["code"]][digest].fingerprints.add(note["fingerprint"])

    def add(self, digest: str, records: Iterable[Record]) -> None:
        for record in records:
            for key, fingerprint in record.description.fingerprints.items():
                use = self._uses[key].setdefault(digest, _Use([], set()))
                use.records.append(record)
                use.fingerprints.update([fingerprint] if fingerprint else [])

    def _parts(self, key: str, fingerprint: str | None, trusted: bool) -> dict[str, _Use]:
        uses = self._uses.get(key, {}).items()
        return {digest: use for digest, use in uses if (fingerprint in use.fingerprints) == trusted}

    def records(self, key: str, fingerprint: str | None, trusted: bool) -> list[Record]:
        """The stored results of a function or rule that this code is known to give, or is not."""
        uses = self._parts(key, fingerprint, trusted).values()
        records = by_configuration(record for use in uses for record in use.records).values()
        return [
            Record(r.description, [block.only(Recording()) for block in r.blocks]).coalesced()
            for r in records
        ]

    def is_other_code(self, key: str, fingerprint: str | None) -> bool:
        """Whether some part is known to come from code with another fingerprint."""
        uses = self._parts(key, fingerprint, trusted=False).values()
        return fingerprint is not None and any(use.fingerprints for use in uses)

    def note_verified(self, key: str, fingerprint: str) -> None:
        """Spares later calls the check that this code gives all the stored results."""
        self._note(key, fingerprint, self._parts(key, fingerprint, trusted=False))

    def note_moved(self, key: str, before: str, after: str) -> None:
        """For code that changed its own state while it ran, as by filling a cache."""
        self._note(key, after, self._parts(key, before, trusted=True))

    def _note(self, key: str, fingerprint: str, parts: dict[str, _Use]) -> None:
        if digests := sorted(d for d, use in parts.items() if fingerprint not in use.fingerprints):
            # Without the note, the next call only checks again.
            with suppress(OSError):
                note = {"code": key, "fingerprint": fingerprint, "parts": digests}
                self._folder.write_note(Note.from_facts("verified", note))
        for use in parts.values():
            use.fingerprints.add(fingerprint)

    def shared_fingerprints(self) -> dict[str, str | None]:
        """For each function or rule, that of some code which gives all its results, if any does."""
        shared = {}
        for key, by_part in self._uses.items():
            each = [use.fingerprints for use in by_part.values()]
            shared[key] = min(set.intersection(*each), default=None) if each else None
            if any(each) and not set.intersection(*filter(None, each)):
                example = next(iter(by_part.values())).records[0].description.title
                warnings.warn(
                    f"{self._folder.path} holds results from different versions of your code, as "
                    f"for {example}; run the study again with out=, which checks that they agree",
                    stacklevel=1,
                )
        return shared
