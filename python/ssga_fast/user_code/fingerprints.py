"""A fingerprint: digests of a user's code, of the values that it reaches, and of its files."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby, islice
from pathlib import Path
from typing import NamedTuple, Self

from ssga_fast.user_code import jitted
from ssga_fast.user_code.walk import Part, Walk

#: A fingerprint names at most this many parts. The others share one digest.
MOST_PARTS = 100
#: The digest of a part that cannot be looked into, and the context of an incidental one.
_UNKNOWN = "?"
_FILE = "the content of "
#: By the text of a fingerprint that code gave itself as it ran, the fingerprint that it began with.
_before_own_changes: dict[str, "Fingerprint"] = {}


class Comparison(NamedTuple):
    """What a fingerprint says of some stored work."""

    #: The names of the parts that differ.
    changed: tuple[str, ...] = ()
    #: Whether the fingerprint can tell. If not, it is "not to be had", and only behaviour can.
    is_known: bool = True

    @property
    def is_same(self) -> bool:
        return self.is_known and not self.changed


@dataclass(frozen=True)
class Fingerprint:
    """By the name of each part, such as a global or a helper, its digest and its context.

    A context lists what could move the digest without any edit, such as the version of a library
    whose object the part holds. It is written as `numpy:3f1a python:90bc`.
    """

    parts: Mapping[str, tuple[str, str]]

    @classmethod
    def parse(cls, text: str) -> Self:
        """The inverse of `text`. The digest of an earlier release has no parts."""
        parts = json.loads(text) if text.startswith("{") else {}
        return cls({name: (part[0], part[1]) for name, part in parts.items()})

    @property
    def text(self) -> str:
        """One line of ASCII, for a store or a journal."""
        return json.dumps(self.parts, sort_keys=True, separators=(",", ":"))

    @property
    def digest(self) -> str:
        """One digest of all the parts that are not incidental."""
        parts = self.parts.items()
        return _digest(sorted((name, d) for name, (d, context) in parts if context != _UNKNOWN), 32)

    @property
    def is_complete(self) -> bool:
        """Whether every value that the code reaches could be looked into."""
        return all(digest != _UNKNOWN for digest, _ in self.parts.values())

    def compare(self, known: Iterable[str]) -> Comparison:
        """Compares this with the closest of some stored fingerprints, given as their texts."""
        differences = [self._differences(old) for old in map(self.parse, known) if old.parts]
        if not differences:
            return Comparison(is_known=False)
        changed, unsure = min(differences, key=lambda d: (len(d[0]) + len(d[1]), len(d[1])))
        return Comparison(tuple(changed), is_known=bool(changed) or not unsure)

    def _differences(self, old: "Fingerprint") -> tuple[list[str], list[str]]:
        """The parts that have changed, and those that may have."""
        changed: list[str] = []
        unsure: list[str] = []
        for name in sorted(self.parts.keys() & old.parts.keys()):
            (digest, context), (old_digest, old_context) = self.parts[name], old.parts[name]
            if digest != old_digest or digest == _UNKNOWN:
                is_excused = _UNKNOWN in (digest, old_digest) or _has_moved(old_context, context)
                (unsure if is_excused else changed).append(name)
        for name in sorted(self.parts.keys() ^ old.parts.keys()):
            if name.startswith(_FILE):
                # To begin or cease to name a file changes nothing by itself.
                unsure.append(name)
            elif not (changed or unsure):
                # A part usually comes or goes with an edit of the code, which is named already.
                is_incidental = ({**self.parts, **old.parts})[name][1] == _UNKNOWN
                (unsure if is_incidental else changed).append(name)
        return changed, unsure


def _has_moved(old_context: str, context: str) -> bool:
    """Whether something that both contexts list is another now, or the part is incidental."""
    if _UNKNOWN in (old_context, context):
        return True
    old, now = (dict(item.split(":") for item in each.split()) for each in (old_context, context))
    return any(old[name] != now[name] for name in old.keys() & now.keys())


class UserCode:
    """The base of a fitness function, an operator or a measure that the user wrote."""

    name: str
    depends_on: tuple[Path, ...] = ()

    @property
    def code_key(self) -> str:
        """What a store knows it by."""
        raise NotImplementedError

    @property
    def title(self) -> str:
        """What errors call it."""
        raise NotImplementedError

    def _walk(self) -> Walk:
        raise NotImplementedError

    @property
    def fingerprint(self) -> str | None:
        """A digest of the code and of every value that it now reaches, or `None` if unknown."""
        found = self._fingerprint_of(self._walk())
        return found.digest if found.is_complete else None

    def identify(self) -> Fingerprint:
        """The fingerprint in full, as stores and journals keep it.

        Examples:
            >>> import ssga_fast as sg
            >>> before = sg.Function(pow, n=8, args=(2,)).identify()
            >>> sg.Function(pow, n=8, args=(3,)).identify().compare([before.text]).changed
            ('args',)
        """
        walk = self._walk()
        if walk.jitted:
            # The fingerprint would tell of values that the compiled code does not use.
            jitted.refuse_stale(walk.jitted)
        return self._fingerprint_of(walk)

    def _fingerprint_of(self, walk: Walk) -> Fingerprint:
        code = _of_parts(walk.parts)
        parts = dict(_before_own_changes.get(code.text, code).parts)
        for path in self.depends_on:
            # Only the last name counts, so that the project's folder may move or be renamed.
            is_project = str(path) == walk.project
            name = _FILE + ("." if is_project else path.name)
            parts[name] = _digest([parts.get(name), list(_contents(path))]), ""
        return Fingerprint(parts)


def identify(*values: object) -> Fingerprint:
    """The fingerprint of any values."""
    return _of_parts(Walk({"its value": list(values)}).parts)


@contextmanager
def own_changes(code: UserCode, before: Fingerprint | str) -> Iterator[None]:
    """Keeps the fingerprint of `code` as it was `before`, whatever the code does to itself inside.

    A function that counts its calls or fills a cache is still the same function. A new process
    starts it afresh, so only this process has to remember that.
    """
    try:
        yield
    finally:
        parts = (Fingerprint.parse(before) if isinstance(before, str) else before).parts
        start = Fingerprint({name: parts[name] for name in parts if not name.startswith(_FILE)})
        if (after := _of_parts(code._walk().parts)).text != start.text:
            _before_own_changes[after.text] = start


def _of_parts(walked: Mapping[str, Part]) -> Fingerprint:
    named = dict(islice(walked.items(), MOST_PARTS))
    for part in islice(walked.values(), MOST_PARTS, None):
        if not part.is_incidental:
            others = named.setdefault("another value", Part())
            others.hash.update(part.hash.digest())
            others.context |= part.context
            others.is_opaque |= part.is_opaque
    return Fingerprint({name: _written(part) for name, part in named.items()})


def _written(part: Part) -> tuple[str, str]:
    """A part's digest and its context."""
    by_name = groupby(sorted(part.context), key=lambda pair: pair[0])
    context = " ".join(f"{name}:{_digest(list(pairs), 4)}" for name, pairs in by_name)
    digest = _UNKNOWN if part.is_opaque else part.hash.hexdigest()[:16]
    return digest, _UNKNOWN if part.is_incidental else context


def _digest(value: object, length: int = 16) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:length]


def _contents(path: Path) -> Iterator[tuple[str, str]]:
    """The digest of a file, or of each file in a folder under its path from there."""
    if not path.exists():
        raise FileNotFoundError(f"depends_on names {path}, which does not exist")
    files = [path] if path.is_file() else []
    for folder, folders, names in os.walk(path, followlinks=True):
        # Results that are kept inside the folder are not among its inputs.
        if "ssga-meta" in folders or "journal.csv" in names:
            folders.clear()
            continue
        folders[:] = [name for name in folders if name != "__pycache__" and name[0] != "."]
        files += (Path(folder, name) for name in names if name[0] != ".")
    for name, file in sorted((file.relative_to(path).as_posix(), file) for file in files):
        if file.is_file():
            with file.open("rb") as content:
                yield name, hashlib.file_digest(content, "sha256").hexdigest()
