"""A value's parameters are those of its constructor."""

import inspect
from collections.abc import Callable, Collection
from functools import cache
from typing import Any

from ssga_fast import check

#: Stands for the default of a parameter that has none.
REQUIRED = inspect.Parameter.empty


def _read_defaults(make: Callable[..., Any]) -> dict[str, Any]:
    parameters = inspect.signature(make).parameters.values()
    return {p.name: p.default for p in parameters if p.kind is not p.VAR_KEYWORD}


#: The default of each named parameter of a constructor.
defaults_of: Callable[[Any], dict[str, Any]] = cache(_read_defaults)


def check_names(make: Callable[..., Any], names: Collection[str]) -> None:
    """Refuses a parameter that the constructor lacks, and the lack of one that it needs."""
    defaults, title = defaults_of(make), getattr(make, "kind", make.__name__)
    unknown = [name for name in names if name not in defaults]
    if unknown and len(inspect.signature(make).parameters) == len(defaults):  # No **parameters.
        raise check.unknown(f"{title} parameter", unknown[0], defaults)
    missing = [name for name in defaults if defaults[name] is REQUIRED and name not in names]
    if missing:
        example = ",".join(f"{name}=..." for name in missing)
        raise ValueError(f"{title} needs {' and '.join(missing)}, as in {title}:{example}")
