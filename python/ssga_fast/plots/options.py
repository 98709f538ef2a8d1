"""What a plot of searches is asked to show, and the checks of that."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from ssga_fast import check, limits
from ssga_fast.analysis.contests import Columns
from ssga_fast.records import BUILT_IN_MEASURES, FITNESS_CURVES
from ssga_fast.values import Form

#: Each kind of plot, and the options that only some kinds take.
KINDS = {
    "curve": ("metric", "x", "top"),
    "success": ("top",),
    "distribution": ("metric", "top"),
    "heatmap": ("metric", "x", "y", "average"),
    "scaling": ("metric", "x", "top", "exponent"),
    "ranks": ("metric", "by", "top", "test", "baseline"),
    "fixed-target": ("top",),
    "ecdf": ("top",),
}
#: The kinds that need `improvements=True`.
OF_IMPROVEMENTS = ("fixed-target", "ecdf")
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
    test: str | None = None
    baseline: object = None
    exponent: bool = False
    #: The study's algorithms before any `select`. Their order gives each its style.
    among: Sequence[Form] = ()

    def check(self, measures: Collection[str], has_improvements: bool) -> None:
        """Refuses what cannot be drawn from results that recorded only this."""
        check.choice("kind", self.kind, KINDS)
        check.flag("exponent", self.exponent)
        for name in ("x", "y", "by", "average", "top", "test", "baseline", "exponent"):
            value = getattr(self, name)
            if value is not None and value is not False and name not in KINDS[self.kind]:
                kinds = " or ".join(repr(kind) for kind, takes in KINDS.items() if name in takes)
                raise ValueError(f"{name}= is for kind={kinds}, not for kind={self.kind!r}")
        if self.top is not None:
            check.integer("top", self.top, 1, limits.CONFIGURATIONS)
        if self.kind == "curve":
            check.choice("x", self.x or "evaluations", ("evaluations", "generation", "time"))
            self._check_curve(measures)
        if self.kind in OF_IMPROVEMENTS and not has_improvements:
            raise ValueError("improvements were not recorded; run with improvements=True")

    def _check_curve(self, measures: Collection[str]) -> None:
        if self.metric in ("evaluations", "success_rate"):
            raise ValueError(f'a curve cannot show {self.metric}; use kind="success"')
        if self.metric in BUILT_IN_MEASURES and self.metric not in measures:
            how = "diversity=True" if self.metric == "diversity" else f'measures=["{self.metric}"]'
            raise ValueError(f"{self.metric} was not recorded; run with {how}")
        # The curve for offline is that of the best, which offline averages.
        check.choice("metric", self.metric or "best", (*FITNESS_CURVES, "offline", *measures))


def require_few_panels(count: int) -> None:
    if count > MOST_PANELS:
        hint = 'use select(), over="instance" or kind="ranks"'
        raise ValueError(f"{count:,} panels are more than the {MOST_PANELS} that fit; {hint}")
