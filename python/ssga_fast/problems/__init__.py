"""Problems: built in, read from files, or the user's own functions."""

import os
import re

from ssga_fast import check
from ssga_fast.problems.base import Problem
from ssga_fast.problems.built_in import NK, BuiltIn, LeadingOnes, OneMax, Trap
from ssga_fast.problems.files import read_problem
from ssga_fast.problems.function import Function

__all__ = [
    "NK",
    "BuiltIn",
    "Function",
    "LeadingOnes",
    "OneMax",
    "Problem",
    "Trap",
    "as_problem",
    "read_problem",
]


def as_problem(given: object) -> Problem:
    """The problem that `given` is, or is the text form or the path of."""
    if isinstance(given, Problem):
        return given
    if isinstance(given, str) and not _names_a_file(given):
        return BuiltIn.parse(given)
    if isinstance(given, str | os.PathLike):
        return read_problem(given)
    raise TypeError(
        "a problem must be a value such as NK(64, 6) or Function(fn, n), a text form or a path, "
        f"not {check.quote(given)}"
    )


def _names_a_file(text: str) -> bool:
    # `os.path`, unlike `Path`, answers for any text.
    return os.path.isfile(text) or bool(re.fullmatch(r"[^=]*[./\\][^=]*", text))  # noqa: PTH113
