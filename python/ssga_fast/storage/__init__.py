"""Results on disk. docs/reference/storage.md gives the format."""

from ssga_fast.storage.reading import read
from ssga_fast.storage.saving import save
from ssga_fast.storage.store import Store

__all__ = ["Store", "read", "save"]
