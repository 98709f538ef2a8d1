"""Keeps a journal to one fitness. `user_code` judges a function, and this makes the calls."""

import hashlib
import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from ssga_fast import user_code
from ssga_fast.genomes import as_text, unpack
from ssga_fast.optimizing.calling import Call
from ssga_fast.optimizing.evaluator import Evaluator
from ssga_fast.optimizing.journalled import JournalledSearch
from ssga_fast.optimizing.state import State
from ssga_fast.problems import Function, Problem

#: The probe picks its genomes from the best call and so many others, spread over the journal.
PROBE_CANDIDATES = 4096


@contextmanager
def verified(
    search: JournalledSearch, problem: Problem, evaluator: Evaluator, vouch: bool
) -> Iterator[bool]:
    """Refuses a journal that holds another fitness's scores, and notes this fitness in it.

    It yields whether the fitness is new to the journal. The block is where the calls are made,
    since a function that fills a cache or a log meanwhile is still the same function.
    """
    state, function = search.state(), problem.landscape
    must_check = state.has_scores and not vouch
    if search.journal.path is None:
        yield False
    elif isinstance(function, Function):
        fingerprint = function.identify()
        with user_code.own_changes(function, fingerprint):
            if must_check:
                genomes, scores = _stored_scores(state, evaluator, function)
                where, probe = search.journal.name, partial(_probe, evaluator)
                user_code.check_journal(
                    function, fingerprint, state.problems, genomes, scores, where, probe
                )
            yield _accept(search, fingerprint.text)
    else:
        digest = hashlib.sha256(json.dumps([problem.identity, None]).encode()).hexdigest()
        if must_check and digest not in state.problems:
            raise ValueError(
                f"{problem} is not the fitness that {search.journal.name} was written with. If it "
                "gives the same scores, say so once with vouch=True. Otherwise use another folder"
            )
        yield _accept(search, digest)


def _accept(search: JournalledSearch, fingerprint: str) -> bool:
    is_new = fingerprint not in search.state().problems
    if is_new:
        search.accept_problem(fingerprint)
    return is_new


def _stored_scores(
    state: State, evaluator: Evaluator, function: Function
) -> tuple[list[str], list[float]]:
    """Calls that worked, as the function saw and scored them, without a `Noisy` problem's noise."""
    engine, n = state.engine, state.settings.problem.n
    packed, fitness, _ = engine.history(0, engine.calls + engine.untold)
    fitness[list(state.errors)] = math.nan
    worked = np.flatnonzero(~np.isnan(fitness))
    numbers = set(worked[:: -(-len(worked) // PROBE_CANDIDATES)].tolist())
    if engine.best and not function.noisy:
        numbers.add(engine.best[0])
    genomes: list[str] = []
    scores: list[float] = []
    # A noisy function is probed on the last of these. A short journal has too few calls for that.
    for genome, estimates in state.estimates.items() if function.noisy else ():
        scores += [estimate.fitness for estimate in estimates if not estimate.error]
        genomes += [genome] * (len(scores) - len(genomes))
    for number in sorted(numbers):
        seen, added = evaluator.noise_of(Call(number, as_text(unpack(packed[number], n))))
        genomes.append(seen)
        scores.append(float(fitness[number]) - added)
    return genomes, scores


def _probe(evaluator: Evaluator, batch: NDArray[np.bool_]) -> list[float]:
    """Fresh scores of these genomes, and NaN for a call that failed twice.

    A function may fail now and then, as when a server is down, and still be the same one.
    """
    lacking = genomes = [as_text(genome) for genome in batch]
    fresh: dict[str, list[float]] = {genome: [] for genome in genomes}
    for _ in range(2):
        evaluator.add(map(Call, range(len(lacking)), lacking), with_noise=False)
        lacking = []
        for genome, fitness, error, _ in chain.from_iterable(evaluator.finish()):
            if error:
                lacking.append(genome)
            else:
                fresh[genome].append(fitness)
    return [fresh[genome].pop() if fresh[genome] else math.nan for genome in genomes]
