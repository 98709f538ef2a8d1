"""The options that say how results are ranked, printed and drawn."""

from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

from typer import Option

from ssga_fast import check
from ssga_fast.cli import options
from ssga_fast.cli.options import Form
from ssga_fast.execution.plan import Plan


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
        options.pooling(self.over, plan)
        for name in self.by or []:
            check.choice("column for --by", name, columns)
            if name == self.over:
                raise ValueError("--over instance pools what --by instance keeps apart; give one")


@dataclass(frozen=True)
class OutputOptions:
    heading: ClassVar[str] = "Output"

    format: options.Format = Form.table
    plot: options.Plot = None
