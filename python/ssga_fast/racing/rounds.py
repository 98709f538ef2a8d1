"""Runs replicates a few at a time, for the calls that decide from them what to run next."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ssga_fast.algorithms import Algorithm
from ssga_fast.api import StrPath, run
from ssga_fast.records import Record
from ssga_fast.results import Results


class Rounds:
    """Calls of `run` that share a seed and all other options, and the sum of what they found."""

    def __init__(
        self, problems: Any, seed: int | None, out: StrPath | None, **options: Any
    ) -> None:
        self._problems, self._options = problems, options
        # A fitness may change the working directory between two rounds.
        self._out = None if out is None else Path(out).expanduser().absolute()
        #: Once a round has run, this is the seed that was drawn or stored.
        self.seed = seed
        #: By the algorithm's label, and then by the problem's id.
        self.records: dict[str, dict[str, Record]] = {}

    def run(self, algorithms: Sequence[Algorithm], replicates: range, folder: str = "") -> Results:
        """Runs these replicates, and stores them in a `folder` of `out`, if that was given."""
        results = run(
            algorithms,
            self._problems,
            replicates=replicates,
            seed=self.seed,
            out=None if self._out is None else self._out / folder,
            **self._options,
        )
        self.seed = results.dataset.origin.settings.seed
        return results

    def add(self, results: Results) -> None:
        """Adds the replicates of one round to `records`."""
        for record in results.dataset.finished:
            own = self.records.setdefault(record.parameters["algorithm"], {})
            description = record.description
            known = own.setdefault(description.problem.id, Record(description, []))
            known.blocks.extend(record.blocks)
