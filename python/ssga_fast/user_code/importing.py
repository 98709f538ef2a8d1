"""Finds a user's function by `module:function`, for the command line and study files."""

import importlib
import re
import sys
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any

from ssga_fast import check

_TARGET = re.compile(r"(?P<module>\w+(\.\w+)*?)(\.py)?:(?P<name>[^\W\d][\w.]*)")


def names_a_function(text: str) -> bool:
    return _TARGET.fullmatch(text) is not None


def import_function(target: object, folder: Path) -> Callable[[Any], Any]:
    """Looks for the module in `folder` first, as Python does beside a script."""
    if not (match := _TARGET.fullmatch(str(target))):
        raise ValueError(f"function must look like 'module:function', not {check.quote(target)}")
    folder = folder.resolve()
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
    try:
        module = importlib.import_module(match["module"])
    except Exception as error:
        raise ValueError(f"cannot import {match['module']}: {error!r}") from error
    try:
        return reduce(getattr, match["name"].split("."), module)  # type: ignore[return-value]
    except AttributeError:
        names = [name for name, value in vars(module).items() if callable(value)]
        raise check.unknown(f"function of {match['module']}", match["name"], names) from None
