"""Parquet columns of lists of lists, in which some rows have a matrix and the rest are null."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray


def offsets(lengths: Any) -> NDArray[np.int64]:
    """Where each of these lengths starts when they are laid end to end, and where the last ends."""
    return np.concatenate([[0], np.cumsum(lengths)]).astype(np.int64)


def encode(by_row: dict[int, Any], rows: int) -> Any:
    heights = np.zeros(rows, np.int64)
    heights[list(by_row)] = [len(matrix) for matrix in by_row.values()]
    widths = np.repeat([matrix.shape[1] for matrix in by_row.values()], heights[heights > 0])
    values = np.concatenate([np.empty(0), *(matrix.reshape(-1) for matrix in by_row.values())])
    inner = pa.LargeListArray.from_arrays(offsets(widths), values)
    return pa.LargeListArray.from_arrays(offsets(heights), inner, mask=pa.array(heights == 0))


def decode(column: Any) -> dict[int, NDArray[np.float64]]:
    outer, inner = column.offsets.to_numpy(), column.values.offsets.to_numpy()
    values, heights = column.values.values.to_numpy(), np.diff(outer)
    rows = np.flatnonzero(heights)
    places = np.column_stack([rows, inner[outer[rows]], inner[outer[rows + 1]], heights[rows]])
    return {
        row: values[start:stop].reshape(height, -1) for row, start, stop, height in places.tolist()
    }
