"""What a plot of searches is asked to show, and the checks of that."""

from collections.abc import Sequence
from dataclasses import dataclass

from ssga_fast import check, limits
from ssga_fast.analysis.contests import Columns
from ssga_fast.records import ALL_METRICS, MEASURES, RANKING_METRICS, Recording

#: Each kind of plot, and the options that only some kinds take.
KINDS = {
    "curve": ("metric", "x", "top"),
    "success": ("top",),
    "distribution": ("metric", "top"),
    "heatmap": ("metric", "x", "y", "average"),
    "scaling": ("metric", "x", "top"),
    "ranks": ("metric", "by", "top"),
    "fixed-target": ("top",),
    "ecdf": ("top",),
}
MOST_PANELS = 48

#: How many of the best algorithms to name, or the text forms of those to name, the best first.
Top = int | list[str] | None


@dataclass(frozen=True)
class Options:
    """The arguments of `Results.plot` that say what to draw."""

    kind: str = "curve"
    metric: str | None = None
    over: str | None = None
    x: str | None = None
    y: str | None = None
    by: Columns = None
    average: Columns = None
    top: Top = None
    #: The study's algorithms before any `select`. Their order gives each its style.
    among: Sequence[str] = ()

    def check(self, recorded: Recording) -> None:
        """Refuses what no results with this recording could show."""
        check.choice("kind", self.kind, KINDS)
        for name in ("x", "y", "by", "average", "top"):
            if getattr(self, name) is not None and name not in KINDS[self.kind]:
                kinds = " or ".join(repr(kind) for kind, takes in KINDS.items() if name in takes)
                raise ValueError(f"{name}= is for kind={kinds}, not for kind={self.kind!r}")
        if self.top is not None:
            check.integer("top", self.top, 1, limits.CONFIGURATIONS)
        if self.kind == "curve":
            check.choice("x", self.x or "evaluations", ("evaluations", "generation"))
        if self.metric is not None:
            self._check_metric(self.metric)
        if self.metric == "diversity" and not recorded.diversity:
            raise ValueError("diversity was not recorded; run with diversity=True")
        if self.kind in ("fixed-target", "ecdf") and not recorded.improvements:
            raise ValueError("improvements were not recorded; run with improvements=True")

    def _check_metric(self, metric: str) -> None:
        if self.kind == "curve" and metric in ("evaluations", "success_rate"):
            raise ValueError(f'a curve cannot show {metric}; use kind="success"')
        if self.kind == "curve":
            # The trace's best is what offline averages.
            check.choice("metric", metric, (*MEASURES, "offline"))
        else:
            known = ALL_METRICS if self.kind == "distribution" else RANKING_METRICS
            check.choice("metric", metric, known)


def require_few_panels(count: int) -> None:
    if count > MOST_PANELS:
        hint = 'use select(), over="instance" or kind="ranks"'
        raise ValueError(f"{count:,} panels are more than the {MOST_PANELS} that fit; {hint}")
