"""What the results of searches and of takeovers both have."""

import os
from abc import ABC, abstractmethod
from dataclasses import asdict, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from ssga_fast.analysis.text import warn
from ssga_fast.labels import plural
from ssga_fast.records import Origin, Record, Request, Stopping, count_missing

if TYPE_CHECKING:
    import pandas as pd


class BaseResults(ABC):
    def __init__(self, records: list[Record], origin: Origin) -> None:
        self._records = [record for record in records if record.blocks]
        self._origin = origin
        #: The algorithms or takeovers before any `select`, by which plots keep their colours.
        self._among = list(
            dict.fromkeys(r.parameters[origin.settings.schema.labels[0]] for r in records)
        )
        #: What the results that these were selected from lack, where it may be theirs.
        self._source_missing = 0
        #: The outcomes by which these rows were selected.
        self._picked_by: list[str] = []

    @cached_property
    def missing(self) -> int:
        """How many of the replicates that were asked for are not finished.

        Examples:
            >>> import ssga_fast as sg
            >>> sg.run("steady-state", "onemax:n=8", generations=1).missing
            0
        """
        return count_missing(self._records, self._origin.requests)

    @property
    def provenance(self) -> dict[str, Any]:
        """The seed, the budget, the versions, and every configuration's resolved parameters.

        Examples:
            >>> import ssga_fast as sg
            >>> provenance = sg.run("steady-state", "onemax:n=8", generations=1, seed=7).provenance
            >>> provenance["seed"], provenance["parameters"][0]["mutation_rate"]
            (7, 0.125)
        """
        origin = self._origin
        settings = {k: v for k, v in asdict(origin.settings).items() if k != "call"}
        return {
            **({"seed": origin.settings.seed} if origin.settings.is_takeover else settings),
            "package_version": origin.package_version,
            "stream_version": origin.stream_version,
            "parameters": [
                record.parameters
                | _own_rule(record, origin)
                | {"replicates": len(record.finished())}
                for record in self._records
            ],
        }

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

        records, outcomes, notes = filtering.select(self._records, columns)
        warn(notes)
        subset = self._subset(records, whole=not outcomes)
        subset._picked_by += [name for name in outcomes if name != "replicate"]
        return subset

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

        storage.save(directory, self._records, self._origin)

    @abstractmethod
    def summary(self) -> "pd.DataFrame": ...

    def __repr__(self) -> str:
        runs, seed = sum(map(len, self._records)), self._origin.settings.seed
        missing = f", {self.missing:,} missing" if self.missing else ""
        counts = f"configurations={len(self._records):,}, runs={runs:,}{missing}"
        return f"<{type(self).__name__}: {counts}, seed={seed}>"

    def __str__(self) -> str:
        """The table that the command line prints."""
        sections = self._sections() if self._finished else []
        notes = dict.fromkeys(self._caveats + (self._notes() if self._finished else []))
        return "\n\n".join([self._headline(), *sections, "\n".join(notes)]).rstrip()

    def _repr_html_(self) -> str:
        from ssga_fast.analysis import display

        return display.paragraphs([self._headline(), *self._caveats]) + (
            self._html() if self._finished else ""
        )

    @abstractmethod
    def _sections(self) -> list[str]: ...

    def _notes(self) -> list[str]:
        """What is printed beneath the sections."""
        return []

    def _html(self) -> str:
        from ssga_fast.analysis import display

        return display.to_html(self.summary())

    @property
    def _caveats(self) -> list[str]:
        """What every view of these results must say."""
        caveats = []
        if self.missing:
            caveats.append(
                f"These results are incomplete: they lack {plural(self.missing, 'replicate')}."
            )
        elif self._source_missing:
            lack = plural(self._source_missing, "replicate")
            caveats.append(f"These rows are selected from incomplete results, which lack {lack}.")
        if self._picked_by:
            outcomes = " and ".join(dict.fromkeys(self._picked_by))
            caveats.append(
                f"These rows were selected by {outcomes}, which biases their statistics."
            )
        return caveats

    def _headline(self) -> str:
        settings, counts = self._origin.settings, [len(r) for r in self._finished] or [0]
        fewest = f"{min(counts):,} to " * (min(counts) < max(counts))
        text = f"{plural(len(self._finished), 'configuration')} x "
        text += fewest + plural(max(counts), "replicate")
        if any(_own_rule(record, self._origin) for record in self._finished):
            text += _stopping_text({record.description.stopping for record in self._finished})
        else:
            rule = settings.evaluations, settings.generations, settings.target, settings.stagnation
            text += _stopping_text({rule})
        return f"{text}; seed {settings.seed}, stream version {self._origin.stream_version}."

    def _subset(self, records: list[Record], whole: bool = True) -> Self:
        """Results for these records. Unless they are `whole`, no row counts as missing."""
        kept = [record.description.id for record in records if whole]
        requests = [
            Request(dict.fromkeys(id for id in kept if id in ids), wanted)
            for ids, wanted in self._origin.requests
        ]
        subset = type(self)(records, replace(self._origin, requests=requests))
        subset._among, subset._picked_by = self._among, list(self._picked_by)
        subset._source_missing = self._source_missing
        # Nothing tells whether a missing row would have been selected, unless its parameters do.
        if self.missing and not (whole and self._all_started):
            subset._source_missing = self.missing
        return subset

    @cached_property
    def _all_started(self) -> bool:
        """Whether every configuration that was asked for has some rows."""
        present = {record.description.id for record in self._records}
        return all(ids.keys() <= present for ids, _ in self._origin.requests)

    @cached_property
    def _finished(self) -> list[Record]:
        """The records without their interrupted rows."""
        return [record for record in map(Record.finished, self._records) if record.blocks]


def _own_rule(record: Record, origin: Origin) -> dict[str, Any]:
    """A problem's budget and target, where they are not those of the call."""
    description, settings = record.description, origin.settings
    if settings.is_takeover or description.stopping == settings.stopping(description.n):
        return {}
    return {"stopping": description.stopping._asdict()}


def _stopping_text(rules: set[Stopping] | set[tuple[Any, ...]]) -> str:
    if len(rules) > 1:
        return ", each problem with its own budget or target"
    evaluations, generations, target, stagnation = rules.pop()
    text = ""
    if isinstance(evaluations, str):
        text = f" of {evaluations} evaluations"
    elif evaluations is not None:
        text = " of " + plural(evaluations, "evaluation")
    elif generations is not None:
        text = " of " + plural(generations, "generation")
    stops = [f"at {target}"] * (target is not None)
    if stagnation is not None:
        stops.append(f"after {plural(stagnation, 'generation')} without a better best")
    return text + (f", stopping {' or '.join(stops)}" if stops else "")
