"""What the options of `compare` and `takeover` can say, and how their results are printed."""

import importlib
import json
import sys

import pytest
import ssga_fast as sg

SMALL = "--population 20 --evaluations 200 --replicates 8 --seed 1"
ONE = f"{SMALL} --replacement worst"
MINE = """
import ssga_fast as sg

def oldest(step):
    return step.oldest

def never(step):
    return -1

def among_first(step, count):
    return int(step.random[0] * count)

def weighted(bits, weight, word):
    assert word == "word" and bits.dtype == int and bits[0] == 0
    return weight * bits.sum()

def without_first(bits):
    bits[0] = 0
    return bits

def below_zero(bits):
    return bits.sum() - 100

def moving(bits, epoch):
    return (bits == epoch % 2).sum()

def distance(depth):
    return abs(depth - 5)

ready = sg.Function(lambda bits, values: bits @ values, 3, args=([1, 2, 4],), name="ready")
"""


@pytest.fixture
def rows(cli, tmp_path):
    """The rows that a command prints, beside a module `mine`."""
    (tmp_path / "mine.py").write_text(MINE)

    def call(*arguments):
        ended = cli(*arguments, "--format json")
        assert ended.returncode == 0, ended.stderr
        return json.loads(ended.stdout)

    yield call
    sys.modules.pop("mine", None)


def column(rows, name):
    return sorted(row[name] for row in rows)


def test_the_whole_catalogue_runs_beside_generational_algorithms(rows):
    axes = "--replacement all --selection all --algorithm steady-state --algorithm generational"
    found = rows("compare --problem onemax:n=30", SMALL, axes)
    shared = {"population": 20, "selection": sg.SELECTIONS}
    expected = sg.grid(sg.SteadyState, replacement=sg.ALL_REPLACEMENTS, **shared)
    expected += sg.grid(sg.Generational, **shared)
    assert column(found, "algorithm") == sorted(map(str, expected))


def test_senseless_members_of_a_catalogue_are_left_out_with_a_notice(cli, rows):
    ended = cli("compare --selection 1 --format csv", SMALL)
    assert (ended.returncode, ended.stdout.count("\n")) == (0, 8)
    assert "left out 1 combination: conservative" in ended.stderr
    for problem in "mine:below_zero --n 9", "noisy:problem=(onemax:n=9),sd=9":
        found = rows("compare --selection all --problem", problem, ONE)
        assert len(found) == len(sg.SELECTIONS) - 1
    takeovers = rows("takeover --population 30 --replicates 9 --replacement all")
    assert {row["label"] for row in takeovers} == {
        *sg.REPLACEMENTS,
        *("rank", "rank-elitist", "generational"),
    }


def test_each_algorithm_takes_the_options_that_it_has(rows):
    options = (
        "--algorithm steady-state --algorithm generational:population=10 --elites 2 --unique "
        "--sampling universal --offspring 1e1 --density 0.1 --mutation 2/n --reevaluate change "
        "--hypermutation hypermutation --immigrants immigrants "
        "--problem changing:problem=(onemax:n=20),every=50"
    )
    shared = {"offspring": 10, "density": 0.1, "mutation": "2/n", "reevaluate": "change"}
    shared |= {"hypermutation": "hypermutation", "immigrants": "immigrants"}
    expected = [
        sg.Generational(10, elites=2, sampling="universal", **shared),
        sg.SteadyState(20, unique=True, **shared),
    ]
    found = rows("compare", ONE, options)
    assert column(found, "algorithm") == list(map(str, expected))
    assert column(found, "ranked_by") == ["offline"] * 2


def test_a_mutation_rate_may_be_written_as_people_write_it(rows):
    plain = rows("compare", ONE)
    assert rows("compare --mutation 1/n", ONE) == plain
    assert column(rows("compare --mutation 0.015625", ONE), "mean") == column(plain, "mean")


def test_a_range_stands_for_each_of_its_numbers(rows):
    problems = "--problem nk:n=12,k=2,instance=0..4"
    assert len(rows("compare", problems, ONE)) == 5
    assert column(rows("compare --over instance", problems, ONE), "instances") == [5]
    assert len(rows("compare --selection tournament:size=2..4", ONE)) == 3


def test_a_budget_may_depend_on_the_length(rows):
    command = "compare --problem onemax:n=10 --problem onemax:n=20 --population 20 --replicates 5"
    found = rows(command, "--replacement worst --seed 1 --evaluations 2*n^2")
    expected = sg.run(
        sg.SteadyState(20),
        sg.grid(sg.OneMax, n=[10, 20]),
        evaluations="2*n^2",
        replicates=5,
        seed=1,
    )
    assert [row["mean"] for row in found] == expected.summary()["mean"].tolist()
    stopping = "--evaluations 1e5 --stagnation 3 --out runs"
    rows(command, stopping)
    assert set(sg.load("runs").runs.stopped) == {"stagnation"}


def test_rules_of_ones_own(rows):
    found = rows("compare --replacement oldest --replacement mine:oldest", SMALL)
    assert found[0]["mean"] == found[1]["mean"]
    assert len(rows("compare --selection mine:among_first:count=2..3", ONE)) == 2
    (stuck,) = rows("takeover --population 9 --replicates 4 --replacement mine:never --max-steps 7")
    assert (stuck["unfinished"], stuck["loss"]) == (4, 0)


@pytest.mark.parametrize(
    ("problem", "best"),
    [
        (
            "mine:weighted --n 4 --arg 2.5 --arg word --dtype int --repair mine:without_first "
            "--optimum 7.5 --target optimum",
            7.5,
        ),
        ("mine:ready", 7),
        ("mine:distance --minimize --space depth=integer:low=1,high=8", 0),
        ("mine:moving --n 3 --every 50 --reevaluate always", 3),
        ("mine:below_zero --n 3 --noisy", -97),
        ("noisy:problem=(mine:below_zero),sd=0.01 --n 3", -97),
    ],
)
def test_a_functions_options(rows, problem, best):
    assert column(rows("compare --problem", problem, ONE), "best_found") == [best]


def test_a_file_that_cannot_tell_its_format_says_what_to_type(cli, rows, tmp_path):
    (tmp_path / "small.sparse").write_text("2 3\n1 1 7\n2 2 4\n1 2 -1\n")
    for wrong in "", "--format qubo-min":
        refused = cli("compare --problem small.sparse", wrong, ONE)
        assert (refused.returncode, refused.stderr.count("\n")) == (2, 1)
        assert "--problem-format qubo-min" in refused.stderr
        assert '"' not in refused.stderr
    for problem in "small.sparse", "noisy:problem=(small.sparse),sd=0.01":
        found = rows("compare --problem-format qubo-max --problem", problem, ONE)
        assert column(found, "best_found") == [9]


def test_a_tilde_is_the_home_folder(cli, tmp_path, monkeypatch):
    # matplotlib must find its cache of fonts before the home folder moves.
    importlib.import_module("matplotlib.font_manager")
    home = tmp_path / "home"
    home.mkdir()
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("USERPROFILE", str(home))
    (home / "tiny.cnf").write_text("p cnf 2 1\n1 2 0\n")
    assert cli("compare --problem=~/tiny.cnf --out=~/runs --plot=~/plot.png", ONE).returncode == 0
    assert cli("report ~/runs --out=~/page").returncode == 0
    assert {path.name for path in home.iterdir()} >= {"tiny.cnf", "runs", "plot.png", "page"}


def test_rankings_within_groups_and_across_problems(rows):
    axes = "--population 10 --replacement oldest --problem onemax:n=30..32"
    within = rows("compare --by population", ONE, axes)
    assert column(within, "rank").count(1) >= 6
    assert set(column(within, "population")) == {10, 20}
    across = rows("compare --ranks", ONE, axes)
    assert sum(column(across, "mean_rank")) == pytest.approx(1 + 2 + 3 + 4)


def test_tables_for_papers(cli):
    algorithms = sg.grid(sg.SteadyState, population=20, replacement=sg.REPLACEMENTS)
    table = sg.run(algorithms, sg.NK(64, 6), evaluations=200, replicates=8, seed=1).table()
    assert cli("compare --format latex", SMALL).stdout == table.to_latex()
    assert cli("compare --format markdown", SMALL).stdout == table.to_markdown()
    takeover = "takeover --population 30 --replicates 9 --replacement worst --format"
    assert cli(takeover, "latex").stdout.count(r" \\") == 3
    assert (
        cli(takeover, "markdown").stdout.splitlines()[3].startswith("|  | exact model | 0.0000 |")
    )


def test_morans_process(rows):
    moran = "--population 100 --replacement random --selection roulette --advantage 1.1"
    simulated, exact = rows("takeover --replicates 1e4 --seed 1", moran)
    assert exact["loss"] == pytest.approx(1 - 0.0909157)
    assert simulated["loss"] == pytest.approx(exact["loss"], abs=0.015)
