"""What a replicate leaves behind: one schema for searches, and one for takeovers."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ssga_fast import _core

Trace = NDArray[np.float64]
#: A block's first replicate, its count of replicates, and its trace.
TracedNode = tuple[int, int, Trace]

#: The columns of every search that statistics can be made of.
METRICS = ("best", "best_at", "final_best", "final_mean", "evaluations")
#: The further columns of a search on a changing or noisy problem.
TRUTH = ("best_observed", "online", "offline")
#: Every metric that some problem has.
ALL_METRICS = (*METRICS, *TRUTH)
#: Those that algorithms can be ranked by.
RANKING_METRICS = (*ALL_METRICS, "success_rate")
#: The `stopped` column holds indices into this.
STOPPED = tuple(_core.STOPPED)
#: What every search's trace follows. Any measures come after these, and then any simulated time.
FITNESS_CURVES = ("best", "current_best", "current_mean")
#: The measures of a population that the engine has, beside which the user may bring others.
BUILT_IN_MEASURES = ("diversity", "distinct", "fixed", "fitness_sd")


@dataclass(frozen=True)
class Schema:
    #: The call that makes such records.
    call: str
    #: The columns that name a configuration.
    labels: tuple[str, ...]
    #: The columns that every block has.
    outcomes: tuple[str, ...]
    #: The outcomes that tell one run from another.
    signature: tuple[str, ...]
    #: Merges the traces of disjoint blocks, given in order. How they were cut does not matter.
    pool: Callable[[list[TracedNode]], Trace]

    def __reduce__(self) -> str:
        # A schema pickles as its name, so that `is` still tells the two apart.
        return "SEARCH" if self is SEARCH else "TAKEOVER"


def _pool_copies(nodes: list[TracedNode]) -> Trace:
    pooled = max((trace for *_, trace in nodes), key=np.size).copy()
    pooled[1] = 0
    for *_, trace in nodes:
        pooled[1, : trace.shape[1]] += trace[1]
    return pooled


#: A trace has rows for generation and evaluations, then the mean and the sum of squared deviations
#: of each curve. In `best_at` and `solved_at`, 0 stands for missing.
SEARCH = Schema(
    call="run",
    labels=("algorithm", "problem"),
    outcomes=("replicate", "first", *METRICS, "previous_best", "solved_at", "stopped", "genome"),
    signature=("first", "best", "final_best"),
    pool=_core.pool_traces,
)
#: A trace has the marked steps, and the copies then in the runs that had not ended.
TAKEOVER = Schema(
    call="simulate",
    labels=("takeover",),
    outcomes=("replicate", "taken_over", "steps", "unfinished"),
    signature=("taken_over", "steps"),
    pool=_pool_copies,
)
SCHEMAS = {schema.call: schema for schema in (SEARCH, TAKEOVER)}
