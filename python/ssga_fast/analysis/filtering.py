"""Picks rows by the values of their columns."""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ssga_fast import check
from ssga_fast.algorithms import NESTED, SLOTS, Takeover
from ssga_fast.analysis import frames
from ssga_fast.problems import Problem
from ssga_fast.records import STOPPED, Record
from ssga_fast.values import Value

#: The columns that hold text forms, and the family of values that each names.
_FAMILIES: dict[str, type[Value]] = NESTED | {
    "problem": Problem,
    "takeover": Takeover,
    "migration_selection": SLOTS["selection"],
    "migration_replacement": SLOTS["replacement"],
}
_FLAGS = ("solved", "taken_over", "unfinished")


class Filtered(NamedTuple):
    """What `select` found."""

    records: list[Record]
    #: The columns that picked rows, and not whole configurations.
    outcomes: list[str]
    #: For each parameter at which no row has a wanted value, what the rows do have.
    notes: list[str]


def select(records: list[Record], columns: dict[str, Any]) -> Filtered:
    """The rows that have one of the given values in each column."""
    if not records:
        return Filtered([], [], [])
    outcomes = frames.outcome_names(records, records[0].description.schema)
    notes, selected = [], records
    known = [*frames.parameter_names(records), *outcomes]
    wanted = {check.choice("column", name, known): _values(of) for name, of in columns.items()}
    for name, values in wanted.items():
        if name not in outcomes:
            present = dict.fromkeys(record.parameters.get(name) for record in records)
            cells = {cell for value in values for cell in _cells(name, value, present, records)}
            selected = [record for record in selected if record.parameters.get(name) in cells]
            if values and not cells & present.keys():
                given = check.quote(values[0] if len(values) == 1 else values)
                notes.append(f"No row has {name}={given}; the rows have {_listed(present)}.")
    by_row = [name for name in wanted if name in outcomes]
    for name in by_row:
        selected = _rows(selected, name, [_outcome(name, value) for value in wanted[name]])
    return Filtered(selected, by_row, notes)


def canonical(name: str, given: object) -> str | None:
    """The text that a column shows for a value or any text form of it, if it is one."""
    if isinstance(given, Value):
        return given.label
    with suppress(KeyError, ValueError, TypeError):
        return _FAMILIES[name].parse(given).label
    return None


def _values(given: Any) -> list[Any]:
    """One value or several, as plain Python values. A NaN becomes `pd.NA`."""
    several = isinstance(given, Iterable) and not isinstance(given, str | bytes | Value)
    values = list(given) if several and getattr(given, "ndim", 1) > 0 else [given]
    plain = [v.tolist() if isinstance(v, np.generic | np.ndarray) else v for v in values]
    return [pd.NA if isinstance(v, float) and math.isnan(v) else v for v in plain]


def _texts(present: Iterable[object]) -> list[str]:
    return [str(cell) for cell in present if cell is not None]


def _listed(present: Iterable[object]) -> str:
    texts = _texts(present)
    return ", ".join(texts if len(texts) <= 30 else [*texts[:30], "..."])


def _cells(name: str, value: Any, present: dict[Any, None], records: Sequence[Record]) -> list[Any]:
    """The cells of a parameter's column that a value stands for."""
    # A cell is "none" where an option is off, and missing where an algorithm has no such option.
    if value is pd.NA:
        return [None]
    if value is None:
        return ["none", None]
    if isinstance(value, str) and value in present:
        return [value]
    if name in _FAMILIES or isinstance(value, Value):
        if name in SLOTS and value == "none":
            return ["none"]
        if (label := canonical(name, value)) is None:
            raise check.unknown(name, value, _texts(present))
        return _problem_labels(value, label, records) if name == "problem" else [label]
    kinds = {type(cell) for cell in present} - {type(None)}
    if isinstance(value, int | float) and kinds != {str}:
        # 0.1 + 0.2 should find 0.3.
        floats = (cell for cell in present if isinstance(cell, float))
        near = () if value in present else (c for c in floats if math.isclose(c, value))
        return [value, *near]
    if str in kinds:
        raise check.unknown(name, value, _texts(present))
    raise _wrong_type(name, value, kinds == {bool}, f"; the rows have {_listed(present)}")


def _problem_labels(value: object, label: str, records: Sequence[Record]) -> list[str]:
    """The labels that a problem has here, which are longer where another has the same name."""
    columns = value.form.columns.items() if isinstance(value, Value) else ()
    return [
        record.parameters["problem"]
        for record in records
        if label in (record.parameters["problem"], *record.description.problem.names)
        and all(record.parameters.get(name, cell) == cell for name, cell in columns)
    ]


def _wrong_type(name: str, value: object, is_flag: bool, hint: str = "") -> TypeError:
    wanted = "True or False" if is_flag else "a number"
    given = f"the text {check.quote(value)}" if isinstance(value, str) else check.quote(value)
    return TypeError(f"{name} must be given as {wanted}, not as {given}{hint}")


def _outcome(name: str, value: object) -> object:
    """Checks a value that is wanted of an outcome. Every kind of missing becomes `None`."""
    value = None if value is pd.NA else value
    if name == "stopped":
        return check.choice(name, value, STOPPED)
    if name in _FLAGS and value not in (True, False, None):
        raise _wrong_type(name, value, is_flag=True)
    if not isinstance(value, int | float | None):
        raise _wrong_type(name, value, is_flag=False)
    return value


def _rows(records: list[Record], name: str, values: list[Any]) -> list[Record]:
    """The records, cut to the rows whose outcome `name` is among the values."""
    column = pd.Series(frames.outcome(records, name))
    kept = column.isin([value for value in values if value is not None]).to_numpy(bool)
    kept = kept | (column.isna().to_numpy() & (None in values))
    sizes = [len(block) for record in records for block in record.blocks]
    masks = iter(np.split(kept, np.cumsum(sizes, dtype=int)))
    selected = [record.where(lambda _: next(masks)) for record in records]
    return [record for record in selected if record.blocks]
