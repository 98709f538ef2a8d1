"""Draws the figure of docs/topics/asynchronous.md from the results of many-workers.toml.

ssga-fast sweep examples/many-workers.toml --out many-workers
python examples/many_workers.py many-workers many-workers.png
"""

import sys

import matplotlib.pyplot as plt
import ssga_fast as sg

#: For each row of panels: the parameter that varies, its caption, and the runs that are shown.
SWEEPS = [
    ("asynchronous_workers", "Workers", "asynchronous_slowdown == 1"),
    ("asynchronous_slowdown", "Slowdown, with 100 workers", "asynchronous_workers == 100"),
]


def draw(runs):
    """The mean best fitness with its 95% interval, in a panel for each sweep and problem."""
    problems = runs.groupby("problem", observed=True)
    figure, panels = plt.subplots(
        len(SWEEPS), len(problems), figsize=(10, 5.5), sharey="col", layout="constrained"
    )
    for row, (parameter, caption, shown) in zip(panels, SWEEPS, strict=True):
        for panel, (problem, rows) in zip(row, problems, strict=True):
            for replacement, sample in rows.query(shown).groupby("replacement", observed=True):
                best = sample.groupby(parameter, observed=True).best.agg(["mean", "sem"])
                panel.errorbar(best.index, best["mean"], 1.96 * best["sem"], label=replacement)
            panel.set(xscale="log", xlabel=caption, title=problem.split(",instance")[0])
            panel.spines[["top", "right"]].set_visible(False)
        row[0].set_ylabel("Best fitness")
    figure.legend(*panels[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=6)
    return figure


if __name__ == "__main__":
    folder, picture = sys.argv[1:]
    draw(sg.load(folder).runs).savefig(picture, dpi=100)
