"""Decides whether a store's work and a user's present code may be mixed.

The fingerprint says whether the code is the same, the probe scores stored genomes again, and a
rerun shows that an edit is harmless. docs/topics/functions.md has the table of outcomes.
"""

import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ssga_fast import _core
from ssga_fast.genomes import unpack
from ssga_fast.operators.custom import CustomMeasure
from ssga_fast.problems import Function
from ssga_fast.records import Record, Recording, Rerun, final_column
from ssga_fast.records.record import by_configuration
from ssga_fast.storage.code_versions import CodeVersions, Work
from ssga_fast.user_code import Fingerprint, UserCode, probes
from ssga_fast.user_code.callables import shown
from ssga_fast.values import fraction_count

#: How long stored replicates may be rerun for.
RERUN_SECONDS = 20.0
#: How many stored genomes the probe scores again.
PROBED_GENOMES = 4
#: The most replicates that share the batches of a vectorized function.
_LOCK_STEP = 256
#: `solved_at` is left out, since it depends on whether the optimum was known.
_COMPARED = (
    *("first", "best", "final_best", "final_mean", "online", "offline", "best_observed"),
    *("best_at", "evaluations", "genome", "taken_over", "steps"),
)
_WORDING = {
    "first": "its first genome scored {}, and now scores {}",
    "genome": "the best genome is another",
}


def check_code(
    code: UserCode,
    fingerprint: str,
    versions: CodeVersions,
    rerun: Rerun,
    directory: object,
    vouch: bool,
    seed: int,
) -> None:
    """Raises unless `code` would have given what a folder holds of it, and notes that it would."""
    if not vouch and (stored := versions.work(code.code_key)):
        _Verification(code, rerun, directory, seed).run(Fingerprint.parse(fingerprint), stored)
    versions.note_verified(code.code_key, fingerprint)


class _Stored(NamedTuple):
    """The best genome of a stored replicate, as the function was given it."""

    genome: NDArray[np.bool_]
    epoch: int
    score: float
    #: The score that the run itself saw, which differs under noise or change.
    observed: float


@dataclass
class _Verification:
    code: UserCode
    rerun: Rerun
    directory: object
    seed: int

    def run(self, fingerprint: Fingerprint, stored: list[Work]) -> None:
        compared = [(work, fingerprint.compare(work.fingerprints)) for work in stored]
        names = list(dict.fromkeys(name for _, found in compared for name in found.changed))
        self._change = f"{probes.what_changed(names)}; " if names else ""
        if isinstance(self.code, Function):
            records = self._records(stored)
            self._compare_settings(self.code, records)
            if self.code.noisy and names:
                raise self._refusal("noise cannot be rerun to show that this is harmless")
            if self.code.noisy:
                return self._probe_noisy(self.code, records)
            self._probe(self.code, records)
        deadline = time.monotonic() + RERUN_SECONDS
        edited = self._records(work for work, found in compared if found.changed)
        if obstacle := self._repeat(edited, deadline, must_finish=True):
            raise self._refusal(f"to show that this is harmless, {obstacle}")
        self._repeat(
            self._records(work for work, found in compared if not found.is_known), deadline
        )
        return None

    def _records(self, stored: Iterable[Work]) -> list[Record]:
        """One record for each configuration, with each replicate that the code had a part in."""
        kept = Recording((self.code.name,) if isinstance(self.code, CustomMeasure) else ())
        joined = by_configuration(record for work in stored for record in work.records).values()
        return [
            Record(record.description, blocks).coalesced()
            for record in joined
            if (blocks := [block.only(kept) for block in record.blocks if block.has(kept)])
        ]

    def _refusal(self, evidence: str) -> ValueError:
        return probes.refusal(self.code.title, self.directory, self._change + evidence)

    def _compare_settings(self, function: Function, records: Iterable[Record]) -> None:
        """Raises if `optimum` or `noisy` differs, which would store two problems of one name."""
        for record in records:
            for name in "optimum", "noisy":
                stored, given = record.parameters.get(name), function.cells.get(name)
                if record.parameters["problem_kind"] == "function" and stored != given:
                    raise self._refusal(f"it had {name}={stored}, and now has {name}={given}")

    def _chosen(self, function: Function, records: Sequence[Record]) -> list[_Stored]:
        """The best stored genome, and others from all over the store.

        A noisy function's are all chosen by their place, since its best score is a lucky one.
        """
        if not records:
            return []
        scores = np.concatenate([record["best"] for record in records])
        rows = np.flatnonzero(np.isfinite(scores) | (not function.noisy))
        places = np.linspace(0, len(rows) - 1, PROBED_GENOMES).round().astype(int)
        chosen = rows[places].tolist() if len(rows) else []
        if not function.noisy:
            chosen[1] = int(scores.argmin() if function.minimize else scores.argmax())
        ends = np.cumsum([len(record) for record in records])
        found = []
        for row in dict.fromkeys(chosen):
            index = int(ends.searchsorted(row, side="right"))
            found.append(_stored(function, records[index], row - ends[index], self.seed))
        return found

    def _probe(self, function: Function, records: Sequence[Record]) -> None:
        for genome, epoch, stored, observed in self._chosen(function, records):
            score = function.scorer(epoch)
            if self._agree(stored, now := score(genome[None])[0]):
                continue
            # Under noise or change, the engine repairs a genome again to find its true fitness.
            is_repaired_again = function.repair and not np.isnan(observed)
            if is_repaired_again and self._agree(stored, function.evaluate(genome, epoch)):
                continue
            if not self._agree(now, score(genome[None])[0]):
                raise ValueError(
                    f"{function.title} is not deterministic: it scores genome {shown(genome)} "
                    "differently each time; pass noisy=True, and use another folder"
                )
            raise self._refusal(probes.other_score(genome, stored, now))

    def _probe_noisy(self, function: Function, records: Sequence[Record]) -> None:
        if not (chosen := self._chosen(function, records)):
            return
        chosen = (chosen * PROBED_GENOMES)[:PROBED_GENOMES]
        means, observed = np.array([(one.score, one.observed) for one in chosen]).T

        def score_each() -> NDArray[np.float64]:
            return np.array([function.evaluate(one.genome, one.epoch) for one in chosen])

        if (fresh := probes.has_left_means(means, observed, score_each, RERUN_SECONDS)) is not None:
            at = np.abs(fresh - means).argmax()
            example = probes.other_score(chosen[at].genome, means[at], fresh[at])
            raise self._refusal(f"on average {example}, which is more than its noise explains")

    def _repeat(
        self, records: Sequence[Record], deadline: float, must_finish: bool = False
    ) -> str | None:
        """Reruns the records in turn, a few replicates at a time, and raises at any difference.

        Returns what kept it from rerunning them all, if anything did.
        """
        too_long = f"all its stored work would have to be rerun within {RERUN_SECONDS:g} s"
        started, done, total = time.monotonic(), 0.0, sum(_work(r).sum() for r in records)
        waiting = [(record, self._stretches(record)) for record in records]
        for record, stretches in waiting:
            if (replicates := next(stretches, None)) is None:
                continue
            spent, left = time.monotonic() - started, deadline - time.monotonic()
            # Once compiling no longer dominates, the pace shows whether there is any hope.
            is_hopeless = spent > RERUN_SECONDS / 5 and spent * (total - done) > 10 * left * done
            if left <= 0 or (must_finish and is_hopeless):
                return too_long
            if (again := self.rerun(record, replicates, left)) is None:
                if must_finish:
                    return f"the call must include {record.description.title}, which is stored"
                continue
            if again.blocks:
                self._compare(record, again)
            if len(again) < len(replicates):
                return too_long
            done += _work(again).sum()
            waiting.append((record, stretches))
        return None

    def _stretches(self, record: Record) -> Iterator[range]:
        """All the stored replicates, in ranges that grow."""
        indices = record["replicate"]
        size = _LOCK_STEP if self._rounding else 1
        for consecutive in np.split(indices, np.flatnonzero(np.diff(indices) != 1) + 1):
            left = range(int(consecutive[0]), int(consecutive[-1]) + 1)
            while left:
                yield left[:size]
                left, size = left[size:], size if self._rounding else 2 * size

    def _compare(self, stored: Record, again: Record) -> None:
        rows = np.searchsorted(stored["replicate"], again["replicate"])
        columns = again.blocks[0].rows.keys() & stored.blocks[0].rows.keys()
        differs = {
            name: ~self._repeats(stored[name][rows], again[name]).reshape(len(rows), -1).all(axis=1)
            for name in (*_COMPARED, *map(final_column, stored.measures))
            if name in columns
        }
        diverged = np.any([*differs.values()], axis=0)
        # Where rounding decides a tie, a replicate takes another path with the very same code.
        if diverged.mean() <= (0.5 if self._rounding else 0):
            return
        row = diverged.argmax()
        name = next(name for name in differs if np.asarray(differs[name])[row])
        wording = _WORDING.get(name, f"{name} was {{}}, and is now {{}}")
        change = wording.format(stored[name][rows[row]], again[name][row])
        replicate = f"replicate {again['replicate'][row]} of {stored.description.title}"
        raise self._refusal(f"in {replicate}, {change}")

    def _agree(self, stored: float, now: float) -> bool:
        """Whether two scores of one genome are equal but for rounding."""
        return (
            bool(probes.same_score(self.code, stored, now)) or abs(stored - now) <= self._rounding
        )

    def _repeats(self, stored: NDArray[Any], now: NDArray[Any]) -> Any:
        """Whether a rerun's outcomes are the stored ones. Only their last bits may differ."""
        if stored.dtype.kind != "f":
            return stored == now
        if self._rounding:
            return np.isclose(stored, now, rtol=0, atol=self._rounding, equal_nan=True)
        is_whole = (stored == stored.round()) & (now == now.round())
        close = np.isclose(stored, now, rtol=1e-12, atol=0, equal_nan=True)
        return np.where(is_whole, stored == now, close)

    @cached_property
    def _rounding(self) -> float:
        """How far a vectorized function's scores move with the size of the batch, as BLAS's do."""
        function = self.code
        if not (isinstance(function, Function) and function.vectorized):
            return 0.0
        generator = np.random.default_rng(0)
        genomes = generator.random((64, function.n)) < np.linspace(0.05, 0.95, 64)[:, None]
        try:
            whole = function.evaluate(genomes)
            pieces = np.split(genomes, [*range(1, 20), *range(20, 64, 3)])
            apart = np.concatenate([*map(function.evaluate, pieces)])
        except Exception:
            # It need not take genomes that its runs never meet.
            return 0.0
        finite = np.isfinite(whole) & np.isfinite(apart)
        moved = np.abs(whole[finite] - apart[finite]).max(initial=0)
        is_rounding = moved <= 1e-4 * np.abs(whole[finite]).max(initial=0)
        return 8 * float(moved) if is_rounding else 0.0


def _stored(function: Function, record: Record, row: int, seed: int) -> _Stored:
    genome, problem = unpack(record["genome"][[row]], function.n)[0], record.description.problem
    # A changing problem's `best` is of the epoch in which the run ended.
    epoch = (int(record["evaluations"][row]) - 1) // problem.every if problem.every else 0
    if fraction := problem.own_form.at("fraction"):
        # `Changing` hides a mask in the genome, and does not tell the function of the epoch.
        flips, cycle = fraction_count(fraction, function.n), problem.own_form.at("cycle")
        replicate = int(record["replicate"][row])
        genome = genome ^ _core.change_mask(seed, replicate, function.n, flips, cycle, epoch)
        epoch = 0
    return _Stored(genome, epoch, record["best"][row], record["best_observed"][row])


def _work(record: Record) -> NDArray[Any]:
    """The evaluations of each replicate, or the steps of a takeover's."""
    return record["evaluations" if "evaluations" in record.blocks[0].rows else "steps"]
