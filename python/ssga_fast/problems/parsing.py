"""Problems as users give them."""

import os
import re

from ssga_fast import check
from ssga_fast.problems.base import Problem
from ssga_fast.problems.files import read_problem


def as_problem(given: object) -> Problem:
    """The problem that `given` is, or is the text form or the path of."""
    if isinstance(given, Problem):
        return given
    if isinstance(given, str) and not names_a_file(given):
        return Problem.parse(given)
    if isinstance(given, str | os.PathLike):
        return read_problem(given)
    raise TypeError(
        "a problem must be a value such as NK(64, 6) or Function(fn, n), a text form or a path, "
        f"not {check.quote(given)}"
    )


def names_a_file(text: str) -> bool:
    """Whether the text is a path, and no text form."""
    # `os.path`, unlike `Path`, answers for any text.
    return os.path.isfile(text) or bool(re.fullmatch(r"[^=]*[./\\][^=]*", text))  # noqa: PTH113
