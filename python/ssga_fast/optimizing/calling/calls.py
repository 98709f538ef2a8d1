"""One call of a fitness, and the code that makes it, which is the same here and in a worker."""

import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ssga_fast.execution.errors import ErrorInTransit
from ssga_fast.problems import Function, Problem

Scorer = Callable[[NDArray[np.bool_]], NDArray[np.float64]]
#: A genome's fitness or what its call raised, and the seconds that the call took.
Score = tuple[float | BaseException, float]
#: A `Score` on its way back from a worker.
PackedScore = tuple[float | ErrorInTransit, float]


class Call(NamedTuple):
    """A genome to score, as digits, and a number by which its sender knows it."""

    number: int
    genome: str


class Outcome(NamedTuple):
    """How a call ended."""

    call: Call
    #: The fitness, or why there is none.
    result: float | BaseException
    seconds: float


def bits_of(genomes: list[str], n: int) -> NDArray[np.bool_]:
    """A 2-D batch from digits that are known to be sound."""
    return np.frombuffer("".join(genomes).encode(), np.uint8).reshape(-1, n) > ord("0")


def scorer_of(problem: Problem) -> Scorer:
    """Scores genomes as they are, since a search has repaired them already."""
    return problem.scorer() if isinstance(problem, Function) else problem.evaluate


def score(
    scorer: Scorer,
    genomes: list[str],
    failures: tuple[type[BaseException], ...] = (Exception,),
) -> list[Score]:
    """Scores these genomes as one batch. An exception among `failures` is returned, not raised."""
    batch, started = bits_of(genomes, len(genomes[0])), time.perf_counter()
    try:
        fitness = scorer(batch).tolist()
    except failures as error:
        if len(genomes) == 1:
            return [(error, time.perf_counter() - started)]
        # A batch fails as a whole, and only a call for each shows which genomes are at fault.
        return [score(scorer, [genome], failures)[0] for genome in genomes]
    seconds = (time.perf_counter() - started) / len(genomes)
    return [(each, seconds) for each in fitness]


def score_in_worker(problem: Problem, genomes: list[str]) -> list[PackedScore]:
    """`score`, where `sys.exit` fails a call like any exception, and errors can be sent back."""
    return [
        (result if isinstance(result, float) else ErrorInTransit.packed(result), seconds)
        for result, seconds in score(scorer_of(problem), genomes, (Exception, SystemExit))
    ]


def unpacked(scores: list[PackedScore]) -> list[Score]:
    return [
        (result if isinstance(result, float) else result.unpacked(), seconds)
        for result, seconds in scores
    ]
