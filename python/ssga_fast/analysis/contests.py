"""Groups records into contests: the algorithms that are compared with each other on a problem."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, reduce
from typing import Any

import numpy as np

from ssga_fast import check
from ssga_fast.analysis import frames
from ssga_fast.analysis.metrics import check_metric, why_unknown
from ssga_fast.analysis.samples import Sample, named
from ssga_fast.documents.text import few
from ssga_fast.labels import plural
from ssga_fast.problems.nk import PER_REPLICATE
from ssga_fast.records import Record
from ssga_fast.values import Form

#: One column of `runs`, or several.
Columns = str | Sequence[str] | None


@dataclass(frozen=True, eq=False)
class Contest:
    """Algorithms on one problem, within one value of each of the `by` columns."""

    #: The problem, without its instance where instances are pooled.
    form: Form
    #: The `by` columns, and their values here.
    within: dict[str, Any]
    #: By the algorithm's text form.
    samples: dict[str, Sample]
    #: What a reader must know of how the samples were made comparable.
    notes: list[str] = field(default_factory=list)
    #: The labels for each set of algorithms. Contests share this, since most have the same set.
    known_labels: dict[tuple[str, ...], list[str]] = field(default_factory=dict)

    @property
    def problem(self) -> str:
        """The problem's label."""
        return self.form.label

    @property
    def first(self) -> Sample:
        """One of the samples, for the facts of the problem."""
        return next(iter(self.samples.values()))

    @cached_property
    def labels(self) -> list[str]:
        """What sets each algorithm apart from the others here."""
        if (algorithms := tuple(self.samples)) not in self.known_labels:
            self.known_labels[algorithms] = list(named(self.samples))
        return self.known_labels[algorithms]

    @property
    def name(self) -> str:
        return f"{self.problem} with {describe(self.within)}" if self.within else self.problem

    @property
    def heading(self) -> str:
        """The name, and what it does not say of the problem."""
        parameters, facts = self.first.parameters, []
        if "format" in parameters:
            facts += [parameters["format"], plural(self.first.problem.n, "bit")]
        if self.first.sign < 0:
            facts.append("minimised")
        return f"{self.name} ({', '.join(facts)})" if facts else self.name

    def parameters_of(self, sample: Sample) -> dict[str, Any]:
        """A sample's parameters, under the problem's name here, which may pool its instances."""
        return sample.parameters | {"problem": self.problem}

    def has(self, metric: str) -> bool:
        return all(sample.has(metric) for sample in self.samples.values())


def describe(within: dict[str, Any]) -> str:
    return ", ".join(f"no {k}" if v is None else f"{k}={v}" for k, v in within.items())


def column_names(argument: str, given: Columns, records: Sequence[Record]) -> list[str]:
    """The parameters that an argument names, each once."""
    if given is not None and not isinstance(given, Iterable):
        raise TypeError(f"{argument} must be one or more columns, not {check.quote(given)}")
    names = [given] if isinstance(given, str) else list(() if given is None else given)
    known = frames.parameter_names(records) if names else []
    return list(dict.fromkeys(check.choice(f"column for {argument}", n, known) for n in names))


def contests_of(
    records: Sequence[Record], over: str | None = None, by: Columns = None
) -> list[Contest]:
    """The contests, in the order of the records. `over="instance"` pools a problem's instances."""
    names = column_names("by", by, records)
    if over is not None:
        check.choice("over", over, ["instance"])
        if records and not any("instance" in record.parameters for record in records):
            raise ValueError('over="instance" needs problems with an instance, such as NK')
        if over in names:
            raise ValueError('over="instance" pools what by="instance" keeps apart; give one')
    groups: dict[tuple[Any, ...], dict[str, Sample]] = {}
    without_instance = cache(lambda form: form.without("instance"))
    for record in records:
        parameters, problem = record.parameters, record.description.problem.form
        pooled = over is not None and isinstance(parameters.get("instance"), int)
        if pooled:
            problem = without_instance(problem)
        group = groups.setdefault((problem, *map(parameters.get, names)), {})
        group.setdefault(parameters["algorithm"], Sample([], pooled)).records.append(record)
    known_labels: dict[tuple[str, ...], list[str]] = {}
    contests = (
        Contest(problem, dict(zip(names, values, strict=True)), samples, [], known_labels)
        for (problem, *values), samples in groups.items()
    )
    return [shared for contest in contests for shared in _on_shared(contest)]


def by_within(contests: Iterable[Contest]) -> list[list[Contest]]:
    """The contests for each value of the `by` columns."""
    groups: dict[tuple[Any, ...], list[Contest]] = {}
    for contest in contests:
        groups.setdefault(tuple(contest.within.values()), []).append(contest)
    return list(groups.values())


def algorithms_of(contests: Iterable[Contest]) -> dict[str, Sample]:
    """Every algorithm in the contests, with one of its samples."""
    return {name: sample for contest in contests for name, sample in contest.samples.items()}


def records_of(contests: Iterable[Contest]) -> Iterator[Record]:
    return (record for c in contests for sample in c.samples.values() for record in sample.records)


def _on_shared(contest: Contest) -> list[Contest]:
    """The contest on the landscapes that all its algorithms met, since some are far easier."""
    samples, first = contest.samples.values(), contest.first
    if not first.pooled and first.parameters.get("instance") != PER_REPLICATE:
        return [contest]
    if all(np.array_equal(sample.units, first.units) for sample in samples):
        return [contest]
    shared = reduce(np.intersect1d, (sample.units for sample in samples))
    met = len(np.unique(np.concatenate([sample.units for sample in samples])))
    if len(shared) == 0:
        note = "No instance was run by every algorithm, so "
        if not first.pooled:
            return [replace(contest, notes=[note + "their order may be that of their instances."])]
        apart = contests_of(list(records_of([contest])), by=list(contest.within))
        return [replace(each, notes=[note + "instances are not pooled."]) for each in apart]

    def cut(sample: Sample) -> Sample:
        counted = np.isin(sample.units, shared)
        if not sample.pooled:
            return replace(sample, counted=counted)
        return Sample([sample.records[at] for at in np.flatnonzero(counted)], pooled=True)

    note = f"Only the instances that every algorithm has are counted: {len(shared):,} of {met:,}."
    kept = {algorithm: cut(sample) for algorithm, sample in contest.samples.items()}
    return [replace(contest, samples=kept, notes=[note] if len(shared) < met else [])]


def with_metric(contests: list[Contest], metric: str | None) -> tuple[list[Contest], list[str]]:
    """The contests in which a metric is known, and a note if that is not all of them."""
    if not contests:
        raise ValueError("there are no finished replicates")
    if metric is None:
        return contests, []
    check_metric(metric, records_of(contests))
    kept = [contest for contest in contests if contest.has(metric)]
    lacking = list(dict.fromkeys(c.problem for c in contests if not c.has(metric)))
    if not kept:
        raise ValueError(f"{lacking[0]} {why_unknown(metric)}")
    note = f"Left out, as {metric} is not known there: {few(lacking)}."
    return kept, [note] if lacking else []
