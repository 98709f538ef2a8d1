"""Finds the files that a user's code names, and so may read, and tells when they change."""

import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path

from ssga_fast.foreign.fingerprints import Walk

#: A larger file is known by its size and date, which takes no reading.
HASHED_BYTES = 2**28
#: Of more texts or folders than this, such as the cells of a table, only the first are tried.
MOST_TEXTS, MOST_FOLDERS = 10_000, 10


def named_by(*values: object) -> list[str]:
    """The files whose path, whole or in parts, this code reaches, if it reads any file."""
    walk = Walk(values)
    if not walk.opens_files:
        return []
    texts = [
        text for text in islice(walk.texts, MOST_TEXTS) if text.strip("./") and "\0" not in text
    ]
    # Unlike pathlib's functions, these take any text, however long.
    paths = [*map(os.path.expanduser, texts)]
    folders = [*map(str, walk.source_folders), *filter(os.path.isdir, paths)]
    # The list grows as it is read, since a name may be that of a further folder.
    for folder in islice(folders, MOST_FOLDERS):
        inside = [f"{folder}/{text.lstrip('/')}" for text in texts]
        folders += filter(os.path.isdir, inside)
        paths += inside
    return [*filter(os.path.isfile, dict.fromkeys(paths))]


def digests(stamped: dict[str, tuple[int, int]]) -> dict[str, str]:
    """By path, for those of the files with these `stamps` that can be read."""
    found = {}
    for path, (size, date) in stamped.items():
        with suppress(OSError), Path(path).open("rb") as file:
            is_large = size > HASHED_BYTES
            content = date if is_large else hashlib.file_digest(file, "sha256").hexdigest()[:32]
            found[path] = f"{size}:{content}"
    return found


def stamps(paths: Iterable[str]) -> dict[str, tuple[int, int]]:
    """By path, the size and the date, which are quick to look up."""
    found = {}
    for path in paths:
        with suppress(OSError):
            # An empty file holds no data, and the system's own, as in /proc, say that they are.
            if (status := Path(path).stat()).st_size:
                found[path] = status.st_size, status.st_mtime_ns
    return found
