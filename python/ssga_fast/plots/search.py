"""Chooses and lays out a plot of `Results`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ssga_fast import check
from ssga_fast.analysis import tables
from ssga_fast.analysis.contests import by_problem
from ssga_fast.analysis.samples import named
from ssga_fast.plots import canvas, finals, lines
from ssga_fast.records import METRICS, Record

KINDS = ("curve", "distribution", "heatmap", "fixed-target", "ecdf")
MOST_PANELS = 48


def draw(
    ax: Axes | Sequence[Axes] | None,
    records: Sequence[Record],
    kind: str,
    metric: str,
    over: str | None,
    x: str | None,
    y: str | None,
) -> Any:
    canvas.require_axes(ax)
    _check(records, kind, metric, x, y)
    problems = {problem: named(samples) for problem, samples in by_problem(records, over).items()}
    if isinstance(ax, Axes) and len(problems) > 1 and kind in ("curve", "distribution"):
        each = ((problem, *pair) for problem, of in problems.items() for pair in of.items())
        problems = {"": {f"{label} on {problem}": sample for problem, label, sample in each}}
    if ax is None and len(problems) > MOST_PANELS:
        hint = 'use select(), or over="instance"'
        raise ValueError(f"{len(problems)} problems are more than {MOST_PANELS} panels; {hint}")
    labels = [] if kind == "heatmap" else max(map(list, problems.values()), key=len)
    axes = canvas.panels(len(problems), labels) if ax is None else list(np.ravel(np.array(ax)))
    if len(axes) < len(problems):
        raise ValueError(f"ax must be {len(problems)} axes, one for each problem, not {len(axes)}")
    for panel, (problem, samples) in zip(axes, problems.items(), strict=False):
        panel.set_title(canvas.literal(problem), loc="left", fontsize=11)
        if kind == "curve":
            lines.curves(panel, samples, metric, x or "evaluations")
        elif kind == "distribution":
            finals.distributions(panel, samples, metric)
        elif kind == "heatmap":
            finals.heatmap(panel, list(samples.values()), metric, x, y)
        else:
            (lines.ecdf if kind == "ecdf" else lines.fixed_target)(panel, samples)
    if ax is not None:
        return ax
    return axes[0] if len(axes) == 1 else np.array(axes)


def _check(records: Sequence[Record], kind: str, metric: str, x: str | None, y: str | None) -> None:
    check.choice("kind", kind, KINDS)
    if not records:
        raise ValueError("there are no finished replicates to plot")
    check.choice("metric", metric, tables.MEASURES if kind == "curve" else METRICS)
    if kind == "curve":
        check.choice("x", x or "evaluations", ("evaluations", "generation"))
        if metric == "diversity" and not all(record.has(diversity=True) for record in records):
            raise ValueError("diversity was not recorded; run with diversity=True")
        for record in records:
            record.require_whole("traced")
    elif kind in ("fixed-target", "ecdf"):
        tables.require_improvements(records)
    elif kind == "heatmap":
        for name in filter(None, (x, y)):
            check.choice("parameter", name, tables.parameter_names(records))
