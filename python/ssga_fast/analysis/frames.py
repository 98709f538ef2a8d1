"""Records as DataFrames: `runs`, `trace` and `improvements`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ssga_fast.analysis.metrics import optional_metrics
from ssga_fast.records import FITNESS_CURVES, METRICS, STOPPED, TAKEOVER, TRUTH, Record, Schema

LABELS = ("algorithm", "problem")


def parameter_names(records: Sequence[Record]) -> list[str]:
    """The labels, the algorithms' parameters with each slot's together, then the problems'."""
    names: list[str] = []
    for layout in dict.fromkeys(tuple(record.parameters) for record in records):
        for before, name in zip((None, *layout), layout, strict=False):
            if name not in names:
                names.insert(names.index(before) + 1 if before else 0, name)
    return names


def _repeated(values: list[Any], counts: NDArray[np.intp]) -> Any:
    """A column in which each value fills its count of rows. `None` is missing."""
    types = set(map(type, values))
    if str in types:
        # Categories keep the order in which they were given, and take two bytes a row.
        categories = [value for value in dict.fromkeys(values) if value is not None]
        code_of = {value: code for code, value in enumerate([None, *categories], -1)}
        codes = np.fromiter(map(code_of.get, values), np.int32)
        return pd.Categorical.from_codes(codes, pd.Index(categories)).repeat(counts)
    if float in types or type(None) not in types:
        return np.array(values, float if float in types else None).repeat(counts)
    return pd.array(values).repeat(counts)


def parameters(
    records: Sequence[Record], names: Sequence[str], counts: Sequence[int]
) -> dict[str, Any]:
    """The columns of these parameters, in which each record fills its count of rows."""
    rows, repeats = [record.parameters for record in records], np.array(counts, np.intp)
    return {name: _repeated([row.get(name) for row in rows], repeats) for name in names}


def outcome_names(records: Sequence[Record], schema: Schema) -> tuple[str, ...]:
    """The columns of `runs` that follow the parameters."""
    if schema is TAKEOVER:
        return TAKEOVER.outcomes
    truth = TRUTH if any(record.description.problem.observed for record in records) else ()
    metrics = *METRICS, *truth, *optional_metrics(records)
    return ("replicate", *metrics, "solved", "solved_at", "stopped")


def column(record: Record, name: str) -> NDArray[Any]:
    """One stored outcome of a record's rows. It is NaN if only other records have it."""
    is_stored = all(name in block.rows for block in record.blocks)
    return record[name] if is_stored else np.full(len(record), np.nan)


def joined(records: Sequence[Record], name: str) -> NDArray[Any]:
    """One stored outcome of all the records' rows."""
    if records and name not in records[0].description.schema.outcomes:
        columns = [column(record, name) for record in records]
    else:
        # This spares a copy of each record's rows, which counts in a large sweep.
        columns = [block.rows[name] for record in records for block in record.blocks]
    return np.concatenate(columns) if columns else np.empty(0, np.int64)


def outcome(records: Sequence[Record], name: str) -> Any:
    """One of `outcome_names`, as `runs` shows it."""
    if name == "stopped":
        return pd.Categorical.from_codes(joined(records, name), pd.Index(STOPPED))
    if name == "solved":
        no_goal = np.array([record.description.problem.goal is None for record in records], bool)
        missing = no_goal.repeat([len(record) for record in records])
        return pd.arrays.BooleanArray(joined(records, "solved_at") > 0, missing)
    values = joined(records, name)
    # Evaluations count from 1, so 0 stands for never.
    if name == "solved_at" or (name == "best_at" and not values.all()):
        return pd.arrays.IntegerArray(values, values == 0)
    return values


def runs(records: Sequence[Record], schema: Schema) -> pd.DataFrame:
    """A row for each replicate. `schema` gives the columns where there are no records."""
    names = parameter_names(records) or schema.labels
    columns = parameters(records, names, [len(record) for record in records])
    outcomes = {name: outcome(records, name) for name in outcome_names(records, schema)}
    return pd.DataFrame(columns | outcomes, copy=False)


def measure(record: Record, trace: NDArray[np.float64], name: str) -> NDArray[np.float64]:
    """A curve's mean and standard error at each checkpoint, or NaN if the record lacks it."""
    if name not in record.traced:
        return np.full((2, trace.shape[1]), np.nan)
    row, count = 2 + 2 * record.traced.index(name), len(record)
    return np.array([trace[row], np.sqrt(trace[row + 1] / (count * (count - 1) or np.nan))])


def trace(records: Sequence[Record]) -> pd.DataFrame:
    """A row for each checkpoint of each record, with every curve that any of them has."""
    traces = [record.trace() for record in records]
    columns = parameters(records, LABELS, [trace.shape[1] for trace in traces])
    axes = np.hstack([np.empty((2, 0)), *(trace[:2] for trace in traces)]).astype(np.int64)
    columns["generation"], columns["evaluations"] = axes
    names = dict.fromkeys([*FITNESS_CURVES, *(name for r in records for name in r.traced)])
    for name in sorted(names, key="time".__eq__):
        pairs = (
            measure(record, trace, name) for record, trace in zip(records, traces, strict=True)
        )
        columns[name], columns[f"{name}_se"] = np.hstack([np.empty((2, 0)), *pairs])
    return pd.DataFrame(columns, copy=False)


def require_improvements(records: Sequence[Record]) -> None:
    if not all(record.recording.improvements for record in records):
        raise ValueError("improvements were not recorded; run with improvements=True")


def improvements(records: Sequence[Record]) -> pd.DataFrame:
    """A row for each new best of each replicate."""
    require_improvements(records)
    matrices = joined(records, "improvements")
    counts = [sum(matrix.shape[1] for matrix in record["improvements"]) for record in records]
    evaluation, best = np.hstack([np.empty((2, 0)), *matrices])
    replicate = joined(records, "replicate").repeat([matrix.shape[1] for matrix in matrices])
    found = {"replicate": replicate, "evaluation": evaluation.astype(np.int64), "best": best}
    return pd.DataFrame(parameters(records, LABELS, counts) | found, copy=False)
