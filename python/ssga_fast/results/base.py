"""What both kinds of results have."""

import os
from abc import ABC, abstractmethod
from dataclasses import asdict, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from ssga_fast.labels import plural
from ssga_fast.records import Origin, Record, Request

if TYPE_CHECKING:
    import pandas as pd


class BaseResults(ABC):
    def __init__(self, records: list[Record], origin: Origin) -> None:
        self._records = [record for record in records if record.blocks]
        self._origin = origin

    @cached_property
    def missing(self) -> int:
        """How many of the replicates that were asked for are not finished."""
        finished = {record.description.id: record["replicate"] for record in self._finished}
        missing: dict[str, int] = {}
        for ids, wanted in self._origin.requests:
            for id in ids:
                at = finished.get(id, np.empty(0)) - wanted.start
                inside = (at >= 0) & (at < wanted.stop - wanted.start) & (at % wanted.step == 0)
                missing[id] = max(missing.get(id, 0), len(wanted) - int(inside.sum()))
        return sum(missing.values())

    def __repr__(self) -> str:
        runs, seed = sum(map(len, self._records)), self._origin.settings.seed
        missing = f", {self.missing:,} missing" if self.missing else ""
        counts = f"configurations={len(self._records):,}, runs={runs:,}{missing}"
        return f"<{type(self).__name__}: {counts}, seed={seed}>"

    def __str__(self) -> str:
        """The table that the command line prints."""
        return "\n\n".join(
            [self._headline(), *(self._sections() if self._finished else [])]
        ).rstrip()

    @abstractmethod
    def _sections(self) -> list[str]: ...

    def _headline(self) -> str:
        settings, counts = self._origin.settings, [len(r) for r in self._finished] or [0]
        text = plural(len(self._finished), "configuration") + " x "
        text += f"{min(counts):,} to " * (min(counts) < max(counts)) + plural(
            max(counts), "replicate"
        )
        if settings.evaluations is not None:
            text += " of " + plural(settings.evaluations, "evaluation")
        if settings.generations is not None:
            text += " of " + plural(settings.generations, "generation")
        if settings.target is not None:
            text += f", stopping at {settings.target}"
        return f"{text}; seed {settings.seed}, stream version {self._origin.stream_version}."

    def _repr_html_(self) -> str:
        import html

        table = self.summary().to_html(index=False, max_rows=60)
        return f"<p>{html.escape(repr(self))}</p>{table}"

    @abstractmethod
    def summary(self) -> "pd.DataFrame": ...

    def _subset(self, records: list[Record], whole: bool = True) -> Self:
        """Results for these records. Unless they are `whole`, no row counts as missing."""
        kept = [record.description.id for record in records if whole]
        requests = [
            Request(dict.fromkeys(id for id in kept if id in ids), wanted)
            for ids, wanted in self._origin.requests
        ]
        return type(self)(records, replace(self._origin, requests=requests))

    @cached_property
    def _finished(self) -> list[Record]:
        """The records without their interrupted rows."""
        return [record for record in map(Record.finished, self._records) if record.blocks]

    @property
    def provenance(self) -> dict[str, Any]:
        """The seed, the budget, the versions, and every configuration's resolved parameters."""
        origin = self._origin
        settings = asdict(origin.settings)
        return {
            **({"seed": origin.settings.seed} if origin.settings.is_takeover else settings),
            "package_version": origin.package_version,
            "stream_version": origin.stream_version,
            "parameters": [
                record.parameters | {"replicates": len(record.finished())}
                for record in self._records
            ],
        }

    def save(self, directory: str | os.PathLike[str]) -> None:
        """Stores the finished replicates as `out=` would have, for `load` or to be resumed."""
        from ssga_fast import storage

        for record in self._finished:
            record.require_whole("saved")
        storage.save(directory, self._finished, self._origin)
