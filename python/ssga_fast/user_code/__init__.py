"""Calls a user's own code, copies it for workers, and tells whether it is still the same."""

from ssga_fast.user_code.callables import name_of, raised_by_user, repaired
from ssga_fast.user_code.fingerprints import (
    Comparison,
    Fingerprint,
    UserCode,
    identify,
    own_changes,
)
from ssga_fast.user_code.importing import import_function, names_a_function
from ssga_fast.user_code.probes import check_journal, same_score
from ssga_fast.user_code.shipping import Parcel, pack, unpack

__all__ = [
    "Comparison",
    "Fingerprint",
    "Parcel",
    "UserCode",
    "check_journal",
    "identify",
    "import_function",
    "name_of",
    "names_a_function",
    "own_changes",
    "pack",
    "raised_by_user",
    "repaired",
    "same_score",
    "unpack",
]
