"""Draws the two figures of docs/topics/structure.md.

python examples/structure_figures.py docs/images
"""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import ssga_fast as sg

SIDE = 32
CELLS = SIDE * SIDE


def spread(generations=(5, 10, 20, 30, 40)):
    """One run in which a lone 1 among zeros is copied over a torus."""
    algorithm = sg.Cellular(
        sg.Torus(SIDE, SIDE), crossover=None, mutation=None, density=0, initial=["1"]
    )
    run = sg.genealogy(algorithm, sg.OneMax(1), generations=max(generations), seed=1)
    figure, panels = plt.subplots(1, len(generations), figsize=(9, 2.1), layout="constrained")
    for panel, generation in zip(panels, generations, strict=True):
        members = run.table.loc[run.population(at=(generation + 1) * CELLS).index]
        grid = members.sort_values("slot").fitness.to_numpy().reshape(SIDE, SIDE)
        # The first copy is in the last cell. A torus has no edge, so any cell can be its centre.
        panel.imshow(np.roll(grid, SIDE // 2, axis=(0, 1)), cmap="Blues", vmin=-0.1, vmax=1.2)
        panel.set(title=f"Generation {generation}", xticks=[], yticks=[])
    return figure


def growth(replicates=50):
    """The mean share of copies by generation, on graphs of one size."""
    graphs = {
        "Complete graph": sg.Complete(CELLS),
        "Torus, radius 3": sg.Torus(SIDE, SIDE, radius=3),
        "Torus": sg.Torus(SIDE, SIDE),
        "Ring, radius 4": sg.Ring(CELLS, radius=4),
        "Ring": sg.Ring(CELLS),
    }
    figure, axes = plt.subplots(figsize=(7, 3.4), layout="constrained")
    for name, graph in graphs.items():
        simulated = sg.simulate(
            sg.Takeover(algorithm=sg.Cellular(graph)), replicates=replicates, seed=1
        )
        curve = simulated.growth()
        label = f"{name}: {simulated.mean() / CELLS:.0f}"
        axes.plot(curve.step / CELLS, curve.share, label=label)
    axes.set(xscale="log", xlim=(1, 1000), xlabel="Generations", ylabel="Share of copies")
    axes.legend(title="Generations to take over", loc="upper left", bbox_to_anchor=(1, 1))
    axes.spines[["top", "right"]].set_visible(False)
    return figure


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    spread().savefig(folder / "structure-spread.png", dpi=110)
    growth().savefig(folder / "structure-takeover.png", dpi=110)
