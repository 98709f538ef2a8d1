"""Study files, and the `sweep` command."""

import json
import signal
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
import ssga_fast as sg
from helpers import assert_same, wait_for
from ssga_fast import api
from ssga_fast.papers import smith_vavak
from ssga_fast.papers.second_chance import study as second_chance
from ssga_fast.study import read_study

EXAMPLES = Path(__file__).parents[1] / "examples"
STUDY = """\
seed = 1  # Köln
replicates = 10
evaluations = 200

[[algorithm]]
kind = "steady-state"
population = [10, 20]
crossover = "none"
replacement = ["worst", { kind = "kill-tournament", size = [2, 3] }]

[[problem]]
kind = "nk"
n = 24
k = [2, 6]
"""


def by_hand():
    replacements = ["worst", sg.KillTournament(2), sg.KillTournament(3)]
    algorithms = sg.grid(
        sg.SteadyState, population=[10, 20], crossover=None, replacement=replacements
    )
    return sg.run(
        algorithms, sg.grid(sg.NK, n=24, k=[2, 6]), evaluations=200, replicates=10, seed=1
    )


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("cp1252", "\r\n")]
)
def test_a_study_is_the_same_as_its_call(cli, tmp_path, encoding, newline):
    (tmp_path / "study.toml").write_text(STUDY, encoding=encoding, newline=newline)
    assert "nk:n=24,k=6" in cli("sweep study.toml --out out").stdout
    assert_same(sg.load(tmp_path / "out"), by_hand())


def test_three_shards_make_the_whole(cli, tmp_path):
    (tmp_path / "study.toml").write_text(STUDY)
    for shard, missing in ("3/3", 80), ("1/3", 40), ("2/3", 0):
        assert cli("sweep study.toml --out out --shard", shard).returncode == 0
        assert sg.load(tmp_path / "out").missing == missing
    assert_same(sg.load(tmp_path / "out"), by_hand())


def test_other_shards_of_a_finished_study_do_nothing(cli, tmp_path):
    (tmp_path / "study.toml").write_text(STUDY)
    cli("sweep study.toml --out out")
    assert "replicates missing: 0" in cli("sweep study.toml --out out --shard 2/3").stdout
    assert len(list(tmp_path.glob("out/parts/*"))) == 1


def test_a_dry_run_counts_and_writes_nothing(cli, tmp_path):
    (tmp_path / "study.toml").write_text(STUDY)
    counts = json.loads(cli("sweep study.toml --dry-run --out out --format json").stdout)
    assert counts == [{"configurations": 12, "replicates": 120, "evaluations": 24_000}]
    assert not (tmp_path / "out").exists()


def test_files_and_functions_are_found_beside_the_study(cli, tmp_path):
    (folder := tmp_path / "study").mkdir()
    (folder / "graph.txt").write_text("3 2\n1 2 5\n2 3 1\n")
    (folder / "beside.py").write_text("def cost(bits):\n    return bits.sum() + 2\n")
    problems = '[[problem]]\npath = "graph.txt"\n'
    problems += '[[problem]]\nfunction = "beside:cost"\nn = 4\nminimize = true\n'
    (folder / "study.toml").write_text(STUDY.partition("[[problem]]")[0] + problems)
    rows = json.loads(cli("sweep study/study.toml --out out --format json").stdout)
    assert {(row["problem"], row["best_found"]) for row in rows} == {("graph.txt", 6), ("cost", 2)}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("replicates", "replicats", "unknown key 'replicats' (did you mean 'replicates'?)"),
        ("population", "size", "[[algorithm]] 1: unknown steady-state parameter 'size'"),
        ("[10, 20]", "[10, 0]", "[[algorithm]] 1: population must be an integer from 1 to"),
        ("[10, 20]", "[]", "the axis population is empty"),
        ("size = [2, 3]", "size = 2.5", "[[algorithm]] 1: replacement: size must be an integer"),
        ('"worst"', '"wurst"', "replacement: unknown replacement 'wurst'"),
        (
            'kind = "steady-state"',
            "",
            "kind is missing; choose from cellular, generational, steady-state",
        ),
        (
            'kind = "nk"',
            "",
            "[[problem]] 1: a problem needs one of the keys kind, path and function",
        ),
        ('kind = "nk"', 'path = "absent.cnf"', "unknown key beside path 'n'"),
        ("k = [2, 6]", "", "nk needs k"),
        ("evaluations = 200", "evaluations = [200, 400]", "evaluations must be an integer"),
        ("evaluations = 200", "", "either evaluations or generations"),
        ("[[problem]]", "[[takeover]]", "unknown key in a study of takeovers 'evaluations'"),
        ("seed = 1", "seed = ", "is not TOML in UTF-8: Invalid value (at line 1"),
        ("# K", "#" * 2**20, "limit of 1 MiB"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mistake_names_its_key(cli, tmp_path, old, new, message):
    (tmp_path / "study.toml").write_text(STUDY.replace(old, new), encoding="utf-8")
    ended = cli("sweep study.toml --out out")
    assert (ended.returncode, ended.stderr.count("\n")) == (2, 1)
    assert message in ended.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGINT"])
def test_a_signal_saves_finished_work(tmp_path, name):
    (tmp_path / "marks.py").write_text(
        "import itertools, pathlib, time\ncalls = itertools.count()\n"
        "def fitness(bits):\n"
        "    if next(calls) == 700:\n"
        "        pathlib.Path('waiting').touch()\n"
        "        for _ in range(1000):\n"
        "            time.sleep(0.1)\n"
        "    return bits.sum()\n"
    )
    problem = '[[problem]]\nfunction = "marks:fitness"\nn = 9\n'
    (tmp_path / "study.toml").write_text(STUDY.partition("[[problem]]")[0] + problem)
    command = [sys.executable, "-m", "ssga_fast", "sweep", "study.toml", "--out", "out"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as sweep:
        wait_for((tmp_path / "waiting").exists)
        sweep.send_signal(getattr(signal, name))
        assert "interrupted after 3 of 60 replicates" in sweep.communicate(timeout=30)[1]
    assert (sweep.returncode, len(sg.load(tmp_path / "out").runs)) == (130, 3)


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.toml")), ids=lambda path: path.stem)
def test_the_examples_run(path):
    plan = read_study(path)
    plan.replicates = range(2)
    assert len(api.execute(plan).runs) == 2 * len(plan.configurations)


def test_the_papers_examples_are_the_papers_grids():
    takeovers = [each.takeover for each in read_study(EXAMPLES / "smith-vavak.toml").configurations]
    assert takeovers == smith_vavak.TAKEOVERS
    for n in second_chance.SIZES:
        configurations = read_study(EXAMPLES / f"second-chance-{n}.toml").configurations
        assert [(each.problem, each.algorithm) for each in configurations] == [
            (second_chance.problem_of(n, name), second_chance.algorithm_of(n, method))
            for name in second_chance.PROBLEMS
            for method in second_chance.METHODS
        ]


def study_of(tmp_path, text, **files):
    (folder := tmp_path / "elsewhere").mkdir()
    for name, content in files.items():
        (folder / name.replace("_dot_", ".")).write_text(textwrap.dedent(content))
    (folder / "study.toml").write_text(textwrap.dedent(text))
    return read_study(folder / "study.toml")


def labels(plan, name):
    return list(dict.fromkeys(each.parameters[name] for each in plan.descriptions))


def test_problems_nest_with_axes_at_each_level(tmp_path):
    text = """
        evaluations = 200
        algorithm = ["steady-state"]
        [[problem]]
        kind = "noisy"
        sd = [1, 2]
        problem = { kind = "changing", every = 50, problem = ["g.txt", { kind = "onemax", n = 8 }] }
        [[problem]]
        kind = "noisy"
        flip = 0.5
        problem = "changing:problem=(g.txt),every=9"
        [[problem]]
        path = "q.txt"
        format = ["qubo-min", "qubo-max"]
    """
    plan = study_of(tmp_path, text, g_dot_txt="2 1\n1 2 3\n", q_dot_txt="2 2\n1 1 7\n1 2 -1\n")
    inner = [sg.Changing(one, 50) for one in (tmp_path / "elsewhere/g.txt", "onemax:n=8")]
    problems = [each.values[1] for each in plan.descriptions]
    assert problems[:4] == sg.grid(sg.Noisy, sd=[1, 2], problem=inner)
    assert problems[4] == sg.Noisy(sg.Changing(inner[0].problem, 9), flip=0.5)
    assert [problem.minimize for problem in problems[5:]] == [True, False]
    assert len(labels(plan, "problem")) == 7


def test_rules_of_your_own_and_every_operator_take_axes(tmp_path):
    text = """
        generations = 2
        problem = ["changing:problem=(onemax:n=8),every=150"]
        [[algorithm]]
        kind = "steady-state"
        replacement = ["own_rules:nth:count=1", { function = "own_rules:nth", count = [2, 3] }]
        [[algorithm]]
        kind = "generational"
        selection = [3, { size = 4 }, { kind = "linear-rank", pressure = 2 }, "own_rules:first"]
        mutation = { rate = "2/n" }
        hypermutation = ["none", { rate = 0.3 }]
    """
    rules = "def nth(step, count):\n    return count\ndef first(step):\n    return 0\n"
    plan = study_of(tmp_path, text, own_rules_dot_py=rules)
    algorithms = [each.values[0] for each in plan.descriptions]
    assert [str(each.replacement) for each in algorithms[:3]] == [
        f"nth:count={n}" for n in (1, 2, 3)
    ]
    assert algorithms[3:] == sg.grid(
        sg.Generational,
        selection=[3, 4, sg.LinearRank(2), sg.CustomSelection(sys.modules["own_rules"].first)],
        mutation="2/n",
        hypermutation=[None, sg.Hypermutation(0.3)],
    )


def test_a_function_takes_all_its_keys(tmp_path):
    text = """
        evaluations = 100
        algorithm = ["steady-state"]
        [[problem]]
        function = "own_keys:worth"
        n = 3
        args = [[5, 2, 1], 10]
        repair = "own_keys:without_first"
        dtype = "int64"
        optimum = 13
        [[problem]]
        function = "own_keys:tuned"
        space = { depth = "integer:low=1,high=4" }
    """
    code = """
        def worth(bits, values, base):
            return bits @ values + base
        def without_first(bits):
            return [0, *bits[1:]]
        def tuned(depth):
            return depth
    """
    plan = study_of(tmp_path, text, own_keys_dot_py=code)
    worth, tuned = (each.values[1] for each in plan.descriptions)
    assert (worth.evaluate("111"), worth.optimum, worth.dtype) == (13, 13, "int64")
    assert tuned.space == sg.Space(depth=sg.Integer(1, 4))


def test_each_problem_table_may_set_its_budget_and_target(cli, tmp_path):
    tables = """
        [[problem]]
        kind = "onemax"
        n = [8, 12]
        evaluations = "2*n^2"
        [[problem]]
        kind = "onemax"
        n = 8
        generations = 1000
        target = "optimum"
    """
    (tmp_path / "study.toml").write_text(STUDY + textwrap.dedent(tables))
    for _ in range(2):
        assert cli("sweep study.toml --out out").returncode == 0
    runs = sg.load(tmp_path / "out").runs
    assert len(runs) == 6 * 5 * 10
    spent = runs.groupby("problem", observed=True).evaluations.max().to_dict()
    assert spent.pop("onemax:n=8,generations=1000,target=optimum") < 1000
    assert list(spent.values()) == [200, 200, 128, 288]


def test_a_study_nests_algorithms_and_graphs(tmp_path):
    (study := tmp_path / "study.toml").write_text("""
seed = 1
generations = 3
measures = ["distinct", "fixed"]
problem = "onemax:n=12"

[[algorithm]]
kind = "islands"
algorithm = { kind = "steady-state", population = 6, replacement = ["worst", "oldest"] }
graph = ["star:size=3", { kind = "ring", size = [2, 4] }]
selection = 3

[[algorithm]]
kind = "cellular"
graph = { edges = [[0, 1], [1, 2], [2, 3]], directed = true }

[[algorithm]]
kind = "steady-state"
asynchronous = ["none", 2, { workers = 4, spread = 0 }]
""")
    islands = sg.grid(sg.SteadyState, population=6, replacement=["worst", "oldest"])
    graphs = [sg.Star(3), sg.Ring(2), sg.Ring(4)]
    algorithms = [
        *sg.grid(sg.Islands, algorithm=islands, graph=graphs, selection=3),
        sg.Cellular(sg.Graph([(0, 1), (1, 2), (2, 3)], directed=True)),
        *sg.grid(sg.SteadyState, asynchronous=[None, 2, sg.Asynchronous(4, spread=0)]),
    ]
    called = sg.run(
        algorithms, "onemax:n=12", generations=3, seed=1, measures=["distinct", "fixed"]
    )
    assert_same(api.execute(read_study(study)), called)


def test_a_study_of_takeovers_takes_whole_algorithms(tmp_path):
    (study := tmp_path / "study.toml").write_text("""
seed = 1
replicates = 5
[[takeover]]
algorithm = ["generational:population=8", { kind = "cellular", graph = "ring:size=8" }]
""")
    algorithms = [sg.Generational(8), sg.Cellular(sg.Ring(8))]
    called = sg.simulate(sg.grid(sg.Takeover, algorithm=algorithms), replicates=5, seed=1)
    assert_same(api.execute(read_study(study), out=tmp_path / "out"), called)
    assert_same(sg.load(tmp_path / "out"), called)


def test_a_study_finds_its_own_measures_and_variation_beside_it(tmp_path):
    (tmp_path / "parts_of_mine.py").write_text("""
def ones(population):
    return population.genomes.sum()

def fill(step, upto):
    step.child[:upto] = True
""")
    (study := tmp_path / "study.toml").write_text("""
generations = 5
measures = ["parts_of_mine:ones"]
problem = "onemax:n=8"

[[algorithm]]
kind = "generational"
population = 4
elites = 0
density = 0
crossover = ["none", "parts_of_mine:fill:upto=1"]
mutation = { function = "parts_of_mine:fill", upto = [2, 5] }
""")
    assert api.execute(read_study(study)).runs.final_ones.tolist() == [8, 20, 8, 20]
