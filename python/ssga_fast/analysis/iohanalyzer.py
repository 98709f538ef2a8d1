"""Writes results in IOHprofiler's format, which IOHanalyzer and iohinspector read."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ssga_fast.analysis import tables
from ssga_fast.genomes import unpack
from ssga_fast.problems.built_in import PER_REPLICATE
from ssga_fast.records import Record

#: The release of IOHexperimenter whose layout this follows.
LAYOUT_VERSION = "0.3.5"


def write(records: Sequence[Record], directory: str | os.PathLike[str]) -> None:
    tables.require_improvements(records)
    root = Path(directory)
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
        index = json.dumps(_index(record, problem, data))
        (folder / f"IOHprofiler_f{problem}.json").write_text(index, encoding="ascii")


def _data(record: Record) -> str:
    lines = []
    for matrix, evaluations in zip(record["improvements"], record["evaluations"], strict=True):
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
    columns = (instances, record["evaluations"], record["best_at"], record["best"], genomes)
    runs = [
        {"instance": instance, "evals": evaluations, "best": {"evals": at, "y": y, "x": x}}
        for instance, evaluations, at, y, x in zip(*(c.tolist() for c in columns), strict=True)
    ]
    return {
        "version": LAYOUT_VERSION,
        "suite": "ssga_fast",
        "function_id": problem,
        "function_name": parameters["problem"],
        "maximization": not parameters.get("minimize", False),
        "algorithm": {"name": parameters["algorithm"], "info": parameters["algorithm_kind"]},
        "attributes": ["evaluations", "raw_y"],
        "scenarios": [{"dimension": parameters["n"], "path": data, "runs": runs}],
    }
