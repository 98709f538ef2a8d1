"""The options that say how results are ranked, printed and drawn."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal

from typer import Option

from ssga_fast import check
from ssga_fast.analysis import metrics
from ssga_fast.cli import options
from ssga_fast.cli.options import TableFormat
from ssga_fast.execution.plan import Plan
from ssga_fast.records import RANKING_METRICS, Description, Record, final_column

if TYPE_CHECKING:
    from ssga_fast.plots.canvas import Appearance
    from ssga_fast.plots.options import Options


@dataclass(frozen=True)
class RankingOptions:
    heading: ClassVar[str] = "Ranking"

    metric: options.Metric = None
    over: options.Over = None
    by: Annotated[
        list[str] | None, options.axis("Rank within each value of this.", metavar="COLUMN...")
    ] = None
    ranks: Annotated[bool, Option("--ranks", help="Rank across the problems.")] = False
    test: Annotated[
        str | None, Option(help="For --ranks: wilcoxon or nemenyi.", metavar="NAME")
    ] = None
    baseline: Annotated[
        str | None, Option(help="For --ranks: test all against this algorithm.", metavar="LABEL")
    ] = None

    @property
    def pooled(self) -> Literal["instance"] | None:
        return "instance" if self.over else None

    def check(self, plan: Plan) -> None:
        """Refuses now what would fail only after the work is done."""
        if plan.settings.is_takeover:
            if typed := options.typed(self):
                raise ValueError(f"{typed[0]} is for a study of algorithms, not of takeovers")
            return
        columns = dict.fromkeys(name for each in plan.descriptions for name in each.parameters)
        if self.over and "instance" not in columns:
            raise ValueError("--over instance needs problems with an instance, such as nk")
        if self.metric:
            _check_metric(self.metric, plan)
        for name in self.by or []:
            check.choice("column for --by", name, columns)
            if name == self.over:
                raise ValueError("--over instance pools what --by instance keeps apart; give one")
        if (self.test or self.baseline) and not self.ranks:
            raise ValueError("--test and --baseline are for --ranks")
        if self.test:
            check.choice("test", self.test, ("wilcoxon", "nemenyi"))
        if self.baseline:
            _check_baseline(self.baseline, self.by or [], plan)


def _check_baseline(baseline: str, by: list[str], plan: Plan) -> None:
    """Looks for the baseline as `ranks` will, among contests that have no runs yet."""
    from ssga_fast.analysis.baselines import baselines
    from ssga_fast.analysis.contests import Contest
    from ssga_fast.analysis.samples import Sample

    contests = [
        Contest(
            each.problem.form,
            {name: each.parameters.get(name) for name in by},
            {each.algorithm.label: Sample([Record(each, [])], pooled=False)},
        )
        for each in plan.descriptions
    ]
    baselines(baseline, contests)


def _check_metric(metric: str, plan: Plan) -> None:
    of_measures = list(map(final_column, plan.configurations[0].recording.measures))
    if metrics.is_measure(metric) and not of_measures:
        raise ValueError(f"unknown metric {metric!r}; the final value of a measure needs --measure")
    check.choice("metric", metric, [*RANKING_METRICS, "time", *of_measures])
    if metric not in of_measures and not any(_has(each, metric) for each in plan.descriptions):
        problem = plan.descriptions[0].problem.label
        raise ValueError(f"--metric {metric}: {problem} {metrics.why_unknown(metric)}")


def _has(description: Description, metric: str) -> bool:
    """Whether the runs of a configuration will have the metric."""
    if metric in metrics.OF_SUCCESS:
        return description.problem.goal is not None
    if metric == "time":
        return description.algorithm.at("asynchronous") is not None
    # Of a noisy function's true fitness, only that of the returned genome is estimated.
    if description.parameters.get("noisy"):
        return metric in ("best", "best_observed")
    return metric in description.metrics


@dataclass(frozen=True)
class OutputOptions:
    heading: ClassVar[str] = "Output"

    format: options.Format = TableFormat.table
    plot: options.Plot = None
    width: Annotated[
        str | None, Option(help="The figure's: column, page, or inches.", metavar="TEXT")
    ] = None
    no_notes: Annotated[bool, Option("--no-notes", help="Leave out the figure's notes.")] = False

    @property
    def appearance(self) -> "Appearance":
        width: Any = options.number_or_word(self.width)
        return {"width": width, "notes": not self.no_notes}

    def check(self, plan: Plan, ranking: RankingOptions | None = None) -> None:
        """Refuses now what would fail only after the work is done."""
        if self.plot:
            from ssga_fast.plots import layout

            layout.inches_of(self.appearance["width"])
        elif of_figure := [flag for flag in options.typed(self) if flag != "--format"]:
            raise ValueError(f"{of_figure[0]} is for the figure, and needs --plot FILE")


@dataclass(frozen=True)
class SearchOutputOptions(OutputOptions):
    """Searches have several kinds of figure."""

    kind: Annotated[
        str | None,
        Option(
            help="The figure: curve, success, distribution, heatmap, scaling, ranks, "
            "fixed-target or ecdf.",
            metavar="NAME",
        ),
    ] = None
    x: Annotated[
        str | None,
        Option("--x", help="A parameter; for a curve, generation or time.", metavar="COLUMN"),
    ] = None
    y: Annotated[str | None, Option("--y", help="A heatmap's other axis.", metavar="COLUMN")] = None
    exponent: Annotated[bool, Option("--exponent", help="Fit one to each scaling line.")] = False

    @property
    def needs_improvements(self) -> bool:
        return self.kind in ("fixed-target", "ecdf")

    def request(self, ranking: RankingOptions) -> tuple["Options", bool]:
        """The options of the figure, and whether its kind is left to be chosen from the results."""
        from ssga_fast.plots.options import Options

        kind = self.kind or ("ranks" if ranking.ranks and not self.x else "curve")
        of_ranks: dict[str, Any] = {}
        if kind == "ranks":
            of_ranks = {"by": ranking.by, "test": ranking.test, "baseline": ranking.baseline}
        asked = Options(
            kind, ranking.metric, ranking.pooled, self.x, self.y, exponent=self.exponent, **of_ranks
        )
        return asked, not (self.kind or self.x or ranking.ranks)

    def check(self, plan: Plan, ranking: RankingOptions | None = None) -> None:
        super().check(plan)
        if plan.settings.is_takeover:
            if self.kind or self.x or self.y or self.exponent:
                raise ValueError(
                    "--kind, --x, --y and --exponent are for a study of algorithms, not takeovers"
                )
        elif self.plot:
            from ssga_fast.reports import figures

            request = self.request(ranking or RankingOptions())
            improvements = plan.configurations[0].recording.improvements
            figures.check_in_advance(plan.descriptions, *request, improvements)
