"""Tells the simulator which takeover to run, and says what that will cost."""

import json

from ssga_fast import _core
from ssga_fast.algorithms import Algorithm, Takeover
from ssga_fast.execution import spec
from ssga_fast.operators import (
    KillTournament,
    Replacement,
    ReplaceWorst,
    Tournament,
)
from ssga_fast.operators.custom import custom_operators
from ssga_fast.operators.custom_base import CustomOperator

#: Built-in rules always end a run, but a user's rule or a whole algorithm need not. This is their
#: cap, unless one is given.
CUSTOM_GENERATIONS = 1000
_NO_CAP = 2**63 - 1
#: What an algorithm does without in a takeover, so that a child is a copy of its first parent.
_NO_VARIATION = {
    **dict.fromkeys(("crossover", "mutation", "hypermutation", "immigrants")),
    "reevaluate": "never",
}


def job(takeover: Takeover, seed: int, replicates: range) -> _core.Job:
    fields = {
        "copies": takeover.copies,
        "start": takeover.start,
        "advantage": takeover.advantage,
        "max_steps": max_steps(takeover),
        "seed": seed,
    }
    if takeover.algorithm:
        fields["algorithm"] = _without_variation(takeover.algorithm)
        make_job = _core.algorithm_takeover_job
    else:
        fields |= _rules(takeover)
        make_job = _core.takeover_job
    code = {family: rule.prepare(1) for family, rule in _custom_rules(takeover).items()}
    return make_job(json.dumps(fields), replicates.start, replicates.stop, **code)


def _custom_rules(takeover: Takeover) -> dict[str, CustomOperator]:
    """The operators of the user's that a takeover calls, by family."""
    operators = custom_operators(takeover)
    return {family: each for family, each in operators.items() if family not in _NO_VARIATION}


def max_steps(takeover: Takeover) -> int:
    """The steps after which a run is reported as unfinished."""
    may_not_end = takeover.algorithm or _custom_rules(takeover)
    usual = CUSTOM_GENERATIONS * takeover.population if may_not_end else _NO_CAP
    return takeover.max_steps or usual


def _without_variation(algorithm: Algorithm) -> spec.Spec:
    return spec.algorithm_spec(algorithm, bits=1) | _NO_VARIATION


def _rules(takeover: Takeover) -> spec.Spec:
    assert takeover.selection is not None
    scheme: spec.Spec = {"kind": "generational"}
    if isinstance(takeover.replacement, Replacement):
        scheme = {"kind": "steady-state", "replacement": spec.operator(takeover.replacement)}
    selection = spec.selection(takeover.selection, takeover.population)
    return {"population": takeover.population, "scheme": scheme, "selection": selection}


def _in_lanes(takeover: Takeover) -> bool:
    """Whether its replicates run side by side, one in each vector lane."""
    return isinstance(takeover.replacement, Replacement) and not _custom_rules(takeover)


def needs_gil(takeover: Takeover) -> bool:
    return any(rule.needs_gil for rule in _custom_rules(takeover).values())


def job_sizes(takeover: Takeover) -> tuple[int, int]:
    """The fewest and the most replicates that make an efficient job."""
    # Lanes idle while a job's last replicates end.
    return 512 if _in_lanes(takeover) else 1, 2**20


def seconds(takeover: Takeover) -> float | None:
    """A guess at one replicate's time, where one can be made."""
    size, selection, replacement = takeover.population, takeover.selection, takeover.replacement
    if _custom_rules(takeover) or not isinstance(selection, Tournament):
        return None
    # The nearer selection is to neutral drift, the more generations a takeover needs.
    pressure = 2 * selection.p - 1 if selection.size > 1 else 0
    drifts = not isinstance(replacement, ReplaceWorst)
    generations = size.bit_length() / (max(pressure, 1 / size) if drifts else 1)
    entrants = selection.size + (replacement.size if isinstance(replacement, KillTournament) else 0)
    steps = min(size * generations, takeover.max_steps or _NO_CAP)
    return 1e-9 * (100 + steps * (entrants if _in_lanes(takeover) else 2) / 5)


def job_bytes(takeover: Takeover) -> int:
    """The memory of a running job."""
    if takeover.algorithm:
        one_bit = {"algorithm": _without_variation(takeover.algorithm), "bits": 1}
        run = {
            "budget": {"generations": 1},
            "stop_at_goal": False,
            "improvements": False,
            "seed": 0,
        }
        return _core.Experiment(
            json.dumps(one_bit | run | {"noisy_function": False})
        ).replicate_bytes
    # A custom rule needs real members and their indexes. Lanes need a byte each, and two tables.
    return (200 if _custom_rules(takeover) else 40) * takeover.population
