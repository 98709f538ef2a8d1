"""Plots of how runs ended."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ssga_fast.algorithms import SLOTS
from ssga_fast.analysis import tables
from ssga_fast.analysis.samples import Sample
from ssga_fast.analysis.standings import Standings
from ssga_fast.plots import canvas


def distributions(ax: Axes, samples: Mapping[str, Sample], metric: str) -> None:
    """Box plots, the best mean at the top. The whiskers span the middle 90%."""
    values = {label: sample.values(metric) for label, sample in samples.items()}
    order = Standings(samples.values(), metric).order[: canvas.STYLES]
    shown = [list(samples)[at] for at in reversed(order)]
    labels, finite = [], []
    for label in shown:
        finite.append(values[label][np.isfinite(values[label])])
        lost = len(values[label]) - len(finite[-1])
        labels.append(canvas.literal(label + (f" ({lost} infinite)" if lost else ""), 90))
    blue, orange = canvas.COLOURS[:2]
    ax.boxplot(
        finite,
        tick_labels=labels,
        orientation="horizontal",
        whis=(5, 95),
        widths=0.6,
        showmeans=True,
        patch_artist=True,
        boxprops={"facecolor": "#CFE5F2", "edgecolor": blue},
        medianprops={"color": blue, "linewidth": 2},
        meanprops={"marker": "D", "markersize": 4, "markerfacecolor": orange, "markeredgewidth": 0},
        flierprops={
            "marker": ".",
            "markersize": 3,
            "markerfacecolor": "#999999",
            "markeredgewidth": 0,
        },
    )
    ax.tick_params(axis="y", labelsize=8.5)
    some = f"; the best {len(shown)} of {len(samples):,}" if len(shown) < len(samples) else ""
    canvas.finish(ax, f"{metric} (diamond: mean; whiskers: 5% to 95%{some})", "")


def swept(samples: Sequence[Sample]) -> list[str]:
    """The parameters that tell these algorithms apart, without those that follow from another."""
    records = [sample.records[0] for sample in samples]
    names = tables.parameter_names(records)
    names = names[names.index("population") : names.index("problem_kind")]
    values = {name: [record.parameters.get(name) for record in records] for name in names}
    varied = [name for name in names if len(set(values[name]) - {None}) > 1]
    for slot in [name for name in varied if name in SLOTS]:
        inner = [name for name in varied if name.startswith(f"{slot}_")]
        kinds = {str(label).partition(":")[0] for label in values[slot]} - {"none", "None"}
        varied = [name for name in varied if name not in (inner if len(kinds) > 1 else [slot])]
    return varied


def spans_a_grid(samples: Sequence[Sample]) -> bool:
    """Whether two parameters place the algorithms in distinct cells, but for any that lack one."""
    names = swept(samples)
    places = (tuple(sample.parameters.get(name) for name in names) for sample in samples)
    cells = [cell for cell in places if None not in cell]
    return len(names) == 2 and 0 < len(cells) == len(set(cells))


def heatmap(ax: Axes, samples: Sequence[Sample], metric: str, x: str | None, y: str | None) -> None:
    """The mean by two parameters. Algorithms that lack either are left out."""
    if x is None or y is None:
        others = [name for name in swept(samples) if name not in (x, y)]
        if len(others) != (x is None) + (y is None):
            varied = ", ".join(swept(samples)) or "none"
            raise ValueError(f"a heat map needs two parameters, as x= and y=; these vary: {varied}")
        x, y = x or others.pop(0), y or others.pop()
    cells: dict[tuple[Any, Any], Sample] = {}
    for sample in samples:
        cell = sample.parameters.get(x), sample.parameters.get(y)
        if None not in cell and cells.setdefault(cell, sample) is not sample:
            others = [name for name in swept(samples) if name not in (x, y)]
            raise ValueError(f"{', '.join(others)} also varies; first use select() to fix it")
    if not cells:
        raise ValueError(f"no algorithm has both {x} and {y}")
    columns, rows = (_ticks([cell[axis] for cell in cells]) for axis in (0, 1))
    means = np.full((len(rows), len(columns)), np.nan)
    for (column, row), sample in cells.items():
        means[rows.index(row), columns.index(column)] = sample.estimate(metric).value

    # Brighter is better.
    colours = "viridis" if samples[0].better(metric) > 0 else "viridis_r"
    image = ax.imshow(means, cmap=colours, origin="lower", aspect="auto")
    ax.figure.colorbar(image, ax=ax, label=f"mean {metric}")
    for (row, column), mean in np.ndenumerate(means if max(means.shape) <= 10 else []):
        if not np.isnan(mean):
            pale = not np.isfinite(mean) or image.cmap(image.norm(mean))[1] > 0.6
            ink = "black" if pale else "white"
            ax.text(column, row, f"{mean:.4g}", ha="center", va="center", color=ink, fontsize=8.5)
    slant: dict[str, Any] = {"rotation": 30, "ha": "right"} if isinstance(columns[0], str) else {}
    for ticks, set_ticks, options in (columns, ax.set_xticks, slant), (rows, ax.set_yticks, {}):
        at = range(0, len(ticks), -(-len(ticks) // 16))
        texts = (f"{ticks[i]:.4g}" if isinstance(ticks[i], float) else ticks[i] for i in at)
        set_ticks(at, list(map(canvas.literal, texts)), **options)
    canvas.finish(ax, x, y, grid=False)


def _ticks(values: list[Any]) -> list[Any]:
    distinct = list(dict.fromkeys(values))
    return distinct if any(isinstance(value, str) for value in distinct) else sorted(distinct)
