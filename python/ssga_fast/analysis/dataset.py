"""The records behind some results, with what every view must say of them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from ssga_fast.labels import plural
from ssga_fast.records import Origin, Record, Request, Stopping, count_missing
from ssga_fast.values import Form


@dataclass(frozen=True, eq=False)
class Dataset:
    """The replicates of some searches or takeovers. Tables, plots and reports all start here."""

    #: A record for each configuration that has any rows, interrupted rows included.
    records: list[Record]
    origin: Origin
    #: The algorithms or takeovers before any selection. Plots keep their colours by these.
    among: list[Form]
    #: The replicates that the results lacked from which these were selected, if they may be theirs.
    source_missing: int = 0
    #: The outcomes, such as `solved`, by which these rows were selected.
    selected_by: tuple[str, ...] = ()

    @classmethod
    def from_records(cls, records: list[Record], origin: Origin) -> Self:
        """The dataset of a call or a store. A record may have no rows yet."""
        among = dict.fromkeys(record.description.algorithm for record in records)
        return cls([record for record in records if record.blocks], origin, list(among))

    @cached_property
    def finished(self) -> list[Record]:
        """The records without their interrupted rows. Every statistic is made of these."""
        return [record for record in map(Record.finished, self.records) if record.blocks]

    @cached_property
    def missing(self) -> int:
        """How many of the replicates that were asked for are not finished."""
        return count_missing(self.records, self.origin.requests)

    def subset(self, records: list[Record], outcomes: tuple[str, ...] = ()) -> Self:
        """The dataset of some of the records.

        `outcomes` are the columns by which rows were picked from within them. The rows that were
        passed over for that reason do not count as missing.
        """
        kept = [] if outcomes else [record.description.id for record in records]
        requests = [
            Request(dict.fromkeys(id for id in kept if id in ids), wanted)
            for ids, wanted in self.origin.requests
        ]
        # Nothing tells whether a missing row would have been selected, unless its parameters do.
        is_unsure = self.missing and (outcomes or not self._has_every_configuration)
        return replace(
            self,
            records=records,
            origin=replace(self.origin, requests=requests),
            source_missing=self.missing if is_unsure else self.source_missing,
            selected_by=(*self.selected_by, *(name for name in outcomes if name != "replicate")),
        )

    @cached_property
    def _has_every_configuration(self) -> bool:
        present = {record.description.id for record in self.records}
        return all(ids.keys() <= present for ids, _ in self.origin.requests)

    @property
    def caveats(self) -> list[str]:
        """What every view must say: that rows are missing, or were picked by their outcome."""
        caveats = []
        if self.missing:
            lack = plural(self.missing, "replicate")
            caveats.append(f"These results are incomplete: they lack {lack}.")
        elif self.source_missing:
            lack = plural(self.source_missing, "replicate")
            caveats.append(f"These rows are selected from incomplete results, which lack {lack}.")
        if self.selected_by:
            names = " and ".join(dict.fromkeys(self.selected_by))
            caveats.append(f"These rows were selected by {names}, which biases their statistics.")
        return caveats

    @property
    def headline(self) -> str:
        """A sentence with the size of the study, its budget and its seed."""
        settings, counts = self.origin.settings, [len(r) for r in self.finished] or [0]
        replicates = plural(max(counts), "replicate")
        if min(counts) < max(counts):
            replicates = f"{min(counts):,} to {replicates}"
        rules = {settings.rule}
        if any(map(self._has_own_stopping, self.finished)):
            rules = {record.description.problem.stopping for record in self.finished}
        stopping = ", each problem with its own budget or target"
        if len(rules) == 1:
            stopping = _stopping_text(rules.pop())
        return (
            f"{plural(len(self.finished), 'configuration')} x {replicates}{stopping}; "
            f"seed {settings.seed}, stream version {self.origin.stream_version}."
        )

    @property
    def provenance(self) -> dict[str, Any]:
        """The settings, the versions, and each configuration's parameters, as plain data."""
        origin = self.origin
        return {
            "seed": origin.settings.seed,
            **({} if origin.settings.is_takeover else origin.settings.rule._asdict()),
            "package_version": origin.package_version,
            "stream_version": origin.stream_version,
            "parameters": list(map(self._provenance_of, self.records)),
        }

    def _provenance_of(self, record: Record) -> dict[str, Any]:
        parameters = dict(record.parameters)
        if self._has_own_stopping(record):
            parameters["stopping"] = record.description.problem.stopping._asdict()
        return parameters | {"replicates": len(record.finished())}

    def _has_own_stopping(self, record: Record) -> bool:
        """Whether a record's problem has another budget or target than the call gave."""
        settings = self.origin.settings
        if settings.is_takeover:
            return False
        problem = record.description.problem
        return problem.stopping != settings.rule.at(problem.n)


def _stopping_text(rule: Stopping) -> str:
    """What ends a replicate, as words that follow "10 replicates"."""
    evaluations, generations, target, stagnation = rule
    budget = ""
    if isinstance(evaluations, str):
        budget = f" of {evaluations} evaluations"
    elif evaluations is not None:
        budget = " of " + plural(evaluations, "evaluation")
    elif generations is not None:
        budget = " of " + plural(generations, "generation")
    stops = [] if target is None else [f"at {target}"]
    if stagnation is not None:
        stops.append(f"after {plural(stagnation, 'generation')} without a better best")
    return f"{budget}, stopping {' or '.join(stops)}" if stops else budget
