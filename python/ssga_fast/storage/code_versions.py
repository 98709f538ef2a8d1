"""Knows which version of the user's code wrote each part, and which others would have."""

import warnings
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from ssga_fast.records import Record
from ssga_fast.storage.folder import Folder, Note, Part
from ssga_fast.user_code import Fingerprint


class Work(NamedTuple):
    """What one part holds of one function, operator or measure."""

    records: list[Record]
    #: Those of the code that wrote it, and of any that was found to give the same.
    fingerprints: set[str]

    def is_given_by(self, fingerprint: str) -> bool:
        known = self.fingerprints
        return fingerprint in known or Fingerprint.parse(fingerprint).compare(known).is_same


class CodeVersions:
    """The fingerprints in a folder. Each function or operator goes by its `code_key`."""

    def __init__(self, folder: Folder, parts: Iterable[Part]) -> None:
        self._folder = folder
        #: By the key of the code, and then by the digest of a part.
        self._work: dict[str, dict[str, Work]] = defaultdict(dict)
        for part in parts:
            self.add(part.digest, part.records)
        for note in folder.read_notes("verified") if self._work else ():
            for digest in self._work[note["code"]].keys() & note["parts"]:
                self._work[note["code"]][digest].fingerprints.add(note["fingerprint"])

    def add(self, digest: str, records: Iterable[Record]) -> None:
        for record in records:
            for key, fingerprint in record.description.fingerprints.items():
                work = self._work[key].setdefault(digest, Work([], set()))
                work.records.append(record)
                if fingerprint:
                    work.fingerprints.add(fingerprint)

    def work(self, key: str) -> list[Work]:
        return list(self._work.get(key, {}).values())

    def is_other_code(self, key: str, fingerprint: str | None) -> bool:
        """Whether some part has fingerprints, and none of them is this one."""
        return fingerprint is not None and any(
            work.fingerprints and not work.is_given_by(fingerprint) for work in self.work(key)
        )

    def note_verified(self, key: str, fingerprint: str) -> None:
        """Spares later calls the check that this code gives all the stored results."""
        parts = self._work.get(key, {})
        if digests := sorted(d for d in parts if fingerprint not in parts[d].fingerprints):
            # Without the note, the next call only checks again.
            with suppress(OSError):
                note = {"code": key, "fingerprint": fingerprint, "parts": digests}
                self._folder.write_note(Note.from_facts("verified", note))
        for work in parts.values():
            work.fingerprints.add(fingerprint)

    def shared_fingerprints(self) -> dict[str, str | None]:
        """By key, the fingerprint of some code that gives all the stored results, if any does."""
        shared = {}
        for key in self._work:
            known = [work for work in self.work(key) if work.fingerprints]
            common = [
                fingerprint
                for fingerprint in (known[0].fingerprints if known else ())
                if all(work.is_given_by(fingerprint) for work in known)
            ]
            # The digest of an earlier release sorts before the text of a fingerprint.
            shared[key] = max(common, default=None) if len(known) == len(self._work[key]) else None
            if known and not common:
                example = known[0].records[0].description.title
                warnings.warn(
                    f"{self._folder.path} holds results from different versions of your code, as "
                    f"for {example}; run the study again with out=, which checks that they agree",
                    stacklevel=1,
                )
        return shared
