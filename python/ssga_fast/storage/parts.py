"""A part: some blocks as one Parquet file, with a row for each replicate."""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from ssga_fast.records import (
    SEARCH,
    STOPPED,
    TRUTH,
    Block,
    Description,
    Record,
    Settings,
    final_column,
)
from ssga_fast.records.blocks import Rows
from ssga_fast.storage import descriptions as stored
from ssga_fast.storage import matrices, old_formats

_METADATA_KEY = b"ssga_fast"
#: In these columns 0 means missing, which Parquet has a null for.
_NULL_FOR_ZERO = ("best_at", "solved_at")
#: Beside the labels, the columns that have few different values.
_REPEATED = (
    *("stopped", "budget", "goal", "configuration", "parameters", "fingerprints"),
    *("algorithm_tree", "problem_tree", "measures"),
)


def encode(records: Sequence[Record], metadata: dict[str, Any]) -> bytes:
    descriptions = [record.description for record in records]
    blocks = [block for record in records for block in record.blocks]
    schema, firsts = descriptions[0].schema, matrices.offsets(list(map(len, blocks))).tolist()
    owner = np.repeat(np.arange(len(records), dtype=np.int32), list(map(len, records)))

    def shared(texts: list[str]) -> Any:
        """A column with one text for each record."""
        return pa.array(texts, pa.string()).dictionary_encode().take(owner)

    columns = {name: shared([d.parameters[name] for d in descriptions]) for name in schema.labels}
    columns |= {name: _outcome(blocks, name) for name in schema.outcomes}
    if schema is SEARCH:
        observed = np.array([d.observed for d in descriptions])[owner]
        with_truth = [record for record in records if record.description.observed]
        for name in TRUTH:
            values = np.full(len(owner), np.nan)
            values[observed] = np.concatenate([[], *(record[name] for record in with_truth)])
            columns[name] = pa.array(values, mask=~observed)
        columns["budget"] = pa.array([d.budget for d in descriptions], pa.int64()).take(owner)
        columns["goal"] = pa.array([d.problem.goal for d in descriptions], pa.float64()).take(owner)
        improvements = {
            first + row: matrix
            for first, block in zip(firsts, blocks, strict=False)
            for row, matrix in enumerate(block.rows.get("improvements", ()))
        }
        columns["improvements"] = matrices.encode(improvements, len(owner))
        columns |= _measure_columns(blocks)
        problems = {d.problem.id: d.problem for d in descriptions}
        trees = {id: stored.write_problem(problem) for id, problem in problems.items()}
        columns["problem_tree"] = shared([trees[d.problem.id] for d in descriptions])
    users = {d.algorithm_id: d for d in descriptions}
    algorithms = {id: stored.write_algorithm(description) for id, description in users.items()}
    traces = {first: block.trace for first, block in zip(firsts, blocks, strict=False)}
    columns |= {
        "parameters": shared([json.dumps(d.parameters) for d in descriptions]),
        "fingerprints": shared([json.dumps(d.fingerprints) for d in descriptions]),
        "algorithm_tree": shared([algorithms[d.algorithm_id] for d in descriptions]),
        "configuration": shared([d.id for d in descriptions]),
        "trace": matrices.encode(traces, len(owner)),
    }
    full_texts = {short: full for d in users.values() for short, full in d.full_texts.items()}
    table, sink = pa.table(columns), pa.BufferOutputStream()
    repeated = [name for name in columns if name in (*schema.labels, *_REPEATED)]
    # In Arrow's own pool, the first writer's pages take longer to clear than a small part to write.
    pool = pa.system_memory_pool()
    with pq.ParquetWriter(
        sink, table.schema, compression="zstd", use_dictionary=repeated, memory_pool=pool
    ) as file:
        file.write_table(table)
        file.add_key_value_metadata(
            {_METADATA_KEY: json.dumps(metadata | {"full_texts": full_texts})}
        )
    return bytes(sink.getvalue())


def _measure_columns(blocks: Sequence[Block]) -> dict[str, Any]:
    """The measures and the simulated time. All parts have the same columns, whatever they hold."""
    sizes = [len(block) for block in blocks]
    names = pa.array([json.dumps(block.recording.measures) for block in blocks])
    finals = [
        np.column_stack([block.rows[final_column(name)] for name in block.recording.measures])
        for block in blocks
        if block.recording.measures
    ]
    widths = np.repeat([len(block.recording.measures) for block in blocks], sizes)
    is_timed = np.repeat(["time" in block.rows for block in blocks], sizes)
    time = np.zeros(len(is_timed))
    time[is_timed] = np.concatenate([[], *(b.rows["time"] for b in blocks if "time" in b.rows)])
    return {
        "measures": names.dictionary_encode().take(np.repeat(np.arange(len(blocks)), sizes)),
        "final_measures": pa.LargeListArray.from_arrays(
            matrices.offsets(widths), np.concatenate([[], *finals], axis=None)
        ),
        "time": pa.array(time, mask=~is_timed),
    }


def _outcome(blocks: Sequence[Block], name: str) -> Any:
    arrays = [block.rows[name] for block in blocks]
    joined = np.concatenate(arrays, axis=None)
    if name == "genome":
        lengths = np.repeat([array.shape[1] for array in arrays], list(map(len, arrays)))
        buffers = [None, pa.py_buffer(matrices.offsets(lengths)), pa.py_buffer(joined)]
        return pa.Array.from_buffers(pa.large_binary(), len(lengths), buffers)
    if name == "stopped":
        return pa.DictionaryArray.from_arrays(joined, STOPPED)
    return pa.array(joined, mask=joined == 0 if name in _NULL_FOR_ZERO else None)


def metadata_of(content: bytes) -> dict[str, Any]:
    return dict(json.loads(pq.read_metadata(pa.BufferReader(content)).metadata[_METADATA_KEY]))


def decode(content: bytes, metadata: dict[str, Any], settings: Settings) -> list[Record]:
    """The records of a part of any format, as today's release would have made them."""
    # Arrow's own threads would hang in a forked child.
    table = pq.ParquetFile(pa.BufferReader(content)).read(use_threads=False)
    columns = {name: table[name].combine_chunks() for name in table.column_names}
    if metadata["format_version"] == 1:
        columns |= old_formats.lacking_columns(settings, table.num_rows)
    searches = settings.schema is SEARCH
    rows = {name: _read(columns, name) for name in settings.schema.outcomes if name != "genome"}
    if searches:
        _, genome_offsets, genomes = columns["genome"].buffers()
        genome_offsets = np.frombuffer(genome_offsets, np.int64)
        genomes = np.frombuffer(genomes, np.uint8)
        improvements = matrices.decode(columns["improvements"])
        truth = {name: _read(columns, name) for name in TRUTH if name in columns}

    traces = matrices.decode(columns["trace"])
    starts = list(traces)
    records: dict[str, Record] = {}
    described = _descriptions(columns, starts, metadata, settings)
    spans = list(map(slice, starts, [*starts[1:], table.num_rows]))
    if not searches:
        measured: Iterable[Rows] = [{}] * len(spans)
    elif metadata["format_version"] < 3:
        measured = map(old_formats.measured, spans, traces.values())
    else:
        measured = _measured(columns, spans)
    for span, description, measures in zip(spans, described, measured, strict=True):
        start, stop = span.start, span.stop
        block = {name: values[start:stop] for name, values in rows.items()}
        if searches:
            packed = genomes[genome_offsets[start] : genome_offsets[stop]]
            block["genome"] = packed.reshape(stop - start, -1)
            if description.observed:
                block |= {name: values[start:stop] for name, values in truth.items()}
            if start in improvements:
                each = map(improvements.__getitem__, range(start, stop))
                block["improvements"] = np.fromiter(each, object)
        record = records.setdefault(description.id, Record(description, []))
        record.blocks.append(Block(block | measures, traces[start]))
    return list(records.values())


def _measured(columns: dict[str, Any], spans: list[slice]) -> Iterator[Rows]:
    """For the block in each span of rows, the columns of its measures and of any simulated time."""
    lists = _cells(columns["measures"], [span.start for span in spans])
    names_in = {text: json.loads(text) for text in set(lists)}
    offsets = columns["final_measures"].offsets.to_numpy()
    finals, time = columns["final_measures"].values.to_numpy(), _read(columns, "time")
    is_timed = columns["time"].is_valid().to_numpy(zero_copy_only=False)
    for span, text in zip(spans, lists, strict=True):
        names, rows = names_in[text], {}
        for index, name in enumerate(names):
            values = finals[offsets[span.start] : offsets[span.stop]]
            rows[final_column(name)] = values[index :: len(names)]
        if is_timed[span.start]:
            rows["time"] = time[span]
        yield rows


def _read(columns: dict[str, Any], name: str) -> NDArray[Any]:
    column = columns[name]
    if name == "stopped":
        codes = np.array([*map(STOPPED.index, column.dictionary.to_pylist())], np.int8)
        return codes[column.indices.to_numpy()]  # type: ignore[no-any-return]
    filled = column.fill_null(0) if name in _NULL_FOR_ZERO else column
    return filled.to_numpy(zero_copy_only=False)  # type: ignore[no-any-return]


def _descriptions(
    columns: dict[str, Any], starts: list[int], metadata: dict[str, Any], settings: Settings
) -> Iterator[Description]:
    """The description of the configuration in each of these rows."""
    ids = _cells(columns["configuration"], starts)
    row_of = dict(zip(ids, starts, strict=True))
    rows = list(row_of.values())

    def cells(name: str) -> list[Any]:
        return _cells(columns[name], rows) if name in columns else [None] * len(rows)

    if metadata["format_version"] < 3:
        describe = old_formats.OldDescriber(settings, metadata.get("initial", {}))
        parameters = map(json.loads, cells("parameters"))
        facts = (text and json.loads(text) for text in cells("facts"))
        described = map(describe, row_of, parameters, facts, cells("budget"), cells("goal"))
    else:
        names = ("algorithm_tree", "problem_tree", "budget", "fingerprints")
        described = map(partial(_description, metadata["full_texts"]), row_of, *map(cells, names))
    return map(dict(zip(row_of, described, strict=True)).__getitem__, ids)


def _description(
    full_texts: dict[str, str],
    id: str,
    algorithm: str,
    problem: str | None,
    budget: int | None,
    fingerprints: str,
) -> Description:
    form, algorithm_id = stored.read_algorithm(algorithm)
    own_texts = {
        short: full for short, full in full_texts.items() if short in form.columns.values()
    }
    posed = stored.read_problem(problem) if problem else None
    return Description(id, form, algorithm_id, posed, budget, own_texts, json.loads(fingerprints))


def _cells(column: Any, rows: list[int]) -> list[Any]:
    taken = column.take(rows)
    return list((taken.dictionary_decode() if hasattr(taken, "dictionary") else taken).to_pylist())
