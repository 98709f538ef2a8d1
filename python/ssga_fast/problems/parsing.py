"""Problems as users give them."""

import os
import re

from ssga_fast import check
from ssga_fast.problems.base import Problem
from ssga_fast.problems.files import read_problem
from ssga_fast.problems.quadratic import is_networkx_graph


def as_problem(given: object) -> Problem:
    """The problem that `given` is, or is the text form or the path of."""
    if isinstance(given, Problem):
        return given
    if isinstance(given, str) and not names_a_file(given):
        return Problem.parse(given)
    if isinstance(given, str | os.PathLike):
        return read_problem(given)
    hint = ""
    if is_networkx_graph(given):
        hint = "; to cut this graph, use MaxCut(graph)"
    elif isinstance(given, list | tuple) or hasattr(given, "shape"):
        hint = "; for a matrix, edges or clauses, use QUBO(Q), MaxCut(graph) or MaxSAT(clauses)"
    raise TypeError(
        "a problem must be a value such as NK(64, 6) or Function(fn, n), a text form or a path, "
        f"not {check.quote(given)}{hint}"
    )


def names_a_file(text: str) -> bool:
    """Whether the text is a path, and no text form."""
    # `os.path`, unlike `Path`, answers for any text.
    return os.path.isfile(text) or bool(re.fullmatch(r"[^=]*[./\\][^=]*", text))  # noqa: PTH113
