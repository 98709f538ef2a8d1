"""A part: some blocks as one Parquet file, with a row for each replicate."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from ssga_fast import collector
from ssga_fast.records import SEARCH, STOPPED, TRUTH, Block, Description, Record, Settings, Stopping
from ssga_fast.storage import format_1, matrices

_METADATA_KEY = b"ssga_fast"
#: In these columns 0 means missing, which Parquet has a null for.
_NULL_FOR_ZERO = ("best_at", "solved_at")
#: The fields of a description that the column `facts` holds.
_FACTS = (
    *("algorithm_id", "problem_id", "problem_names", "n", "minimize", "every", "noisy"),
    *("stopping", "fingerprints"),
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
        columns["goal"] = pa.array([d.goal for d in descriptions], pa.float64()).take(owner)
        improvements = {
            first + row: matrix
            for first, block in zip(firsts, blocks, strict=False)
            for row, matrix in enumerate(block.rows.get("improvements", ()))
        }
        columns["improvements"] = matrices.encode(improvements, len(owner))
    traces = {first: block.trace for first, block in zip(firsts, blocks, strict=False)}
    columns |= {
        "parameters": shared([json.dumps(d.parameters) for d in descriptions]),
        "facts": shared([json.dumps({k: getattr(d, k) for k in _FACTS}) for d in descriptions]),
        "configuration": shared([d.id for d in descriptions]),
        "trace": matrices.encode(traces, len(owner)),
    }
    initials = {d.parameters["initial"]: d.long_initial for d in descriptions if d.long_initial}
    table, sink = pa.table(columns), pa.BufferOutputStream()
    repeated = [*schema.labels, "stopped", "budget", "goal", "parameters", "facts", "configuration"]
    # In Arrow's own pool, the first writer's pages take longer to clear than a small part to write.
    pool = pa.system_memory_pool()
    with pq.ParquetWriter(
        sink, table.schema, compression="zstd", use_dictionary=repeated, memory_pool=pool
    ) as file:
        file.write_table(table)
        file.add_key_value_metadata({_METADATA_KEY: json.dumps(metadata | {"initial": initials})})
    return bytes(sink.getvalue())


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


@collector.paused()
def decode(content: bytes, metadata: dict[str, Any], settings: Settings) -> list[Record]:
    """The records of a part of any format, as today's release would have made them."""
    # Arrow's own threads would hang in a forked child.
    table = pq.ParquetFile(pa.BufferReader(content)).read(use_threads=False)
    columns = {name: table[name].combine_chunks() for name in table.column_names}
    if metadata["format_version"] == 1:
        columns |= format_1.lacking_columns(settings, table.num_rows)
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
    for start, stop, description in zip(
        starts, [*starts[1:], table.num_rows], described, strict=True
    ):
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
        record.blocks.append(Block(block, traces[start]))
    return list(records.values())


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
    absent: list[Any] = [None] * len(rows)
    budgets, goals = (
        _cells(columns[name], rows) if name in columns else absent for name in ("budget", "goal")
    )
    each = zip(row_of, _json_cells(columns["parameters"], rows), budgets, goals, strict=True)
    if metadata["format_version"] == 1:
        described = [format_1.describe(*cells, settings) for cells in each]
    else:
        described = []
        for cells, facts in zip(each, _json_cells(columns["facts"], rows), strict=True):
            facts["problem_names"] = tuple(facts["problem_names"])
            facts["stopping"] = Stopping(*facts["stopping"])
            facts["long_initial"] = metadata["initial"].get(cells[1].get("initial"))
            described.append(Description(*cells, settings.schema, **facts))
    return map(dict(zip(row_of, described, strict=True)).__getitem__, ids)


def _json_cells(column: Any, rows: list[int]) -> list[Any]:
    # Parsed as one list, the cells share the strings of their keys.
    return list(json.loads(f"[{','.join(_cells(column, rows))}]"))


def _cells(column: Any, rows: list[int]) -> list[Any]:
    taken = column.take(rows)
    return list((taken.dictionary_decode() if hasattr(taken, "dictionary") else taken).to_pylist())
