"""Calls a user's own code, and decides how far it can be trusted."""

from ssga_fast.foreign.callables import name_of, raised_by_user, repaired
from ssga_fast.foreign.fingerprints import best_fingerprint, fingerprint, is_conclusive
from ssga_fast.foreign.importing import import_function, names_a_function
from ssga_fast.foreign.pickling import dumps

__all__ = [
    "best_fingerprint",
    "dumps",
    "fingerprint",
    "import_function",
    "is_conclusive",
    "name_of",
    "names_a_function",
    "raised_by_user",
    "repaired",
]
