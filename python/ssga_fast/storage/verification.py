"""Tells whether a user's function or rule is still the one whose results a store holds."""

import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ssga_fast import check, foreign
from ssga_fast.genomes import as_text, unpack
from ssga_fast.problems import Function
from ssga_fast.records import Record, Rerun

#: After an edit, one replicate of each configuration is rerun, and then more for this long.
RERUN_SECONDS = 20.0
#: How many stored best genomes are scored again: if the code is known to be the same, and if not.
FEW_GENOMES, MANY_GENOMES = 4, 1024
#: The most replicates that share the batches of a vectorized function.
_LOCK_STEP = 256
#: `solved_at` is left out, since it depends on whether the optimum was known.
_COMPARED = (
    *("first", "best", "final_best", "final_mean", "online", "offline", "best_observed"),
    *("best_at", "evaluations", "genome", "taken_over", "steps"),
)
_TITLES = {"first": "its first genome scored {}, and now scores {}"}


def verify(
    code: Any,
    suspect: Sequence[Record],
    trusted: Sequence[Record],
    rerun: Rerun,
    directory: object,
) -> None:
    """Raises unless the present code would have given the stored results.

    Args:
        code: A `Function` or a custom rule.
        suspect: The records that it made under another fingerprint, or under none.
        trusted: Those that it made under the present one.
        rerun: Computes some replicates of a record with the present code, if it can.
    """
    inquiry = _Inquiry(code, rerun, directory)
    is_sure = not suspect and foreign.is_conclusive(code._fingerprint())
    if isinstance(code, Function):
        inquiry.compare_parameters([*suspect, *trusted])
        if code.noisy:
            if suspect:
                raise inquiry.refusal("its code or its data differ, and noise cannot be rerun")
            return
        inquiry.rescore([*suspect, *trusted], is_sure)
    if suspect:
        if not inquiry.repeat(suspect, RERUN_SECONDS):
            raise inquiry.refusal(
                "its code or its data differ, and to show that this is harmless the call must "
                "include a configuration that is stored"
            )
    elif not is_sure:
        any(inquiry.repeat([record], 0) for record in trusted)


@dataclass
class _Inquiry:
    code: Any
    rerun: Rerun
    directory: object

    def refusal(self, evidence: str) -> ValueError:
        is_function = isinstance(self.code, Function)
        what = "fitness function" if is_function else f"{self.code.family} rule"
        return ValueError(
            f"{what} {self.code.name!r} has changed since {self.directory} was written: "
            f"{evidence}; give it another name, or use another folder"
        )

    def compare_parameters(self, records: Iterable[Record]) -> None:
        """Under another optimum it would be stored a second time, beside its namesake."""
        for record in records:
            for name in "optimum", "noisy":
                stored, given = record.parameters.get(name), self.code._columns.get(name)
                if record.parameters["problem_kind"] == "function" and stored != given:
                    raise self.refusal(f"it had {name}={stored}, and now has {name}={given}")

    def rescore(self, records: Iterable[Record], is_sure: bool) -> None:
        """Scores some of the stored best genomes again."""
        fixed = [record for record in records if "online" not in record.blocks[0].rows]
        if not fixed:
            return
        packed, bests = (np.concatenate([r[name] for r in fixed]) for name in ("genome", "best"))
        rows = np.sort(np.unique(packed, axis=0, return_index=True)[1])
        rows = rows[:: -(-len(rows) // (FEW_GENOMES if is_sure else MANY_GENOMES))]
        genomes, stored = unpack(packed[rows], self.code.n), bests[rows]
        now = self.code._scorer()(genomes)
        differs = ~self._agree(stored, now)
        if is_sure or self.code.vectorized:
            # Single precision may round otherwise in a larger batch, or on another processor.
            differs &= ~np.isclose(stored, now, rtol=1e-5, atol=0)
        if differs.any():
            at = differs.argmax()
            genome = f"genome {check.quote(as_text(genomes[at]))}"
            if self.code._scorer()(genomes)[at] != now[at] and not self._rounding:
                raise ValueError(
                    f"fitness function {self.code.name!r} is not deterministic: it scores {genome} "
                    "differently each time; pass noisy=True, and use another folder"
                )
            raise self.refusal(f"{genome} scored {stored[at]}, and now scores {now[at]}")

    def repeat(self, records: Sequence[Record], seconds: float) -> bool:
        """Reruns a replicate of each record, then more until the time is up. Says if it ran any."""
        deadline = time.monotonic() + seconds
        waiting = [(record, self._stretches(record)) for record in records]
        repeated = 0
        while waiting and (repeated == 0 or time.monotonic() < deadline):
            is_first, turn, waiting = repeated == 0, waiting, []
            for record, stretches in turn:
                replicates = next(stretches, None)
                is_due = is_first or time.monotonic() < deadline
                if replicates and is_due and (again := self.rerun(record, replicates)):
                    self._compare(record, again)
                    repeated += 1
                    waiting.append((record, stretches))
        return repeated > 0

    def _stretches(self, record: Record) -> Iterator[range]:
        """All the stored replicates, in stretches that grow."""
        indices = record["replicate"]
        size = _LOCK_STEP if self._rounding else 1
        for run in np.split(indices, np.flatnonzero(np.diff(indices) != 1) + 1):
            left = range(int(run[0]), int(run[-1]) + 1)
            while left:
                yield left[:size]
                left, size = left[size:], size if self._rounding else 2 * size

    def _compare(self, stored: Record, again: Record) -> None:
        rows = np.searchsorted(stored["replicate"], again["replicate"])
        names = [n for n in _COMPARED if n in stored.blocks[0].rows and n in again.blocks[0].rows]
        differs = {
            name: ~self._agree(stored[name][rows], again[name]).reshape(len(rows), -1).all(axis=1)
            for name in names
        }
        diverged = np.any([*differs.values()], axis=0)
        # Where rounding decides a tie, a replicate takes another path with the very same code.
        if diverged.mean() <= (0.5 if self._rounding else 0):
            return
        row = diverged.argmax()
        name = next(name for name in names if np.asarray(differs[name])[row])
        title = _TITLES.get(name, f"{name} was {{}}, and is now {{}}")
        change = title.format(stored[name][rows[row]], again[name][row])
        algorithm = stored.parameters.get("algorithm") or stored.parameters["takeover"]
        raise self.refusal(
            f"in replicate {again['replicate'][row]} of {algorithm}, "
            + ("the best genome is another" if name == "genome" else change)
        )

    def _agree(self, stored: NDArray[Any], now: NDArray[Any]) -> NDArray[np.bool_]:
        if stored.dtype.kind != "f":
            return np.asarray(stored == now)
        # Another processor may round the last bits otherwise. Whole numbers are not rounded.
        is_whole = (stored == stored.round()) & (now == now.round())
        close = np.isclose(stored, now, rtol=1e-12, atol=0, equal_nan=True)
        agree = np.where(is_whole, stored == now, close)
        if not agree.all() and self._rounding:
            agree = np.isclose(stored, now, rtol=0, atol=self._rounding, equal_nan=True)
        return np.asarray(agree)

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
