"""The files of a store. Each appears whole or not at all, and never changes, so none is locked."""

import hashlib
import json
import os
import re
import secrets
import shutil
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

from ssga_fast.records import Record, Request, Settings, Stopping
from ssga_fast.storage import parts

FORMAT_VERSION = 3
#: How much of a folder stays decoded until another is read.
RECENT_BYTES = 2**26

#: A file's name holds a digest of its content, which shows any damage.
_NAME = re.compile(r"(?P<kind>[a-z]+)-[0-9a-f]{8}-(?P<digest>[0-9a-f]{32})\.(parquet|json)")


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def header_of(settings: Settings, stream_version: int) -> dict[str, Any]:
    """What all the results in one folder must share."""
    versions = {"format_version": FORMAT_VERSION, "stream_version": stream_version}
    return {**versions, "call": settings.call, "seed": settings.seed, **settings.rule._asdict()}


def settings_of(header: dict[str, Any]) -> Settings:
    # Format 1 has no stagnation.
    stored: dict[str, Any] = {"stagnation": None} | header
    rule = Stopping(*(stored[name] for name in Stopping._fields))
    return Settings(stored["seed"], rule, stored["call"])


def refuse_other(
    header: dict[str, Any], wanted: dict[str, Any], where: object, hint: str = ""
) -> None:
    if name := next((name for name in header if header[name] != wanted[name]), None):
        raise ValueError(
            f"{where} holds results with {name.replace('_', ' ')} {header[name]!r}, not "
            f"{wanted[name]!r}; a folder keeps one seed, stream version and rule for stopping{hint}"
        )


def request_as_json(request: Request) -> dict[str, Any]:
    ids, wanted = request
    return {"replicates": [wanted.start, wanted.stop, wanted.step], "configurations": list(ids)}


def _request_of(stored: dict[str, Any]) -> Request:
    return Request(dict.fromkeys(stored["configurations"]), range(*stored["replicates"]))


class Note(NamedTuple):
    """A JSON file beside the settings."""

    name: str
    content: bytes

    @classmethod
    def from_facts(cls, kind: str, facts: object, order: int = 0) -> Self:
        content = json.dumps(facts).encode()
        return cls(f"{kind}-{order:08x}-{_digest(content)}.json", content)


@dataclass(frozen=True)
class Part:
    #: Of its content.
    digest: str
    header: dict[str, Any]
    records: list[Record]
    #: What the call that wrote it asked for.
    requests: list[Request]
    package_version: str

    @cached_property
    def nbytes(self) -> int:
        return sum(block.nbytes for record in self.records for block in record.blocks)


#: A race makes many calls into one folder, so the parts that were last read stay decoded.
_recent_parts: dict[str, Part] = {}


class Folder:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        # A fitness function may change the working directory while the folder is open.
        self.path = Path(path).expanduser().absolute()
        self._parts = self.path / "parts"
        self.meta = self.path / "ssga-meta"
        self._header = self.meta / "settings.json"

    def header(self) -> dict[str, Any] | None:
        """The folder's settings and versions, or `None` if it holds no store."""
        if self.meta.exists():
            try:
                return self._checked(json.loads(self._header.read_bytes()))
            except (FileNotFoundError, json.JSONDecodeError, UnicodeError, KeyError, TypeError):
                raise ValueError(
                    f"{self._header} is damaged; remove the folder {self.meta}, and its settings "
                    "will be taken from the parts"
                ) from None
        for _, content in self._intact(self._parts, "part", set_aside=False):
            return self._checked(parts.metadata_of(content))
        return None

    def _checked(self, stored: dict[str, Any]) -> dict[str, Any]:
        if (version := stored["format_version"]) > FORMAT_VERSION:
            raise ValueError(
                f"{self.path} has format version {version}, and this release of ssga_fast reads "
                f"up to {FORMAT_VERSION}; upgrade it"
            )
        return header_of(settings_of(stored), stored["stream_version"])

    def claim(self, header: dict[str, Any], notes: Iterable[Note]) -> dict[str, Any]:
        """Starts a store with this header and these notes, unless there is one.

        Returns the header in force.
        """
        if not self.meta.exists():
            if in_parts := self.header():
                header, notes = in_parts, ()
            draft = self.path / f".{secrets.token_hex(8)}.tmp"
            with self._writing(draft):
                draft.mkdir(parents=True)
                _write_through(draft / self._header.name, json.dumps(header, indent=2).encode())
                for note in notes:
                    _write_through(draft / note.name, note.content)
                # A folder, unlike a file, cannot be renamed over another: the first process wins.
                with suppress(OSError):
                    draft.rename(self.meta)
                if not self.meta.exists():
                    draft.rename(self.meta)
        return self.header() or header

    def has_parts(self) -> bool:
        return any(self._parts.glob("part-*"))

    def require_writable(self) -> None:
        """Fails now, and not when the first replicates are done."""
        with self._writing(draft := self._parts / f".{secrets.token_hex(8)}.tmp"):
            self._parts.mkdir(exist_ok=True)
            draft.write_bytes(b"?")

    def read_parts(self, header: dict[str, Any], set_aside: bool) -> list[Part]:
        found, earlier, room = [], _recent_parts.copy(), RECENT_BYTES
        _recent_parts.clear()
        for path, content in self._intact(self._parts, "part", set_aside):
            digest = path.stem.rpartition("-")[2]
            part = earlier.get(digest) or self._decoded(digest, content)
            refuse_other(part.header, header, path)
            found.append(part)
            if (room := room - part.nbytes) >= 0:
                _recent_parts[digest] = part
        return found

    def _decoded(self, digest: str, content: bytes) -> Part:
        metadata = parts.metadata_of(content)
        header = self._checked(metadata)
        records = parts.decode(content, metadata, settings_of(header))
        requests = list(map(_request_of, metadata.get("requests", ())))
        return Part(digest, header, records, requests, metadata["package_version"])

    def write_part(self, records: list[Record], metadata: dict[str, Any]) -> tuple[Path, str]:
        """Returns the new part's path and digest."""
        digest = _digest(content := parts.encode(records, metadata))
        path = self._parts / f"part-{secrets.token_hex(4)}-{digest}.parquet"
        self._write(path, content)
        return path, digest

    def read_requests(self) -> list[Request]:
        """What each call asked for, the largest first."""
        return list(map(_request_of, reversed(self.read_notes("request"))))

    def read_notes(self, kind: str) -> list[Any]:
        """What the notes of one kind say."""
        return [json.loads(content) for _, content in self._intact(self.meta, kind, False)]

    def has_note(self, note: Note) -> bool:
        try:
            return (self.meta / note.name).read_bytes() == note.content
        except (FileNotFoundError, NotADirectoryError):
            return False

    def write_note(self, note: Note) -> None:
        if not self.has_note(note):
            self._write(self.meta / note.name, note.content)

    def _intact(self, folder: Path, kind: str, set_aside: bool) -> Iterator[tuple[Path, bytes]]:
        """Our files of one kind in `folder`. A damaged one is named in a warning."""
        # `glob` would take a folder that cannot be read for an empty one.
        for path in sorted(folder.iterdir()) if folder.is_dir() else ():
            # Another process may have just set it aside.
            with suppress(FileNotFoundError):
                if not (name := _NAME.fullmatch(path.name)) or name["kind"] != kind:
                    continue
                if _digest(content := path.read_bytes()) == name["digest"]:
                    yield path, content
                elif set_aside:
                    aside = path.rename(self.meta / f"damaged-{secrets.token_hex(4)}-{path.name}")
                    what = f"it is now {aside}, and its work will be done again"
                    warnings.warn(f"{path} is damaged; {what}", stacklevel=1)
                else:
                    what = "it is left out until the study is run again"
                    warnings.warn(f"{path} is damaged; {what}", stacklevel=1)

    def _write(self, path: Path, content: bytes) -> None:
        draft = path.with_name(f".{secrets.token_hex(8)}.tmp")
        with self._writing(draft):
            path.parent.mkdir(exist_ok=True)
            _write_through(draft, content)
            draft.replace(path)

    @contextmanager
    def _writing(self, draft: Path) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            what = f"cannot write to {self.path}: {error.strerror}; what it holds is unharmed"
            raise OSError(error.errno, what) from None
        finally:
            shutil.rmtree(draft, ignore_errors=True)
            with suppress(OSError):
                draft.unlink()


def _write_through(path: Path, content: bytes) -> None:
    with path.open("xb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
