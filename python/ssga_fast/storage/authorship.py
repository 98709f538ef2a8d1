"""The former name of `code_versions`, until its users have moved."""

from typing import Any

from ssga_fast.storage.code_versions import CodeVersions


class Authorship(CodeVersions):
    def records(self, key: str, fingerprint: str, trusted: bool) -> Any:
        return self.work(key) and (self, fingerprint)

    def note_moved(self, key: str, before: str, after: str) -> None:
        self.note_verified(key, after)
