"""`race`: finds the best of many algorithms, for a small share of the runs of a full grid."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from ssga_fast import check, limits
from ssga_fast.algorithms import Algorithm
from ssga_fast.api import StrPath
from ssga_fast.documents import Document, Printable
from ssga_fast.documents.text import warn
from ssga_fast.execution import arguments
from ssga_fast.labels import algorithm_labels, plural
from ssga_fast.problems import Problem, as_problem
from ssga_fast.racing.rounds import Rounds
from ssga_fast.records import RANKING_METRICS, Record
from ssga_fast.results import Results

if TYPE_CHECKING:
    import pandas as pd

    from ssga_fast.results.ranking import Ranking

#: The rounds count their replicates from here, so that the final's, from 0, are always fresh.
FIRST_RACED = 2**32
#: The last rounds, up to this many, each halve a field that is larger than `finalists`.
HALVINGS = 5
FEWEST_REPLICATES = 4
#: An earlier round can only test, and with fewer replicates than this it would show nothing.
FEWEST_TESTED = 12

Fate = Literal["survived", "beaten", "outranked"]


def race(
    algorithms: Algorithm | str | Iterable[Algorithm | str],
    problems: Problem | StrPath | Iterable[Problem | StrPath],
    *,
    evaluations: Any = None,
    generations: Any = None,
    target: Any = None,
    stagnation: int | None = None,
    metric: str | None = None,
    replicates: int = 200,
    finalists: int = 10,
    seed: int | None = None,
    threads: int | None = None,
    out: StrPath | None = None,
    vouch: bool = False,
    executor: Any = None,
    progress: bool | None = None,
) -> "Race":
    """Runs algorithms in rounds, drops the losers, and ranks the survivors on fresh replicates.

    Each round doubles the replicates, up to half of `replicates`. After each, those that a paired
    test shows to be worse than the leader are dropped. After each of the last five, a field that
    is still larger than `finalists` is also cut to the better half of what it could hold before.
    With several problems, the order is by mean rank.

    Args:
        algorithms: The entrants, such as a `grid`.
        problems: One problem or several.
        evaluations: The budget of a run, as for `run`.
        generations: The budget instead.
        target: A fitness, or `"optimum"`. With one, the race is by expected evaluations to it.
        stagnation: Stops a run after so many generations without a better best.
        metric: What to race by. By default, what a ranking of the problem would use.
        replicates: The runs of each survivor on each problem in the final.
        finalists: A field this small loses only those that the test shows to be worse.
        seed: Fixes the whole race. `None` draws one, or reuses that in `out`.
        threads: By default all cores.
        out: A folder from which the same call resumes. It holds two stores, `rounds` and `final`.
        vouch: Resumes without checking that your functions are those that made the stored runs.
        executor: A `concurrent.futures.Executor` or a Dask `Client`.
        progress: Whether to show a bar for each round. `None` does for one that takes a while.

    Examples:
        >>> import ssga_fast as sg
        >>> entrants = sg.grid(sg.SteadyState, population=20, replacement=["random", "worst"])
        >>> sg.race(entrants, sg.OneMax(64), evaluations=400, seed=1).winner
        SteadyState(population=20)
    """
    entrants = arguments.distinct("algorithms", algorithms, Algorithm.parse)
    problems = [as_problem(each) for each in arguments.one_or_many("problems", problems)]
    replicates = check.integer("replicates", replicates, 2, limits.ROWS)
    finalists = check.integer("finalists", finalists, 1, limits.CONFIGURATIONS)
    runs = len(entrants) * len(problems) * replicates
    limits.refuse_above(limits.ROWS, runs, "runs in a race's full grid")
    if metric is not None:
        check.choice("metric", metric, [*RANKING_METRICS, "time"])
    rule = {"evaluations": evaluations, "generations": generations, "target": target}
    resources = {"threads": threads, "executor": executor, "progress": progress, "vouch": vouch}
    rounds = Rounds(problems, seed, out, stagnation=stagnation, **rule, **resources)

    from ssga_fast.racing.elimination import Field

    alive, done = entrants, 0
    # The last to be dropped come first, and within a round the better.
    dropped: list[tuple[Algorithm, Fate]] = []
    schedule = list(_schedule(replicates, len(entrants)))
    for total, room in schedule:
        wanted = range(FIRST_RACED + done, FIRST_RACED + total)
        rounds.add(rounds.run(alive, wanted, "rounds"))
        field = Field([r for each in alive for r in rounds.records[each.label].values()], metric)
        beaten = field.beaten(looks=len(schedule))
        kept = set([at for at in field.order if not beaten[at]][: max(room, finalists)])
        dropped[:0] = [
            (alive[at], "beaten" if beaten[at] else "outranked")
            for at in field.order
            if at not in kept
        ]
        alive, done = [alive[at] for at in sorted(kept)], total
        if len(alive) == 1:
            break

    final = rounds.run(alive, range(replicates), "final")
    order = Field(final.dataset.finished, metric).order
    return Race(final, [alive[at] for at in order], metric, dropped, rounds.records)


def _schedule(replicates: int, entrants: int) -> Iterator[tuple[int, int]]:
    """For each round, the replicates in all, and how many algorithms may go on."""
    halves = [math.ceil(replicates / 2**times) for times in range(1, replicates.bit_length() + 1)]
    halving = {max(total, FEWEST_REPLICATES) for total in halves[:HALVINGS]}
    testing = {total for total in halves[HALVINGS:] if total >= FEWEST_TESTED}
    room = entrants
    for total in sorted(halving | testing):
        room = math.ceil(room / 2) if total in halving else room
        yield total, room


@dataclass(frozen=True, repr=False, eq=False)
class Race(Printable):
    """What `race` found. Printing it shows the final's ranking.

    Attributes:
        results: The survivors on fresh replicates, as `run` gives them. Their means, intervals
            and p-values are free of the luck that carried them through the rounds.
        survivors: The algorithms in the final, its best first.
        metric: The metric that was asked for, if any.

    Examples:
        >>> import ssga_fast as sg
        >>> entrants = sg.grid(sg.SteadyState, population=20, replacement=["random", "worst"])
        >>> raced = sg.race(entrants, sg.OneMax(64), evaluations=400, seed=1)
        >>> raced.table[["label", "fate"]].values.tolist()
        [['worst', 'survived'], ['random', 'beaten']]
    """

    results: Results
    survivors: list[Algorithm]
    metric: str | None
    _dropped: list[tuple[Algorithm, Fate]]
    _raced: dict[str, dict[str, Record]]

    @property
    def winner(self) -> Algorithm:
        """The first in the final. `ranking` says whether the others are shown to be worse."""
        warn(self._ranking.warnings)
        return self.survivors[0]

    @property
    def ranking(self) -> "pd.DataFrame":
        """The final's ranking on each problem, by the race's metric, as `Results.ranking` is."""
        warn(self._ranking.warnings)
        return self._ranking.annotated()

    @cached_property
    def table(self) -> "pd.DataFrame":
        """Every entrant, the last to be dropped first, with its replicates in the rounds.

        Its `fate` is `survived`, `beaten` by the leader in a test, or `outranked` in a halving.
        """
        import pandas as pd

        fates = [(each, "survived") for each in self.survivors] + self._dropped
        records = [next(iter(self._raced[each.label].values())) for each, _ in fates]
        columns = {
            "label": algorithm_labels([record.description.algorithm for record in records]),
            "algorithm": [each.label for each, _ in fates],
            "fate": [fate for _, fate in fates],
            "replicates": [len(record) for record in records],
        }
        return pd.DataFrame(columns)

    @property
    def evaluations(self) -> int:
        """What the rounds and the final spent together."""
        records = [*self._raced_records, *self.results.dataset.finished]
        return sum(int(record["evaluations"].sum()) for record in records)

    @property
    def share(self) -> float:
        """`evaluations`, as a share of what the final would have spent on all the entrants."""
        one_each = sum(record["evaluations"].mean() for record in self._raced_records)
        return float(self.evaluations / (one_each * len(self.results.dataset.finished[0])))

    @property
    def _raced_records(self) -> list[Record]:
        return [record for own in self._raced.values() for record in own.values()]

    @cached_property
    def _ranking(self) -> "Ranking":
        from ssga_fast.results.ranking import Ranking

        return Ranking(self.results.dataset, self.metric)

    def document(self) -> Document:
        final, counts = self._ranking.document(), self.table.fate.value_counts()
        beaten, outranked = counts.get("beaten", 0), counts.get("outranked", 0)
        headline = (
            f"A race of {plural(len(self.table), 'algorithm')}: {beaten:,} beaten, {outranked:,} "
            f"outranked and {len(self.survivors):,} left, for {self.share:.1%} of the full grid's "
            f"evaluations.\nThe final, on fresh replicates: {final.headline}"
        )
        across = Document()
        if len(self._ranking.grids) > 1 and len(self.survivors) > 1:
            across = self.results.ranks(self.metric).document()
        # The text form leaves out defaults, so it may lack the very name that the table gives.
        table, winner = self._ranking.table, self.survivors[0].label
        label = table.label[table.algorithm == winner].iloc[0]
        first = label if label == winner else f"{label}, which is {winner}"
        return Document(
            headline,
            body=[*final.body, *across.body],
            notes=[*final.notes, *across.notes, f"First in the final: {first}"],
            warnings=[*final.warnings, *across.warnings],
        )

    def __repr__(self) -> str:
        counts = f"{len(self.survivors):,} of {len(self.survivors) + len(self._dropped):,} left"
        return f"<Race: {counts}, winner={self.survivors[0]!r}>"
