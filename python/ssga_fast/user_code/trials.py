"""A trial run of a plain Python operator on made-up steps, to see whether its answers repeat."""

import hashlib
from typing import Any

import numpy as np

from ssga_fast.user_code.rules import Rule, VariationStep

#: The calls of one trial. It is a prime, so that a counter's short cycle does not come round.
CALLS = 101
#: A trial's population has at most this many members, and bits in all.
MOST_MEMBERS, MOST_BITS = 1000, 10**7


def trial(rule: Rule, population: int, bits: int, state: int, member_state: int) -> bytes:
    """A digest of all that a rule returns, writes and raises in a short run on OneMax.

    Each child replaces the oldest member, whatever the rule says, and `progress` goes from 0 to 1.
    The user's fitness is not called, since it may be slow.
    """
    generator, digest = np.random.default_rng(0), hashlib.sha256()
    size = max(1, min(population, MOST_MEMBERS, MOST_BITS // bits))
    genomes = generator.integers(2, size=(size, bits), dtype=bool)
    fitness, births = genomes.sum(axis=1, dtype=float), np.arange(size)
    younger = (births + 1) % size
    younger[-1] = -1
    states: dict[str, Any] = {
        "state": np.zeros(state),
        "member_state": np.zeros((size, member_state)),
    }
    for call in range(CALLS):
        oldest, parents = call % size, tuple(generator.integers(size, size=2).tolist())
        child = np.where(generator.random(bits) < 0.5, genomes[parents[0]], genomes[parents[1]])
        states["child_state"] = states["member_state"][parents[0]].copy()
        shown = {"genomes": genomes, "fitness": fitness, "births": births, "younger": younger}
        shown |= {"random": generator.random(rule.draws), "child": child}
        fields = {name: _read_only(array) for name, array in shown.items()} | states
        if rule.step_type is VariationStep:
            fields["child"] = child
        fields |= {"oldest": oldest, "parents": parents, "child_fitness": float(child.sum())}
        fields |= {"evaluations": size + call, "progress": (size + call) / (size + CALLS)}
        try:
            answer = rule.call(rule.step_type(*map(fields.get, rule.step_type._fields)))
        except (Exception, SystemExit) as error:
            # The run reports the error, if it meets it.
            answer = type(error).__name__
        digest.update(str(answer).encode() if np.isscalar(answer) else b"")
        for written in child, *states.values():
            digest.update(written.tobytes())
        genomes[oldest], fitness[oldest], births[oldest] = child, child.sum(), size + call
        states["member_state"][oldest] = states["child_state"]
        younger[oldest - 1] = oldest
        younger[oldest] = -1
    return digest.digest()


def _read_only(array: Any) -> Any:
    view = array.view()
    view.flags.writeable = False
    return view
