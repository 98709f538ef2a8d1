"""QUBO, MaxCut and MaxSAT, against NumPy, networkx and the same problems in files."""

import math
import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import ssga_fast as sg
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

SEEDS = st.integers(0, 2**32)
SIZES = st.sampled_from([1, 2, 3, 4, 9, 64, 65, 130])
DENSITIES = st.sampled_from([0, 0.05, 0.5, 1])
LAYOUTS = [np.ndarray.tolist, np.asfortranarray, pd.DataFrame, sparse.csc_array, sparse.coo_matrix]


def random_matrix(rng, n, density, whole):
    values = rng.integers(-99, 99, (n, n)) if whole else rng.normal(size=(n, n))
    return values * (rng.random((n, n)) < density)


@settings(max_examples=60)
@given(SEEDS, SIZES, DENSITIES, st.booleans(), st.sampled_from([np.asarray, np.triu, np.tril]))
def test_a_qubo_scores_x_q_x(seed, n, density, whole, part):
    rng = np.random.default_rng(seed)
    matrix, genomes = part(random_matrix(rng, n, density, whole)), rng.integers(0, 2, (70, n))
    problem = sg.QUBO(matrix)
    expected = np.einsum("gi,ij,gj->g", genomes, matrix, genomes)
    np.testing.assert_allclose(problem.evaluate(genomes), expected, 0, 0 if whole else 1e-10)
    assert {sg.QUBO(layout(matrix)) for layout in LAYOUTS} == {problem, sg.QUBO(matrix.T)}


@settings(max_examples=60)
@given(SEEDS, SIZES, DENSITIES, st.booleans())
def test_a_cut_weighs_the_edges_whose_ends_differ(seed, n, density, whole):
    rng = np.random.default_rng(seed)
    upper = np.triu(random_matrix(rng, n, density, whole), 1)
    matrix, genomes = upper + upper.T, rng.integers(0, 2, (70, n))
    problem = sg.MaxCut(matrix)
    expected = np.einsum("gi,ij,gj->g", genomes, matrix, 1 - genomes)
    np.testing.assert_allclose(problem.evaluate(genomes), expected, 0, 0 if whole else 1e-10)
    assert {sg.MaxCut(layout(matrix)) for layout in [*LAYOUTS, nx.Graph]} == {problem}
    if upper[:, -1].any():
        rows = [(*ends, upper[tuple(ends)]) for ends in np.argwhere(upper)]
        assert sg.MaxCut(rows) == sg.MaxCut(np.array(rows)) == sg.MaxCut(iter(rows)) == problem


@given(
    st.lists(st.lists(st.integers(-70, 70).filter(bool), max_size=4), min_size=1).filter(any), SEEDS
)
def test_a_formula_scores_its_clauses(clauses, seed):
    rng = np.random.default_rng(seed)
    bits, weights = rng.random(70) < 0.5, rng.integers(0, 99, len(clauses)) / 4
    holds = np.array([any(bits[abs(x) - 1] == (x > 0) for x in clause) for clause in clauses])
    assert sg.MaxSAT(clauses, n=70).evaluate(bits) == holds.sum()
    assert sg.MaxSAT(clauses, weights, n=70).evaluate(bits) == weights[~holds].sum()
    assert sg.MaxSAT(clauses).n == max(abs(x) for clause in clauses for x in clause)


@pytest.mark.parametrize(
    ("problem", "text", "format"),
    [
        (sg.QUBO([[7, -2], [0, 4]], minimize=False), "2 3\n1 1 7\n1 2 -1\n2 2 4\n", "qubo-max"),
        (sg.MaxCut([(1, 2, -1.5), (0, 1, 5)]), "3 2\n2 3 -1.5\n1 2 5\n", None),
        (sg.MaxSAT(np.array([[1, -2], [2, 3]])), "p cnf 3 2\n1 -2 0\n2 3 0\n", None),
        (sg.MaxSAT([[1, 2], [-1], [3]], [math.inf, 2, 1]), "h 1 2 0\n2 -1 0\n1 3 0\n", None),
    ],
    ids=["qubo", "cut", "cnf", "wcnf"],
)
def test_they_are_what_a_file_gives_and_resume_its_store(problem, text, format, tmp_path):
    (tmp_path / "problem.txt").write_text(text)
    read = sg.read_problem(tmp_path / "problem.txt", format)
    assert type(read) is type(problem)
    assert read == problem == pickle.loads(pickle.dumps(problem))
    for each in read, problem:
        sg.run(sg.SteadyState(4), each, generations=2, seed=1, out=tmp_path / "store")
    assert len(list(tmp_path.glob("store/parts/*"))) == 1


def test_the_bits_of_a_networkx_graph_are_its_nodes():
    graph = nx.MultiGraph([("c", "a"), ("a", "b"), ("a", "b"), ("b", "b")])
    graph.add_edge("c", "b", weight=0.5)
    graph.add_node(("far", 1))
    numbered = nx.Graph([(2, 0), (0, 1)])
    assert list(sg.MaxCut(numbered).nodes) == [0, 1, 2]
    for each in graph, numbered:
        problem = sg.MaxCut(each)
        for bits in np.ndindex((2,) * problem.n):
            side = {node for node, bit in zip(problem.nodes, bits, strict=True) if bit}
            assert problem.evaluate(bits) == nx.cut_size(each, side, weight="weight")


@pytest.mark.parametrize(
    ("table", "cuts"),
    [
        ([(0, 1), (1, 2)], [1, 2, 1]),
        ([(0, 1, 2), (1, 2, 3), (0, 2, 4)], [6, 5, 7]),
        ([[0, 1, 2], [1, 0, 3], [2, 3, 0]], [3, 4, 5]),
        ([[1, 1, 0], [1, 0, 1], [0, 1, 0]], [1, 2, 1]),
    ],
)
def test_a_small_square_table_is_read_as_it_was_meant(table, cuts):
    assert sg.MaxCut(table).evaluate(np.eye(3, dtype=bool)).tolist() == cuts


def test_later_changes_to_the_arrays_do_not_reach_the_problem():
    matrix, rows = sparse.csr_array([[1.0, 2], [0, 3]]), np.array([[0.0, 1, 5]])
    qubo, cut = sg.QUBO(matrix), sg.MaxCut(rows)
    matrix.data[:], rows[0, 2] = 9, 9
    assert (qubo.evaluate("11"), cut.evaluate("01")) == (6, 5)


def test_small_integer_types_do_not_overflow():
    assert sg.QUBO(np.full((2, 2), 127, np.int8)).evaluate("11") == 508
    assert sg.QUBO(sparse.csr_array(np.ones((2, 2), bool))).evaluate("11") == 4


def test_a_name_labels_it_and_an_optimum_is_a_target(tmp_path):
    def run(optimum):
        ring = sg.MaxCut(nx.cycle_graph(12), name="ring, even", optimum=optimum)
        options = {"evaluations": 5000, "target": "optimum", "seed": 1, "out": tmp_path}
        return sg.run(sg.SteadyState(20), ring, **options).runs

    assert 8 <= run(8).best[0] < 12
    # Runs that stopped at a wrong optimum are not taken for those of the right one.
    assert run(12)[["problem", "best", "stopped"]].to_numpy().tolist() == [
        ["ring, even", 12, "target"]
    ]


def test_problems_without_names_are_told_apart():
    problems = [sg.QUBO(np.eye(3)), sg.QUBO(-np.eye(3)), sg.Noisy(sg.QUBO(np.eye(4)), sd=1)]
    assert sg.run(sg.SteadyState(4), problems, generations=2, seed=1).runs.problem.nunique() == 3


@pytest.mark.parametrize(
    ("make", "arguments", "message"),
    [
        (sg.QUBO, [np.ones((3, 4))], r"Q must be a square matrix, not of shape \(3, 4\)"),
        (sg.QUBO, [sparse.eye_array(3, 4)], "Q must be a square matrix"),
        (sg.QUBO, [[1, 2]], "Q must be a square matrix"),
        (sg.QUBO, [np.ones((0, 0))], "rows in Q must be an integer from 1"),
        (sg.QUBO, [sparse.coo_array((10**6 + 1,) * 2)], "rows in Q .* 1,000,000"),
        (sg.QUBO, [[[1, np.nan], [0, 1]]], r"Q\[0, 1\] must be a finite number, not NaN"),
        (sg.QUBO, [sparse.csr_array([[1, 0], [np.inf, 1]])], r"Q\[1, 0\] .* not inf"),
        (sg.QUBO, [[[1, 2], [3]]], "rows of Q must all have one length"),
        (sg.QUBO, [[[1j]]], "Q must hold real numbers"),
        (sg.QUBO, [[["1"]]], "Q must hold real numbers"),
        (sg.QUBO, [{(0, 0): 1}], "Q must hold real numbers"),
        (sg.QUBO, [[[2**53 + 1]]], "more digits than a float can hold"),
        (sg.QUBO, [np.ma.masked_equal([[1, 2], [3, 4]], 2)], "masked"),
        (sg.QUBO, [[[1]], "max"], "minimize must be true or false"),
        (sg.MaxCut, [np.triu(np.ones((4, 4)), 1)], r"symmetric, but graph\[0, 1\] is 1.0"),
        (sg.MaxCut, [np.triu(np.ones((3, 3)), 1)], "symmetric"),
        (sg.MaxCut, [np.ones((4, 5))], "graph must be a square matrix"),
        (sg.MaxCut, [np.full((4, 4), np.nan)], r"graph\[0, 0\] .* not NaN"),
        (sg.MaxCut, [[(0, 1, np.nan)]], "weight in row 0 of graph .* not NaN"),
        (sg.MaxCut, [[(0, 1, 1), (-1, 2, 1)]], "row 1 has the node -1"),
        (sg.MaxCut, [[(0, 1.5)]], "row 0 has the node 1.5"),
        (sg.MaxCut, [[("a", "b")]], "graph must hold real numbers"),
        (sg.MaxCut, [nx.DiGraph([(0, 1)])], "undirected"),
        (sg.MaxCut, [nx.Graph([("a", "b", {"weight": np.nan})])], r"\('a', 'b'\) .* not NaN"),
        (sg.MaxCut, [nx.Graph()], "rows in graph must be an integer from 1"),
        (sg.MaxSAT, [[[1, 2], [3, 0]]], r"clauses\[1\] has 0, but a literal"),
        (sg.MaxSAT, [[[1.5]]], r"clauses\[0\] has 1.5"),
        (sg.MaxSAT, [[1, 2]], "clauses must be lists of literals"),
        (sg.MaxSAT, [[]], "clauses must be lists of literals"),
        (sg.MaxSAT, [[[1], [2]], [1]], "a number for each of the 2 clauses"),
        (sg.MaxSAT, [[[1], [2]], [1, np.nan]], r"weights\[1\] must be at least 0, not nan"),
        (sg.MaxSAT, [[[1], [2]], [2**52, 2**52]], r"less than 2\^53"),
    ],
)
def test_bad_input_is_refused_by_name(make, arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        make(*arguments)


@pytest.mark.parametrize(
    ("problem", "name"),
    [(nx.cycle_graph(4), "MaxCut"), (np.eye(4), "QUBO"), (sparse.eye_array(4), "QUBO")],
    ids=["graph", "dense", "sparse"],
)
def test_a_bare_graph_or_matrix_is_shown_the_way(problem, name):
    with pytest.raises(TypeError, match=name):
        sg.run(sg.SteadyState(4), problem, generations=1)
