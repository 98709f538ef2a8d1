"""Finds the files that a user's code names, and so may read, and tells when they change."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from ssga_fast.foreign.fingerprints import Walk

#: A larger file is known by its size and date, which takes no reading.
HASHED_BYTES = 2**28
#: Of more texts or folders than this, such as the cells of a table, only the first are tried.
MOST_TEXTS, MOST_FOLDERS = 10_000, 10


def named_by(*values: object) -> list[str]:
    """The files whose path, or whose folder and name, this code reaches, if it reads any file."""
    walk = Walk(values)
    if not walk.opens_files:
        return []
    texts = [*walk.texts][:MOST_TEXTS]
    folders = [text for text in texts if text.strip("./") and os.path.isdir(text)]  # noqa: PTH112
    folders = [*folders[:MOST_FOLDERS], *map(str, walk.source_folders)]
    inside = (f"{folder}/{text.lstrip('/')}" for folder in folders for text in texts)
    # Unlike pathlib's, this test takes any text, however long.
    return [*filter(os.path.isfile, dict.fromkeys([*texts, *inside]))]


def digests(paths: Iterable[str]) -> dict[str, str]:
    """By path, for those that can be read."""
    found = {}
    for path, (size, date) in _stamps(paths):
        with suppress(OSError), Path(path).open("rb") as file:
            is_large = size > HASHED_BYTES
            content = date if is_large else hashlib.file_digest(file, "sha256").hexdigest()[:32]
            found[path] = f"{size}:{content}"
    return found


def _stamps(paths: Iterable[str]) -> Iterator[tuple[str, tuple[int, int]]]:
    for path in paths:
        with suppress(OSError):
            # An empty file holds no data, and the system's own, as in /proc, say that they are.
            if (status := Path(path).stat()).st_size:
                yield path, (status.st_size, status.st_mtime_ns)
