"""Digests of everything that a run returns, and the problem files that the pinned runs read."""

import functools
import hashlib
import random
import tempfile
from pathlib import Path

import numpy as np
import ssga_fast as sg

RUN_COLUMNS = ["replicate", "best", "best_at", "final_best", "final_mean", "evaluations"]
TRACED = ["best", "current_best", "current_mean", "diversity"]


def digest(columns):
    data = b"".join(np.nan_to_num(np.asarray(c, float), nan=-1).tobytes() for c in columns)
    return hashlib.sha256(data).hexdigest()[:16]


def columns_of(results, improvements=False):
    """The rows, genomes, trace and, if they were recorded, improvements of `run`."""
    runs, trace = results.runs, results.trace
    traced = [name + end for name in TRACED if name in trace for end in ("", "_se")]
    columns = [
        *(runs[name].to_numpy(float, na_value=np.nan) for name in RUN_COLUMNS),
        runs.solved_at.fillna(0),
        runs.stopped == "target",
        results.genomes,
        *(trace[name] for name in ("generation", "evaluations", *traced)),
    ]
    if improvements:
        columns += [results.improvements[name] for name in ("replicate", "evaluation", "best")]
    return columns


def takeover_columns(results, takeovers):
    """The rows of `simulate`, and the growth curves of these takeovers."""
    growths = [results[one].growth().select_dtypes("number") for one in takeovers]
    return [results.runs.steps, results.runs.taken_over, *growths]


def distinct(rng, n, count):
    """`count` different numbers below n. Only `random()` repeats in every version of Python."""
    picked = {}
    while len(picked) < count:
        picked[int(rng.random() * n)] = None
    return list(picked)


def clause(rng, n, length):
    literals = [(v + 1) * (-1) ** (rng.random() < 0.5) for v in distinct(rng, n, length)]
    return " ".join(map(str, [*literals, 0]))


def edge_list(weigh, degree=3):
    """A writer of `degree` x n edges, each of which weighs `weigh` of a uniform draw."""

    def lines(rng, n):
        edges = [(*distinct(rng, n, 2), weigh(rng.random())) for _ in range(degree * n)]
        return [f"{n} {len(edges)}", *(f"{i + 1} {j + 1} {weight}" for i, j, weight in edges)]

    return lines


def tables(widest):
    """A writer of n / 2 subfunctions, of 1 to `widest` variables."""

    def lines(rng, n):
        written = [f"{n} {n // 2}"]
        for size in (1 + i % widest for i in range(n // 2)):
            written.append(" ".join(map(str, [size, *distinct(rng, n, size)])))
            written += [f'"{row:0{size}b}" {rng.random() - 0.3!r}' for row in range(2**size)]
        return written

    return lines


@functools.cache
def file_problem(write, n, format=None):
    """The problem in the file whose lines are `write(rng, n)`."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "problem"
        path.write_text("\n".join([*write(random.Random(1), n), ""]))
        return sg.read_problem(path, format)


def changes(bits):
    """A fitness of one genome or of a batch: how often neighbouring bits differ."""
    return np.count_nonzero(bits[..., 1:] != bits[..., :-1], axis=-1) - 0.25 * bits[..., 0]
