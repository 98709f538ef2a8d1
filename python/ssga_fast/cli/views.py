"""The options that say how results are ranked, printed and drawn."""

from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal

from typer import Option

from ssga_fast import check
from ssga_fast.cli import options
from ssga_fast.cli.options import Form
from ssga_fast.execution.plan import Plan
from ssga_fast.records import Description


@dataclass(frozen=True)
class RankingOptions:
    heading: ClassVar[str] = "Ranking"

    metric: options.Metric = None
    over: options.Over = None
    by: Annotated[
        list[str] | None, options.axis("Rank within each value of this.", metavar="COLUMN...")
    ] = None
    ranks: Annotated[bool, Option("--ranks", help="Rank across the problems.")] = False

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
        if self.metric and not any(_has(each, self.metric) for each in plan.descriptions):
            from ssga_fast.analysis.contests import why_unknown

            problem = plan.descriptions[0].parameters["problem"]
            raise ValueError(f"--metric {self.metric}: {problem} {why_unknown(self.metric)}")
        for name in self.by or []:
            check.choice("column for --by", name, columns)
            if name == self.over:
                raise ValueError("--over instance pools what --by instance keeps apart; give one")


def _has(description: Description, metric: str) -> bool:
    if metric in ("evaluations", "success_rate"):
        return description.goal is not None
    # Of a noisy function's true fitness, only that of the returned genome is estimated.
    if description.parameters.get("noisy"):
        return metric in ("best", "best_observed")
    return metric in description.metrics


@dataclass(frozen=True)
class OutputOptions:
    heading: ClassVar[str] = "Output"

    format: options.Format = Form.table
    plot: options.Plot = None
    width: Annotated[
        str | None, Option(help="The figure's: column, page, or inches.", metavar="TEXT")
    ] = None

    @property
    def inches_or_name(self) -> Any:
        return options.number_or_word(self.width)

    def check(self, plan: Plan, ranking: RankingOptions | None = None) -> None:
        """Refuses now what would fail only after the work is done."""
        if self.plot:
            from ssga_fast.plots import layout

            layout.inches_of(self.inches_or_name)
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
        str | None, Option("--x", help="What a heatmap or scaling plot goes by.", metavar="COLUMN")
    ] = None
    y: Annotated[str | None, Option("--y", help="A heatmap's other axis.", metavar="COLUMN")] = None

    @property
    def needs_improvements(self) -> bool:
        return self.kind in ("fixed-target", "ecdf")

    def check(self, plan: Plan, ranking: RankingOptions | None = None) -> None:
        super().check(plan)
        if plan.settings.is_takeover:
            if self.kind or self.x or self.y:
                raise ValueError("--kind, --x and --y are for a study of algorithms, not takeovers")
        elif self.plot:
            from ssga_fast.reports import figures

            recording, over = plan.configurations[0].recording, ranking.pooled if ranking else None
            request = self.kind, self.x, self.y, over, self.inches_or_name
            figures.check_request(plan.descriptions, recording, *request)
