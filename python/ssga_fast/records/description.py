"""What is known of a configuration before it runs."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar, cast

from ssga_fast.algorithms import SLOTS, Algorithm, Takeover
from ssga_fast.records.schema import METRICS, SEARCH, TRUTH, Schema
from ssga_fast.values import Value

V = TypeVar("V", bound=Value)


def parse_stored(family: type[V], label: str) -> V:
    """Parses text from a store. That is only data, so it never imports a `module:function`."""
    _, parameters = family._read(label)
    for name in parameters.keys() & SLOTS.keys():
        if cast(Any, SLOTS[name])._custom_class(str(parameters[name]).strip()):
            raise ValueError(f"{label} holds a rule of your own")
    return family.parse(label)


class Stopping(NamedTuple):
    """What ends a replicate on one problem. Its budget is in evaluations or in generations."""

    evaluations: int | None = None
    generations: int | None = None
    target: float | str | None = None
    stagnation: int | None = None


@dataclass(frozen=True)
class Description:
    """One configuration: an algorithm on a problem, or a takeover, which has no problem."""

    #: A digest of all that decides its results within one folder.
    id: str
    #: The labels, then the parameters, as columns of a table.
    parameters: dict[str, Any]
    #: The evaluations that a replicate may spend.
    budget: int | None = None
    #: The fitness that counts as solved.
    goal: float | None = None
    schema: Schema = SEARCH
    algorithm_id: str = ""
    #: The same exactly for one problem under one budget and target.
    problem_id: str = ""
    #: The problem's own label, then any longer ones that tell it from its namesakes.
    problem_names: tuple[str, ...] = ()
    n: int = 0
    minimize: bool = False
    #: The evaluations between changes, if the problem changes.
    every: int | None = None
    noisy: bool = False
    stopping: Stopping = field(default_factory=Stopping)
    #: The initial genomes as text, where the label has only their digest.
    long_initial: str | None = None
    #: For each function or rule of the user's, the fingerprint of its code, if that is known.
    fingerprints: Mapping[str, str | None] = field(default_factory=dict)
    #: The algorithm and the problem, or the takeover. Stores and pickles do not keep them.
    values: tuple[Any, ...] = field(default=(), compare=False, repr=False)

    def __getstate__(self) -> dict[str, Any]:
        # Results must pickle even where their functions do not.
        return vars(self) | {"values": ()}

    @property
    def title(self) -> str:
        """What a message calls it."""
        return " on ".join(self.parameters[name] for name in self.schema.labels)

    @property
    def observed(self) -> bool:
        """Whether the fitness that the algorithm observes can differ from the true one."""
        return self.noisy or self.every is not None

    @property
    def metrics(self) -> tuple[str, ...]:
        """The columns of a search that statistics can be made of."""
        if not self.observed:
            return METRICS
        return *(name for name in METRICS if name != "best_at"), *TRUTH

    @property
    def default_metric(self) -> str:
        """What ranks a search, unless the user says otherwise."""
        # A changing problem's `best` depends on where the run ends.
        if self.every is not None:
            return "offline"
        # Runs that stop at a target all end near it, so only their time tells them apart.
        return "best" if self.stopping.target is None else "evaluations"

    def value(self) -> Any:
        """The algorithm, or the takeover."""
        if self.values:
            return self.values[0]
        label = self.parameters[self.schema.labels[0]]
        text = label
        if self.long_initial:
            text = label.replace(self.parameters["initial"], self.long_initial)
        try:
            return parse_stored(Algorithm if self.schema is SEARCH else Takeover, text)
        except (ValueError, TypeError):
            raise ValueError(
                f"{label} cannot be rebuilt from stored results, which lack its code or its "
                "initial genomes; call run or simulate again with out=, and use what that returns"
            ) from None
