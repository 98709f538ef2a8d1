"""A part: some blocks as one Parquet file, with a row for each replicate."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from ssga_fast.records import METRICS, STOPPED, Block, Description, Record

_METADATA_KEY = b"ssga_fast"
_LABELS = ("algorithm", "problem", "takeover")
_SEARCH = ("replicate", "first", *METRICS)
_TAKEOVER = ("replicate", "taken_over", "steps")


def encode(records: Sequence[Record], metadata: dict[str, Any]) -> bytes:
    blocks = [block for record in records for block in record.blocks]
    owner = np.repeat(np.arange(len(records), dtype=np.int32), [len(r) for r in records])

    def shared(values: list[Any]) -> Any:
        """A column with one text for each record."""
        texts = pa.array(values, pa.string()).dictionary_encode()
        return texts.take(owner)

    def joined(name: str) -> NDArray[Any]:
        return np.concatenate([block.rows[name] for block in blocks])

    labels = [name for name in _LABELS if name in records[0].parameters]
    columns = {name: shared([record.parameters[name] for record in records]) for name in labels}
    if "takeover" in labels:
        columns |= {name: joined(name) for name in _TAKEOVER}
    else:
        solved_at = joined("solved_at")
        columns |= {name: joined(name) for name in _SEARCH} | {
            "solved_at": pa.array(solved_at, mask=solved_at == 0),
            "stopped": pa.DictionaryArray.from_arrays(joined("stopped"), STOPPED[:2]),
            "genome": _genomes(blocks),
            "budget": pa.array([r.description.budget for r in records], pa.int64()).take(owner),
            "goal": pa.array([r.description.goal for r in records], pa.float64()).take(owner),
            "improvements": _matrices(
                {
                    first + row: matrix
                    for first, block in _by_first_row(blocks).items()
                    for row, matrix in enumerate(block.rows.get("improvements", ()))
                },
                len(owner),
            ),
        }
    traces = {first: block.trace for first, block in _by_first_row(blocks).items()}
    columns |= {
        "parameters": shared([json.dumps(record.parameters) for record in records]),
        "configuration": shared([record.description.id for record in records]),
        "trace": _matrices(traces, len(owner)),
    }
    table = pa.table(columns, metadata={_METADATA_KEY: json.dumps(metadata)})
    sink = pa.BufferOutputStream()
    repeated = [*labels, "stopped", "budget", "goal", "parameters", "configuration"]
    pq.write_table(table, sink, compression="zstd", use_dictionary=repeated)
    return bytes(sink.getvalue())


def _by_first_row(blocks: Sequence[Block]) -> dict[int, Block]:
    return dict(zip(_offsets([len(block) for block in blocks]).tolist(), blocks, strict=False))


def _offsets(lengths: Any) -> NDArray[np.int64]:
    return np.concatenate([[0], np.cumsum(lengths)]).astype(np.int64)


def _genomes(blocks: Sequence[Block]) -> Any:
    genomes = [block.rows["genome"] for block in blocks]
    lengths = np.repeat([g.shape[1] for g in genomes], [len(g) for g in genomes])
    buffers = _offsets(lengths), np.concatenate([g.reshape(-1) for g in genomes])
    return pa.Array.from_buffers(
        pa.large_binary(), len(lengths), [None, *map(pa.py_buffer, buffers)]
    )


def _matrices(by_row: dict[int, Any], rows: int) -> Any:
    """A column of lists of lists, which is null but in these rows."""
    heights = np.zeros(rows, np.int64)
    heights[list(by_row)] = [len(matrix) for matrix in by_row.values()]
    widths = np.repeat([matrix.shape[1] for matrix in by_row.values()], heights[heights > 0])
    values = np.concatenate([np.empty(0), *(matrix.reshape(-1) for matrix in by_row.values())])
    inner = pa.LargeListArray.from_arrays(_offsets(widths), values)
    return pa.LargeListArray.from_arrays(_offsets(heights), inner, mask=pa.array(heights == 0))


def _read_matrices(column: Any) -> dict[int, NDArray[np.float64]]:
    outer, inner = column.offsets.to_numpy(), column.values.offsets.to_numpy()
    values = column.values.values.to_numpy()
    return {
        row: values[inner[outer[row]] : inner[outer[row + 1]]].reshape(
            outer[row + 1] - outer[row], -1
        )
        for row in np.flatnonzero(np.diff(outer)).tolist()
    }


def metadata_of(content: bytes) -> dict[str, Any]:
    return dict(json.loads(pq.read_metadata(pa.BufferReader(content)).metadata[_METADATA_KEY]))


def decode(content: bytes) -> list[Record]:
    # Arrow's own threads would hang in a forked child.
    table = pq.ParquetFile(pa.BufferReader(content)).read(use_threads=False)
    column = {name: table[name].combine_chunks() for name in table.column_names}
    takeover = "takeover" in column
    names = _TAKEOVER if takeover else _SEARCH
    rows = {name: column[name].to_numpy(zero_copy_only=False) for name in names}
    if not takeover:
        rows["solved_at"] = column["solved_at"].fill_null(0).to_numpy()
        codes = np.array([*map(STOPPED.index, column["stopped"].dictionary.to_pylist())], np.int8)
        rows["stopped"] = codes[column["stopped"].indices.to_numpy()]
        _, offsets, genomes = column["genome"].buffers()
        offsets, genomes = np.frombuffer(offsets, np.int64), np.frombuffer(genomes, np.uint8)
        improvements = _read_matrices(column["improvements"])

    traces = _read_matrices(column["trace"])
    records: dict[str, Record] = {}
    for start, stop in zip(traces, [*traces, table.num_rows][1:], strict=True):
        block = {name: values[start:stop] for name, values in rows.items()}
        if not takeover:
            block["genome"] = genomes[offsets[start] : offsets[stop]].reshape(stop - start, -1)
            if start in improvements:
                each = map(improvements.__getitem__, range(start, stop))
                block["improvements"] = np.fromiter(each, object)
        if (id := column["configuration"][start].as_py()) not in records:
            parameters = json.loads(column["parameters"][start].as_py())
            facts = [] if takeover else [column[name][start].as_py() for name in ("budget", "goal")]
            records[id] = Record(Description(id, parameters, *facts), [])
        records[id].blocks.append(Block(block, traces[start]))
    return list(records.values())
