"""Picks rows by the values of their columns."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ssga_fast import check
from ssga_fast.algorithms import SLOTS, Algorithm
from ssga_fast.analysis import tables
from ssga_fast.problems import BuiltIn
from ssga_fast.problems.built_in import PER_REPLICATE
from ssga_fast.records import METRICS, STOPPED, Record
from ssga_fast.values import Value

_FAMILIES: dict[str, type[Value]] = SLOTS | {"algorithm": Algorithm, "problem": BuiltIn}


def as_shown(name: str, given: Iterable[object], records: Sequence[Record]) -> list[object]:
    """Values as the column shows them. Any text form of one will do."""
    shown = dict.fromkeys(str(record.parameters.get(name)) for record in records)
    types = {type(record.parameters.get(name)) for record in records}
    numeric = name in ("replicate", *METRICS) or (str not in types and bool(types & {int, float}))

    def one(value: object) -> object:
        if isinstance(value, Value):
            return value.label
        if isinstance(value, str) and numeric and value != PER_REPLICATE:
            raise TypeError(f"{name} must be given as a number, not as the text {value!r}")
        if name not in _FAMILIES and name != "initial":
            return check.choice(name, value, STOPPED) if name == "stopped" else value
        if value is None or (isinstance(value, str) and (value == "none" or value in shown)):
            return value or "none"
        try:
            return _FAMILIES[name].parse(value).label
        except (KeyError, ValueError):
            raise check.unknown(name, value, shown) from None

    return list(map(one, given))


def select(records: list[Record], columns: dict[str, Any]) -> tuple[list[Record], bool]:
    """The selected records, and whether they were picked by parameters alone."""
    names = [*tables.parameter_names(records), *tables.OUTCOMES]
    selected = records
    for name, given in columns.items():
        if records and name not in names:
            raise check.unknown("column", name, names)
        several = isinstance(given, list | tuple | range | set | np.ndarray)
        wanted = set(as_shown(name, given if several else [given], records))
        if name in tables.OUTCOMES:

            def keep(record: Record, name: str = name, wanted: set[Any] = wanted) -> Any:
                return pd.Series(tables.outcome([record], name)).isin(wanted).to_numpy(bool)

            selected = [record.where(keep) for record in selected]
        else:
            selected = [record for record in selected if record.parameters.get(name) in wanted]
    return selected, not any(name in tables.OUTCOMES for name in columns)
