"""Keeps a journal to one fitness: the same code, the same values, and the same data files."""

import hashlib
import json
import time
from contextlib import suppress
from typing import Self

from ssga_fast import check
from ssga_fast.foreign import data_files
from ssga_fast.optimizing.search import Search
from ssga_fast.problems import Function, Problem


class Identity:
    """Refuses a journal that holds the scores of another fitness, and notes this one in it.

    It surrounds the calls, since a function may change its own state, such as a cache or a log, and
    is then still the same one.
    """

    def __init__(self, search: Search, problem: Problem, vouch: bool) -> None:
        self._search, self._problem, self._vouch = search, problem, vouch
        self._has_called, self._next_look = False, 0.0

    def __enter__(self) -> Self:
        state, landscape = self._search._state(), self._problem.landscape
        self._digest = _digest(self._problem)
        if self._digest not in state.problems:
            self._object_to("its code, its args or a value that it reads")
            self._search._accept(self._digest)
        named = data_files.named_by(*landscape._code) if isinstance(landscape, Function) else []
        self._stamps = data_files.stamps(named)
        self._files = data_files.digests(self._stamps)
        if changed := [path for path in state.files if self._has_changed(path, state.files[path])]:
            self._object_to(f"the file {check.quote(changed[0])}")
            self._search._note_files(self._files)
        return self

    def _has_changed(self, path: str, digest: str) -> bool:
        if path in self._files:
            return self._files[path] != digest
        # It is gone or empty, unless it has only moved.
        return digest not in self._files.values()

    def before_telling(self) -> None:
        """Only after a call is it known which of the files the function writes to."""
        self._has_called = True
        if (started := time.monotonic()) >= self._next_look:
            self._note_unchanged_files()
            # Looking takes a twentieth of the time at most.
            self._next_look = started + 20 * (time.monotonic() - started)

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):
            if (
                self._search._state().engine.calls
                and (now := _digest(self._problem)) != self._digest
            ):
                self._search._accept(now)
            if self._has_called:
                self._note_unchanged_files()

    def _note_unchanged_files(self) -> None:
        now = data_files.stamps(self._files)
        self._files = {
            path: digest
            for path, digest in self._files.items()
            if now.get(path) == self._stamps.get(path)
        }
        if self._files != self._search._state().files:
            self._search._note_files(self._files)

    def _object_to(self, change: str) -> None:
        if self._search._state().engine.calls and not self._vouch:
            raise ValueError(
                f"{self._problem} is not the fitness that {self._search._journal.name} was written "
                f"with: {change} has changed. If it still gives the same scores, say so once with "
                "vouch=True (--vouch). Otherwise use another folder"
            )


def _digest(problem: Problem) -> str:
    landscape = problem.landscape
    code = landscape._fingerprint() if isinstance(landscape, Function) else None
    if landscape is problem and code:
        return code
    return hashlib.sha256(json.dumps([problem._description, code]).encode()).hexdigest()
