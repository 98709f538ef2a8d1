"""Problem files."""

import bz2
import gzip
import lzma
import pickle

import numpy as np
import pytest
import ssga_fast as sg
from hypothesis import given
from hypothesis import strategies as st

CNF = "c three clauses\np cnf 3 3\n1 -2 0\n2 3 0\n-1 -3 0\n"
GRAPH = "3 3\n1 2 5\n2 3 -1.5\n1 3 2\n"
TABLES = '3 2\n2 0 2\n"00" 1\n"01" 20\n"10" 300\n"11" 4000\n1 1\n"1" 0.5\n"0" -0.25\n'
WCNF = "p wcnf 3 4 9\n9 1 2 0\n2 -1 0\n5 -2 -3 0\n1 3 0\n"
WCNF_2022 = "h 1 2 0\n2 -1 0\n5 -2 -3 0\n1 3 0\n"
DIMACS = "p edge 3 2\ne 1 2\ne 2 3\n"
QUBO = "2 3\n1 1 7\n2 2 4\n1 2 -1\n"
GENOMES = ["000", "100", "001", "011", "111"]
SCORES = {
    CNF: [2, 2, 3, 2, 2],
    GRAPH: [0, 7, 0.5, 7, 0],
    TABLES: [0.75, 299.75, 19.75, 20.5, 4000.5],
    WCNF: [10, 3, 9, 5, 7],
    DIMACS: [0, 1, 1, 1, 0],
    WCNF_2022: [10, 3, 9, 5, 7],
}
NAMES = ["cnf", "graph", "tables", "wcnf", "dimacs", "wcnf-2022"]
WITH_HEADER = [text for text in SCORES if text != WCNF_2022]
SAVED = {
    "clean": str.encode,
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "tabs and blank lines": lambda text: text.replace(" ", "\t ").replace("\n", " \n\n").encode(),
    "no last newline": lambda text: text.strip().encode(),
    "comments": lambda text: ("# é\n%% x\n" + text.replace("\n", " # y\nc z\n")).encode("latin-1"),
    "gzip": lambda text: gzip.compress(text.encode(), mtime=0),
    "bzip2": lambda text: bz2.compress(text.encode()),
    "xz": lambda text: lzma.compress(text.encode(), preset=0),
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("problems")

    def call(content, name="problem.txt", format=None, **options):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return sg.read_problem(folder / name, format, **options)

    return call


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("text", SCORES, ids=NAMES)
@pytest.mark.parametrize("form", SAVED)
def test_files_as_they_come(read, text, form):
    problem = read(SAVED[form](text))
    assert problem.evaluate(GENOMES).tolist() == SCORES[text]
    assert problem == read(text) == pickle.loads(pickle.dumps(problem))


def test_clauses_may_span_lines_and_close_as_satlib_does(read):
    assert read("p  cnf 3 3\n1\n-2 0 2 3\n0 -1 -3 0\n%\n0\n\n") == read(CNF)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "line 1: the file ends before its header"),
        ("p cnf 3 3 9\n", "line 1: expected the header 'p cnf VARIABLES CLAUSES'"),
        (CNF.encode("utf-16"), "line 1: expected a header, not bytes that are not UTF-8"),
        (WCNF.replace("2 -1", "-2 -1"), "line 3: a weight, unless h, must be an integer from 0"),
        (WCNF[:-5], "line 5: the file ends inside a clause"),
        (WCNF_2022[:-2], "line 4: expected a clause"),
        ('c "ncls": 5,\n' + WCNF_2022, "line 5: the file ends after 4 of the 5 clauses"),
        (f"h 1 0\n{2**53} -1 0\n", "line 2: the soft weights add up to 9007199254740992"),
        (DIMACS + "e 2 1 7\n", "line 4: the edge from 2 to 1 already has the weight 1"),
        (GRAPH.replace("-1.5", str(2**53 + 1)), "line 3: .* more digits than a float can hold"),
        (CNF.replace("3 3", "3 4"), "line 5: the file ends after 3 of its header's 4 clauses"),
        (CNF.replace("3 3", "3 2"), "line 5: there are more than the 2 clauses"),
        (CNF.replace("3 3", "3 4")[:-2], "line 5: the file ends inside a clause"),
        (CNF.replace("2 3", "2 4"), "line 4: a literal must be an integer from -3 to 3, not '4'"),
        (CNF + "%\n1 0\n", "line 7: expected nothing after"),
        (GRAPH.replace("1 2 5", "0 2 5"), "line 2: a node must be an integer from 1 to 3, not '0'"),
        (GRAPH.replace("-1.5", "nan"), "line 3: a weight must be a finite number"),
        (GRAPH.replace("-1.5", "1,5"), "line 3: a weight must be a finite number"),
        (GRAPH[:-2], "line 4: expected an edge"),
        (GRAPH[:-6], "line 3: the file ends before edge 3"),
        (GRAPH + "1 2 1\n", "line 5: the file goes on past the 3 entries"),
        ("9999999 1\n1 2 3\n", "line 1: .* from 1 to 1000000"),
        (TABLES.replace("2 0 2", "2 0 3"), "line 2: a variable must be an integer from 0 to 2"),
        (TABLES.replace('"01"', '"00"'), 'line 4: subfunction 1 has the pattern "00" twice'),
        (TABLES.replace('"11" 4000\n', ""), "line 6: expected a quoted pattern of 2 bits"),
        (gzip.compress(CNF.encode(), mtime=0)[:-9], "damaged or cut-off gzip"),
        (bz2.compress(CNF.encode())[:-9], "damaged or cut-off bzip2"),
        (lzma.compress(CNF.encode(), preset=0)[:-9], "damaged or cut-off xz"),
    ],
)
def test_a_mistake_is_named_with_its_line(read, text, message):
    with pytest.raises(ValueError, match=f"problem.txt.* {message}"):
        read(text)


def test_the_size_limit_counts_unpacked_bytes(read, monkeypatch):
    monkeypatch.setattr("ssga_fast.limits.PROBLEM_FILE_BYTES", 999)
    with pytest.raises(ValueError, match="past the limit"):
        read(gzip.compress((CNF + "\n" * 1000).encode()))


@given(st.sampled_from(WITH_HEADER), st.data())
def test_a_lost_or_doubled_line_is_never_misread(read, text, data):
    lines = [line for line in text.splitlines(keepends=True) if not line.startswith("c")]
    at = data.draw(st.integers(0, len(lines) - 1))
    damaged = data.draw(
        st.sampled_from([lines[:at], lines[:at] + lines[at + 1 :], lines[: at + 1] + lines[at:]])
    )
    with pytest.raises(ValueError, match=r"line \d+"):
        read("".join(damaged))


LONG_GRAPH = "30 29\n" + "".join(f"{node} {node + 1} 0.{node + 100}\n" for node in range(1, 30))


LONG_CNF = "p cnf 9 25\n" + "1 -2 3 0\n" * 24 + "4 5 -6"


@pytest.mark.parametrize("text", [LONG_CNF + "\n", DIMACS, LONG_GRAPH], ids=range(3))
def test_a_file_cut_anywhere_is_refused(read, text):
    for end in range(len(text) - 1):
        with pytest.raises(ValueError, match=r"line \d+"):
            read(text[:end])
    assert read(text[:-1]) == read(text)


@pytest.mark.parametrize(
    "content",
    [bytes(range(256)), b"PK\3\4\xff x", "a,b\n1,2\n", "2 269\n55 95\n10 4\n", "p qubo 0 2 1 1\n"],
    ids=["binary", "zip", "csv", "knapsack", "qbsolv"],
)
def test_any_other_file_is_refused_with_the_formats_that_are_read(read, content):
    with pytest.raises(ValueError, match=r"CNF, WCNF, .* QUBO .* Function") as refusal:
        read(content)
    assert str(refusal.value).isascii()
    assert str(refusal.value).isprintable()


@pytest.mark.parametrize("text", [CNF, WCNF], ids=["cnf", "wcnf"])
@pytest.mark.parametrize("ending", ["", "\n", "\n%\n0\n"])
def test_the_last_clause_needs_no_zero(read, text, ending):
    assert read(text.removesuffix(" 0\n") + ending) == read(text)


def test_a_file_of_or_library_starts_with_its_count_of_problems(read):
    other = "3 2\n1 1 1\n1 3 -5\n"
    assert read(f" 1\n{QUBO}") == read(QUBO, format="qubo-max")
    several = f"3\n{QUBO}{other}{QUBO}"
    for instance, text in enumerate([QUBO, other, QUBO], 1):
        problem = read(several, "bqp.txt", "qubo-min", instance=instance)
        assert (problem, problem.label) == (read(text, format="qubo-min"), f"bqp.txt-{instance}")
    for instance in None, 4:
        with pytest.raises(ValueError, match="holds 3 problems; give instance=1 to 3"):
            read(several, instance=instance)
    with pytest.raises(ValueError, match="line 11: the file ends before entry 3"):
        read(several[:-7], instance=1)
    with pytest.raises(ValueError, match="holds one problem"):
        read(GRAPH, instance=2)


@pytest.mark.parametrize("name", ["a.qubo", "A.QUBO.gz", "be100.1.sparse"])
def test_a_file_that_is_named_like_a_qubo_needs_its_format(read, name):
    with pytest.raises(ValueError, match='format="qubo-min"'):
        read(GRAPH, name)
    assert read(GRAPH, name, "qubo-min").evaluate("110") == 10
    assert read(GRAPH, name, "max-cut") == read(GRAPH)


@pytest.mark.parametrize("text", ["0 1\n1 2\n", "1 2 5\n2 3 1\n", "1 2 0\n2 3 1\n", "0,1\n1,2\n"])
def test_an_edge_list_with_no_header_is_shown_the_way(read, text):
    with pytest.raises(ValueError, match=r"no header, .* MaxCut\("):
        read(text)


def test_a_file_takes_a_name_and_an_optimum(tmp_path):
    (tmp_path / "graph.txt").write_text(GRAPH)
    problem = sg.read_problem(tmp_path / "graph.txt", name="triangle", optimum=7)
    runs = sg.run(sg.SteadyState(4), problem, evaluations=99, target="optimum", seed=1).runs
    assert (runs.problem[0], runs.best[0], list(problem.nodes)) == ("triangle", 7, [1, 2, 3])


def test_a_qubo_is_not_read_as_a_graph(read):
    with pytest.raises(ValueError, match=r'line 2: .* format="qubo-min" .* "qubo-max"'):
        read(QUBO)
    assert read(QUBO, format="max-cut").evaluate("01") == -1


@pytest.mark.parametrize(("format", "best"), [("qubo-min", 0), ("qubo-max", 9)])
def test_a_qubo_is_searched_in_its_direction(read, format, best):
    problem = read(QUBO, format=format)
    assert problem.evaluate(["00", "01", "10", "11"]).tolist() == [0, 4, 7, 9]
    assert sg.run(sg.SteadyState(8), problem, generations=9, seed=1).runs.best[0] == best
    assert problem != read(QUBO, format="max-cut")


def test_a_qubo_is_one_triangle_of_its_matrix(read):
    rng = np.random.default_rng(1)
    matrix = np.tril(rng.integers(-99, 99, (70, 70)))
    entries = "".join(f"{i + 1} {j + 1} {matrix[i, j]}\n" for i, j in np.argwhere(matrix))
    problem = read(f"70 {np.count_nonzero(matrix)}\n{entries}", format="qubo-min")
    genomes = rng.integers(0, 2, (100, 70))
    expected = np.einsum("gi,ij,gj->g", genomes, matrix + np.tril(matrix, -1).T, genomes)
    assert problem.evaluate(genomes).tolist() == expected.tolist()
    with pytest.raises(ValueError, match=r"line 3: .* one triangle"):
        read("2 2\n1 2 5\n2 1 5\n", format="qubo-max")


def test_a_named_format_must_exist_and_fit(read):
    with pytest.raises(ValueError, match="choose from max-sat"):
        read(QUBO, format="qubo")
    with pytest.raises(ValueError, match=r'"qubo-min" was given, but .* max-sat'):
        read(CNF, format="qubo-min")


def test_both_forms_of_wcnf_are_one_minimised_problem(read):
    assert read(WCNF) == read(WCNF_2022) == read(WCNF.replace("\n9 ", "\n77\n"))
    assert sg.run(sg.SteadyState(8), read(WCNF), generations=9, seed=1).runs.best[0] == 1
    assert read("p wcnf 1 2\n9 1 0\n99 -1 0\n").evaluate(["0", "1"]).tolist() == [9, 99]


def test_soft_clauses_alone_could_be_a_formula_that_lost_its_header(read):
    soft = "2 -1 0\n1 2 0\n"
    with pytest.raises(ValueError, match='format="weighted-max-sat"'):
        read(soft)
    assert read(soft, "soft.wcnf") == read(soft, format="weighted-max-sat")


@pytest.mark.parametrize("count", [2, 4])
def test_an_edge_of_a_dimacs_graph_counts_once_when_listed_from_both_ends(read, count):
    both_ways = f"p edge 3 {count}\nn 1 5\ne 1 2\ne 2 1\ne 2 3\ne 3 2\n"
    assert read(both_ways) == read(DIMACS) == read("3 2\n1 2 1\n2 3 1\n")


def test_the_digests_that_stores_hold_do_not_change(read):
    digests = [read(text).sha256[:16] for text in (CNF, GRAPH, TABLES)]
    assert digests == ["d51056bc62d46c41", "f8893d13abb029bb", "d74af333689c3fb9"]


def test_a_file_shows_whether_it_can_score_below_zero(read):
    assert read(GRAPH).can_be_negative
    assert read(TABLES.replace("-0.25", "-2")).can_be_negative
    assert not any(read(text).can_be_negative for text in (CNF, WCNF, DIMACS, TABLES))


def test_files_of_one_name_get_labels_that_differ(tmp_path):
    for folder, text in (("a", CNF), ("b", CNF.replace("-2", "2"))):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "1.cnf.xz").write_bytes(SAVED["xz"](text))
    results = sg.run(sg.SteadyState(4), sorted(tmp_path.glob("*/*")), generations=2, seed=1)
    assert results.runs.problem.tolist() == ["a/1.cnf", "b/1.cnf"]


@given(st.sampled_from(list(SCORES)), st.integers(0, 70), st.integers(0, 3), st.binary(max_size=3))
def test_damaged_bytes_give_an_error_or_a_problem_that_runs(read, text, at, lost, junk):
    try:
        problem = read(text.encode()[:at] + junk + text.encode()[at + lost :])
    except ValueError as error:
        problem = error
    if isinstance(problem, ValueError):
        assert "problem.txt" in str(problem)
    else:
        assert np.isfinite(sg.run(sg.SteadyState(4), problem, generations=2, seed=1).runs.best[0])


@given(st.lists(st.lists(st.integers(-70, 70).filter(bool), max_size=4), min_size=1), st.randoms())
def test_a_formula_scores_its_satisfied_clauses(read, clauses, rng):
    body = "".join(" ".join(map(str, [*clause, 0])) + "\n" for clause in clauses)
    bits = [rng.random() < 0.5 for _ in range(70)]
    satisfied = sum(any(bits[abs(x) - 1] == (x > 0) for x in clause) for clause in clauses)
    assert read(f"p cnf 70 {len(clauses)}\n{body}").evaluate(bits) == satisfied


@pytest.mark.parametrize(
    "landscape", [sg.NK(70, 3, instance=2), sg.NK(9, 0), sg.NK(8, 7, "adjacent")]
)
def test_a_landscape_can_be_written_and_read_back(landscape, tmp_path):
    landscape.write(tmp_path / "nk.txt")
    genomes = np.random.default_rng(1).random((200, landscape.n)) < 0.5
    scores = sg.read_problem(tmp_path / "nk.txt").evaluate(genomes)
    np.testing.assert_allclose(scores, landscape.evaluate(genomes), rtol=1e-14)


def test_a_store_knows_a_file_by_its_content(read, tmp_path):
    def run(problem):
        return sg.run(sg.SteadyState(4), problem, generations=2, seed=1, out=tmp_path)

    run(read(GRAPH))
    assert run(read(GRAPH, "renamed.txt")).runs.problem[0] == "renamed.txt"
    assert len(list(tmp_path.glob("parts/*"))) == 1
    assert run(read(GRAPH.replace(" 5", " 50"))).runs.best[0] > 40
    assert sg.load(tmp_path).runs.problem.nunique() == 2
