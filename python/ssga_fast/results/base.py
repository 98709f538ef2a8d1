"""What the results of searches and of takeovers both have."""

import os
from abc import abstractmethod
from typing import TYPE_CHECKING, Any, Self

from ssga_fast.analysis.dataset import Dataset
from ssga_fast.documents import Printable
from ssga_fast.documents.text import warn

if TYPE_CHECKING:
    import pandas as pd


class BaseResults(Printable):
    """The face that users see of a `Dataset`. Other modules of the package read `dataset`."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset

    @property
    def missing(self) -> int:
        """How many of the replicates that were asked for are not finished.

        Examples:
            >>> import ssga_fast as sg
            >>> sg.run("steady-state", "onemax:n=8", generations=1).missing
            0
        """
        return self.dataset.missing

    @property
    def provenance(self) -> dict[str, Any]:
        """The seed, the budget, the versions, and every configuration's resolved parameters.

        Examples:
            >>> import ssga_fast as sg
            >>> provenance = sg.run("steady-state", "onemax:n=8", generations=1, seed=7).provenance
            >>> provenance["seed"], provenance["parameters"][0]["mutation_rate"]
            (7, 0.125)
        """
        return self.dataset.provenance

    def select(self, **columns: Any) -> Self:
        """The rows of `runs` that have these values, as results of their own.

        Args:
            **columns: For any column of `runs`, a value or its text form, or a list, range or
                array of those allowed. `None` picks the rows that have none. The parameters of a
                wrapped problem are columns too.

        Raises:
            ValueError: For a name or a text that nothing here has. It lists those present.
            TypeError: For text in place of a number or a flag.

        Examples:
            >>> import ssga_fast as sg
            >>> algorithms = sg.grid(sg.SteadyState, replacement=["worst", "oldest"])
            >>> results = sg.run(algorithms, sg.OneMax(20), evaluations=100, replicates=5)
            >>> len(results.select(replacement="oldest", replicate=range(3)).runs)
            3
        """
        from ssga_fast.analysis import filtering

        records, outcomes, notes = filtering.select(self.dataset.records, columns)
        warn(notes)
        return type(self)(self.dataset.subset(records, tuple(outcomes)))

    def save(self, directory: str | os.PathLike[str]) -> None:
        """Stores the finished replicates as `out=` would have, for `load` or to be resumed.

        Args:
            directory: A new folder, or one that holds results of the same seed and budget.

        Examples:
            >>> import tempfile
            >>> import ssga_fast as sg
            >>> with tempfile.TemporaryDirectory() as folder:
            ...     sg.run("steady-state", "onemax:n=8", generations=1, replicates=3).save(folder)
            ...     len(sg.load(folder).runs)
            3
        """
        from ssga_fast import storage

        storage.save(directory, self.dataset.records, self.dataset.origin)

    @abstractmethod
    def summary(self) -> "pd.DataFrame": ...

    def __repr__(self) -> str:
        records, seed = self.dataset.records, self.dataset.origin.settings.seed
        counts = f"configurations={len(records):,}, runs={sum(map(len, records)):,}"
        missing = f", {self.missing:,} missing" if self.missing else ""
        return f"<{type(self).__name__}: {counts}{missing}, seed={seed}>"
