"""Results on disk. docs/reference/storage.md gives the format."""

from ssga_fast.storage.reading import read
from ssga_fast.storage.store import Store, save

__all__ = ["Store", "read", "save"]
