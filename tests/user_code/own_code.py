"""Defines functions from text, as a script, a notebook or a prompt would."""

import itertools
import linecache
import textwrap

_cells = itertools.count()


def define(source, has_source=True, **names):
    """The globals of this code. A notebook keeps each cell's source in `linecache`."""
    source, file = textwrap.dedent(source) + "\n", f"<cell {next(_cells)}>"
    if has_source:
        linecache.cache[file] = len(source), None, source.splitlines(keepends=True), file
    names["__name__"] = "mine"
    exec(compile(source, file, "exec"), names)
    return names
