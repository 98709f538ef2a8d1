"""What is known of a configuration before it runs. It is plain data, which a store keeps."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, cast

from ssga_fast.operators.mutation import BitFlip, flip_probability
from ssga_fast.problems import Problem
from ssga_fast.records.rebuilding import rebuild
from ssga_fast.records.schema import METRICS, SEARCH, TAKEOVER, TRUTH, Schema
from ssga_fast.records.stopping import Stopping
from ssga_fast.values import Form


@dataclass(frozen=True)
class ProblemDescription:
    """A problem under one stopping rule. All the algorithms that ran on it share this."""

    #: The same exactly for one problem under one budget and target.
    id: str
    #: The problem's form, before anything was added to tell it from another of its name.
    own_form: Form
    n: int
    stopping: Stopping
    minimize: bool = False
    #: The fitness that counts as solved.
    goal: float | None = None
    #: The evaluations between changes, if the problem changes.
    every: int | None = None
    noisy: bool = False
    #: For a problem file, its name with ever more of its folders, as in `b/1.cnf`, `a/b/1.cnf`.
    longer_names: tuple[str, ...] = ()
    #: A form with a longer label, if another problem of the same results has the same own form.
    distinct_form: Form | None = None

    @property
    def form(self) -> Form:
        """The form that results show. No other problem among them has its label."""
        return self.distinct_form or self.own_form

    @property
    def label(self) -> str:
        return self.form.label

    @cached_property
    def forms(self) -> tuple[Form, ...]:
        """The problem's own form, and then one for each longer name of its file."""
        own = self.own_form
        renamed = (replace(own.innermost, head=name) for name in self.longer_names)
        return own, *map(own.with_innermost, renamed)

    @property
    def names(self) -> tuple[str, ...]:
        """The labels of `forms`."""
        return tuple(form.label for form in self.forms)

    @property
    def observed(self) -> bool:
        """Whether the fitness that the algorithm observes can differ from the true one."""
        return self.noisy or self.every is not None


@dataclass(frozen=True)
class Description:
    """One configuration: an algorithm on a problem, or a takeover, which has no problem."""

    #: A digest of all that decides its results within one folder.
    id: str
    #: The algorithm, or the takeover.
    algorithm: Form
    algorithm_id: str = ""
    #: `None` for a takeover. Code that has only searches reads `problem`.
    posed: ProblemDescription | None = None
    #: The evaluations that a replicate may spend.
    budget: int | None = None
    #: The text that each digest in the label stands for, such as long initial genomes.
    full_texts: Mapping[str, str] = field(default_factory=dict)
    #: For each function or operator of the user's, the fingerprint of its code, if that is known.
    fingerprints: Mapping[str, str | None] = field(default_factory=dict)
    #: The algorithm, the problem and any measures of the user's; or the takeover. Stores and
    #: pickles do not keep them.
    values: tuple[Any, ...] = field(default=(), compare=False, repr=False)

    def __getstate__(self) -> dict[str, Any]:
        # Results must pickle even where their functions do not.
        return vars(self) | {"values": ()}

    @property
    def schema(self) -> Schema:
        return TAKEOVER if self.posed is None else SEARCH

    @property
    def problem(self) -> ProblemDescription:
        """The problem of a search."""
        assert self.posed is not None, "a takeover has no problem"
        return self.posed

    @cached_property
    def parameters(self) -> dict[str, Any]:
        """The labels, then the algorithm's parameters, then the problem's, as columns of `runs`."""
        algorithm = self.algorithm
        if self.posed is None:
            return {"takeover": algorithm.label, **algorithm.columns}
        problem = self.posed.form
        columns = {
            "algorithm": algorithm.label,
            "problem": problem.label,
            "algorithm_kind": algorithm.kind,
            **algorithm.columns,
            "problem_kind": problem.kind,
            **problem.columns,
        }
        mutation = algorithm.at("mutation")
        if mutation and mutation.kind == BitFlip.kind:
            # A rate such as 2/n becomes a number only on a problem.
            columns["mutation_rate"] = flip_probability(mutation.at("rate"), self.posed.n)
        return columns

    @property
    def title(self) -> str:
        """What a message calls it."""
        label = self.algorithm.label
        return label if self.posed is None else f"{label} on {self.posed.label}"

    @property
    def observed(self) -> bool:
        """Whether it has the columns of a changing or noisy problem."""
        return self.posed is not None and self.posed.observed

    @property
    def metrics(self) -> tuple[str, ...]:
        """The columns of a search that statistics can be made of, apart from its measures."""
        if not self.observed:
            return METRICS
        return *(name for name in METRICS if name != "best_at"), *TRUTH

    @property
    def default_metric(self) -> str:
        """What ranks a search, unless the user says otherwise."""
        # A changing problem's `best` depends on where the run ends.
        if self.problem.every is not None:
            return "offline"
        # Runs that stop at a target all end near it, so only their time tells them apart.
        return "best" if self.problem.stopping.target is None else "evaluations"

    def value(self) -> Any:
        """The algorithm, or the takeover.

        Raises:
            ValueError: If only a store describes it, and it needs something that no store holds.
        """
        return self.values[0] if self.values else rebuild(self.algorithm, self.full_texts)

    def problem_value(self) -> Problem:
        """The problem of a search. It raises as `value` does."""
        problem = self.values[1] if self.values else rebuild(self.problem.own_form, {})
        return cast(Problem, problem)
