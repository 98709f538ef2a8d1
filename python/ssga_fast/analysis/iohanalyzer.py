"""Writes results in IOHprofiler's format, which IOHanalyzer and iohinspector read."""

import json
import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ssga_fast.analysis import frames
from ssga_fast.genomes import unpack
from ssga_fast.labels import plural
from ssga_fast.problems.nk import PER_REPLICATE
from ssga_fast.records import Record

#: The release of IOHexperimenter whose layout this follows.
LAYOUT_VERSION = "0.3.5"


def write(records: Sequence[Record], directory: str | os.PathLike[str]) -> None:
    frames.require_improvements(records)
    for record in records:
        _require_exportable(record)
    root = Path(directory).expanduser()
    if root.exists() and any(root.iterdir()):
        raise FileExistsError(f"{root} is not empty; export to a new folder")
    # Labels are users' text, so files are named by number.
    algorithms: dict[str, int] = {}
    problems: dict[str, int] = {}
    for record in records:
        parameters = record.parameters
        algorithm = algorithms.setdefault(parameters["algorithm"], len(algorithms) + 1)
        problem = problems.setdefault(parameters["problem"], len(problems) + 1)
        folder = root / f"algorithm-{algorithm}"
        data = f"data_f{problem}/IOHprofiler_f{problem}_DIM{parameters['n']}.dat"
        (folder / data).parent.mkdir(parents=True)
        (folder / data).write_text(_data(record), encoding="ascii")
        index = json.dumps(_index(record, problem, data), allow_nan=False)
        (folder / f"IOHprofiler_f{problem}.json").write_text(index, encoding="ascii")


def _require_exportable(record: Record) -> None:
    """The format holds one finite best for each run, and the rising path to it."""
    description = record.description
    if description.problem.every is not None:
        raise ValueError(
            f"{description.parameters['problem']} changes, and IOHprofiler's format cannot hold a "
            "best that falls; select the other problems, or export results.improvements as CSV"
        )
    ends = [matrix[1, -1] if matrix.size else np.nan for matrix in record["improvements"]]
    if lacking := sum(not math.isfinite(end) for end in ends):
        raise ValueError(
            f"in {plural(lacking, 'run')} of {description.title} the best fitness is infinite or "
            "unknown, which IOHanalyzer cannot read; give infeasible genomes a finite penalty, or "
            "select the other configurations"
        )


def _data(record: Record) -> str:
    lines = []
    for matrix, evaluations in zip(record["improvements"], record["evaluations"], strict=True):
        # Readers know a new run by its evaluation 1, so that is written even if it is infinite.
        points = {int(at): best for at, best in matrix.T.tolist()}
        # The format closes a run with its last evaluation.
        points.setdefault(evaluations, float(matrix[1, -1]))
        lines += ["evaluations raw_y\n", *(f"{at} {best!r}\n" for at, best in points.items())]
    return "".join(lines)


def _index(record: Record, problem: int, data: str) -> dict[str, Any]:
    parameters = record.parameters
    genomes = unpack(record["genome"], parameters["n"]).astype("u1")
    # Readers keep an instance in 16 bits.
    apart = parameters.get("instance") == PER_REPLICATE
    instances = record["replicate"] % 2**16 if apart else np.ones(len(record), int)
    # Under noise, the path ends at the best true fitness evaluated, not at the genome returned.
    best_at, best = np.array([matrix[:, -1] for matrix in record["improvements"]]).T
    known = np.where(record["best"] == best, genomes.shape[1], 0)
    columns = (instances, record["evaluations"], best_at.astype(np.int64), best, genomes, known)
    runs = [
        {"instance": instance, "evals": evaluations, "best": {"evals": at, "y": y, "x": x[:n]}}
        for instance, evaluations, at, y, x, n in zip(*(c.tolist() for c in columns), strict=True)
    ]
    return {
        "version": LAYOUT_VERSION,
        "suite": "ssga_fast",
        "function_id": problem,
        "function_name": parameters["problem"],
        "maximization": not record.description.problem.minimize,
        "algorithm": {"name": parameters["algorithm"], "info": parameters["algorithm_kind"]},
        "attributes": ["evaluations", "raw_y"],
        "scenarios": [{"dimension": parameters["n"], "path": data, "runs": runs}],
    }
