"""Tells the engine which takeover to simulate, and says what that will cost."""

import json

from ssga_fast import _core
from ssga_fast.algorithms import Takeover


def job(takeover: Takeover, seed: int, replicates: range) -> _core.Job:
    extra = {"random_start": takeover.start == "random", "seed": seed}
    extra["selection"] = takeover.selection.parameters
    text = json.dumps(takeover._description | extra)
    return _core.takeover_job(text, replicates.start, replicates.stop)


def seconds(takeover: Takeover) -> float | None:
    size, columns = takeover.population, takeover._columns
    entrants: int = columns.get("selection_size", 2)
    # The nearer selection is to neutral drift, the more generations a takeover needs.
    pressure: float = 2 * columns.get("selection_p", 1) - 1 if entrants > 1 else 0
    drifts = not str(takeover.replacement).startswith("worst")
    generations = size.bit_length() / (max(pressure, 1 / size) if drifts else 1)
    entrants += columns.get("replacement_size", 0)
    return 1e-9 * (100 + size * generations * entrants / 5)


def job_bytes(takeover: Takeover) -> int:
    return 32 * takeover.population


def job_sizes(takeover: Takeover) -> tuple[int, int]:
    # Vector lanes idle while a job's last replicates end.
    return 512, 2**20


def inline(takeover: Takeover) -> bool:
    return False
