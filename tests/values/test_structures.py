"""Graphs, and the algorithms that are built on them or on a simulated clock, as values."""

import pickle

import networkx as nx
import numpy as np
import pytest
import scipy.sparse
from hypothesis import given, settings
from hypothesis import strategies as st
from ssga_fast import CustomReplacement, CustomSelection, OneMax, grid
from ssga_fast.algorithms import (
    Algorithm,
    Cellular,
    Complete,
    Graph,
    Islands,
    Ring,
    Star,
    SteadyState,
    Takeover,
    Torus,
)
from ssga_fast.labels import algorithm_labels
from ssga_fast.problems import Changing, Noisy
from ssga_fast.records.describing import describe
from ssga_fast.records.rebuilding import rebuild
from ssga_fast.values import Form

ISLAND = SteadyState(10, selection=3, replacement="oldest")
VALUES = [
    SteadyState(replacement="worst:unless_worse=true,ties=random", asynchronous=8),
    Cellular(Torus(5, 6, diagonals=True), "roulette:scaling=window", None, update="uniform"),
    Cellular(Graph([(0, 2)], size=5, directed=True), initial="0110"),
    Cellular(Graph([], size=3)),
    Islands(ISLAND, Ring(4, directed=True), 3, 2, "linear-rank", "random-elitist"),
    Islands("generational:population=10", Star(4)),
    Takeover(algorithm=Islands(ISLAND, Complete(3)), start="random"),
    Takeover(algorithm="steady-state"),
]


@pytest.mark.parametrize("value", VALUES, ids=str)
def test_a_value_comes_back_from_its_text_its_tree_and_its_pickle(value):
    family = Takeover if isinstance(value, Takeover) else Algorithm
    stored = Form.from_json(value.form.as_json())
    copies = family.parse(str(value)), rebuild(stored, {}), pickle.loads(pickle.dumps(value))
    assert {value, *copies} == {value}
    assert (stored.label, stored.columns) == (str(value), value.form.columns)
    with pytest.raises(AttributeError):
        value.population = 7


def test_a_long_graph_has_a_digest_for_a_label_and_is_rebuilt_from_its_text():
    cellular = Cellular(nx.random_regular_graph(3, 100, seed=1))
    described = describe(cellular, str)
    assert len(str(cellular)) < 50
    assert rebuild(described.algorithm, described.full_texts) == cellular
    with pytest.raises(ValueError, match="lack its long parameter edges"):
        rebuild(described.algorithm, {})


@settings(max_examples=50, derandomize=True)
@given(st.integers(1, 7), st.integers(0, 999), st.booleans())
def test_every_way_to_give_a_graph_gives_the_same_one(size, seed, directed):
    matrix = np.random.default_rng(seed).random((size, size)) < 0.3
    matrix = matrix if directed else matrix | matrix.T
    network = nx.from_numpy_array(matrix, create_using=nx.DiGraph if directed else nx.Graph)
    graph = Graph(network)
    expected = [[u, v] for u, v in np.argwhere(matrix).tolist() if u < v or (directed and u != v)]
    assert (graph.edges.pairs.tolist(), graph.size, graph.directed) == (expected, size, directed)
    others = [
        Graph(matrix, directed=directed),
        Graph(scipy.sparse.csr_array(2.5 * matrix), directed=directed),
        Graph(3 * list(network.edges)[::-1], size=size, directed=directed),
        Graph(graph.edges.full_text, size=size, directed=directed),
    ]
    assert {graph, *others} == {graph}
    assert Graph(matrix).directed == (matrix != matrix.T).any()


def test_nodes_with_names_are_numbered_in_the_graphs_order():
    assert Graph(nx.Graph([("c", "a"), ("a", "b")])) == Graph([(0, 1), (1, 2)])
    assert Graph(nx.Graph([(2, 0), (0, 1)])) == Graph([(0, 2), (0, 1)])


def test_the_columns_of_islands_keep_the_islands_own_rules_apart_from_migration():
    form = Islands(ISLAND, Torus(2, 3), every=4, selection=5, replacement="random").form
    expected = {
        "population": 60,
        "island_kind": "steady-state",
        "island_population": 10,
        "selection_size": 3,
        "replacement": "oldest",
        "graph_size": 6,
        "migration_every": 4,
        "migration_selection_size": 5,
        "migration_replacement": "random",
    }
    assert {name: form.columns[name] for name in expected} == expected
    assert form.owner("migration_selection_size") == "migration_selection"
    assert form.without("selection_size", "migration_every", "graph_rows").label == (
        "islands:algorithm=(steady-state:population=10,replacement=oldest),graph=torus:columns=3,"
        "selection=tournament:size=5,replacement=random"
    )


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (
            grid(Islands, algorithm=ISLAND, graph=Ring(4), every=[1, 5]),
            ["migration_every=1", "migration_every=5"],
        ),
        (
            grid(Islands, algorithm=ISLAND, graph=Ring(4), replacement=["worst", "oldest"]),
            ["migration_replacement=worst", "migration_replacement=oldest"],
        ),
        (grid(Cellular, graph=[Ring(9), Complete(9)]), ["ring:size=9", "complete:size=9"]),
        (
            [SteadyState(40), Cellular(Torus(5, 8)), Islands(SteadyState(10), Ring(4))],
            [
                "one population, worst",
                "cellular, torus:rows=5,columns=8",
                "islands, worst, ring:size=4",
            ],
        ),
        ([SteadyState(9), Cellular(Ring(9))], ["one population, worst", "cellular, ring:size=9"]),
        (
            grid(SteadyState, asynchronous=[None, 4, 8]),
            ["no asynchronous", "asynchronous:workers=4", "asynchronous:workers=8"],
        ),
        (
            grid(
                Takeover, algorithm=grid(Cellular, graph=Ring(9), update=["uniform", "new-sweep"])
            ),
            ["update=uniform", "update=new-sweep"],
        ),
    ],
)
def test_short_labels_name_what_differs_at_any_depth(values, expected):
    assert algorithm_labels([value.form for value in values]) == expected


def first(step):
    return 0


REFUSALS = {
    "the graph is empty": lambda: Graph([]),
    "graph is empty": lambda: Graph(nx.Graph()),
    r"the edge \(1, -1\)": lambda: Graph([(0, 1), (1, -1)]),
    r"the edge \(1, 3\) .* 0 to 2": lambda: Graph([(0, 1), (1, 3)], size=3),
    r"the edge \(0.0, 1.5\)": lambda: Graph([(0, 1.5)]),
    r"the edge \(0, 1000000000000\)": lambda: Graph([(0, 10**12)]),
    "pairs of node numbers": lambda: Graph([("a", "b")]),
    "table of 2 x 3": lambda: Graph([(0, 1, 5), (1, 2, 5)]),
    "has a NaN": lambda: Graph(np.full((3, 3), np.nan)),
    "written like 0-1": lambda: Graph("edges.txt"),
    "size=5 is wrong": lambda: Graph(np.eye(3), size=5),
    "a ring's size": lambda: Ring(0),
    "nodes in torus:rows=10000,columns=10000": lambda: Torus(10**4, 10**4),
    "links in ring:size=1000000,radius=1000": lambda: Ring(10**6, 1000),
    "graph must be Ring": lambda: Cellular(100),
    "unknown update": lambda: Cellular(Ring(9), update="asynchronous"),
    "only a built-in selection": lambda: Cellular(Ring(9), CustomSelection(first)),
    "SteadyState or a Generational, not cellular": lambda: Islands(Cellular(Ring(9)), Ring(2)),
    "cannot be asynchronous": lambda: Islands(SteadyState(asynchronous=2), Ring(2)),
    "offspring=3 must divide": lambda: Islands(SteadyState(10, offspring=3), Ring(2)),
    "migrants from an island of 10": lambda: Islands(ISLAND, Ring(2), migrants=11),
    "cannot enter by parent": lambda: Islands(ISLAND, Ring(2), replacement="parent"),
    "cannot enter by conservative": lambda: Islands(ISLAND, Ring(2), replacement="conservative"),
    "only by a built-in replacement": lambda: Islands(
        ISLAND, Ring(2), 1, 1, None, CustomReplacement(first)
    ),
    "only by a built-in selection": lambda: Islands(ISLAND, Ring(2), 1, 1, CustomSelection(first)),
    "members on all islands": lambda: Islands(SteadyState(10**6), Ring(11)),
    "links in complete": lambda: Islands(ISLAND, Complete(20_000)),
    "which changes": lambda: Islands(ISLAND, Ring(2)).check_on(Changing(OneMax(8), 9)),
    "can score below 0": lambda: Islands(ISLAND, Ring(2), selection="roulette").check_on(
        Noisy(OneMax(8), 1)
    ),
    "offspring must be 1": lambda: SteadyState(offspring=2, asynchronous=2),
    "workers=11 may not pass": lambda: SteadyState(10, replacement="conservative", asynchronous=11),
    "to optimize or Search": lambda: SteadyState(asynchronous=True),
    "unknown ties": lambda: SteadyState(replacement="worst:ties=youngest"),
    "needs population or algorithm": Takeover,
    "either those three or algorithm": lambda: Takeover(replacement="worst", algorithm=ISLAND),
    "give the algorithm by name": lambda: Takeover(ISLAND),
    "a rule with state": lambda: Takeover(9, CustomReplacement(first, state=1)),
    "cannot have unique": lambda: Takeover(algorithm=Islands(SteadyState(unique=True), Ring(2))),
    "cannot have initial": lambda: Takeover(algorithm=SteadyState(initial="1")),
    "copies must be an integer from 1 to 9": lambda: Takeover(algorithm=ISLAND, copies=10),
}


@pytest.mark.parametrize("message", REFUSALS)
def test_a_refusal_names_its_cause(message):
    with pytest.raises((ValueError, TypeError), match=message):
        REFUSALS[message]()
