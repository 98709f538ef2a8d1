"""How fast a copy spreads over a graph, against closed forms. The literal twin checks the rest."""

import networkx as nx
import pytest
import ssga_fast as sg
from helpers import assert_mean
from literal_structures import neighbours


def takeovers(algorithm, replicates, start="youngest"):
    takeover = sg.Takeover(algorithm=algorithm, start=start)
    return sg.simulate(takeover, replicates=replicates, seed=1).runs


@pytest.mark.parametrize(
    ("graph", "update", "replicates", "generations", "error"),
    [
        # Each of two fronts advances with probability 5/9, and the last cell falls with 8/9.
        (sg.Ring(32), "synchronous", 10_000, 28.0625, 0),
        (sg.Ring(1024), "synchronous", 40, 920.8625, 0),
        (sg.Torus(32, 32), "synchronous", 300, 43.1, 0.14),
        (sg.Torus(32, 32), "line-sweep", 600, 19.9, 0.13),
    ],
    ids=str,
)
def test_binary_tournaments_on_a_lattice(graph, update, replicates, generations, error):
    algorithm = sg.Cellular(graph, update=update)
    runs = takeovers(algorithm, replicates, start="random")
    assert runs.taken_over.all()
    assert_mean(runs.steps / algorithm.population, generations, error)


@pytest.mark.parametrize(
    "graph",
    [
        *sg.grid(sg.Ring, size=[2, 9, 20], radius=[1, 3], directed=[False, True]),
        *sg.grid(sg.Torus, rows=[1, 2, 7], columns=[4, 11], radius=[1, 2], diagonals=[False, True]),
        sg.Complete(6),
        sg.Star(6),
        sg.Graph(nx.lollipop_graph(4, 5)),
        sg.Graph(nx.DiGraph([(0, 1), (1, 2), (2, 4), (3, 0), (4, 3), (3, 4)])),
    ],
    ids=str,
)
def test_cells_that_pick_their_fittest_neighbour_take_the_distance_to_the_farthest(graph):
    draws_from = nx.DiGraph(dict(enumerate(neighbours(graph))))
    size = len(draws_from)
    farthest = max(nx.shortest_path_length(draws_from, target=size - 1).values())
    runs = takeovers(sg.Cellular(graph, sg.Truncation(0.001)), 3)
    assert runs.taken_over.all()
    assert set(runs.steps) == {farthest * size}
