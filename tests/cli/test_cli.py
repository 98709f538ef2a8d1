"""`compare`, `takeover`, and mistakes on the command line."""

import io
import json

import pandas as pd
import pytest
import ssga_fast as sg
from helpers import output_of

SMALL = "--population 20 --evaluations 400 --replicates 30 --seed 1"


def test_compare_ranks_what_run_finds(cli, tmp_path):
    table = pd.read_csv(io.StringIO(cli("compare --format csv --plot plot.png", SMALL).stdout))
    algorithms = sg.grid(sg.SteadyState, population=20, replacement=sg.REPLACEMENTS)
    results = sg.run(algorithms, sg.NK(64, 6), evaluations=400, replicates=30, seed=1)
    expected = results.summary().sort_values("mean", ascending=False, ignore_index=True)
    pd.testing.assert_frame_equal(table[expected.columns], expected)
    assert table["rank"].tolist() == [*range(1, 9)]
    assert table.p_holm[1:].tolist() == pytest.approx(results.ranking.p_holm[1:].tolist())
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
    first = cli("compare", SMALL).stdout.splitlines()[4].split()
    assert first[:2] == ["1", table.label[0]]


def test_with_a_target_the_ranking_is_by_time(cli):
    command = "compare --target 0.66 --replicates 200 --population 100 --seed 1 --format json"
    rows = json.loads(cli(command).stdout)
    times = [row["expected_evaluations"] for row in rows]
    assert (times, rows[0]["label"]) == (sorted(times), "worst")


def test_a_small_budget_is_not_mistaken_for_speed(cli):
    sizes = "--population 4 --population 200 --generations 40 --replacement worst --replicates 50"
    ended = cli("compare --problem onemax:n=64 --metric evaluations --seed 1", sizes)
    assert ended.stdout.splitlines()[4].split()[:2] == ["1", "N=200"]
    assert "Budgets differ by more than 5%" in ended.stdout


def test_options_repeat_to_form_axes(cli):
    axes = "--population 30 --replacement oldest --crossover none --crossover uniform"
    problems = "--problem onemax:n=9 --problem trap:n=8 --target optimum"
    rows = json.loads(cli("compare --format json", SMALL, axes, problems).stdout)
    assert len(rows) == 8
    assert {row["label"] for row in rows} >= {"N=30, no crossover", "N=20, uniform"}


def test_a_minimised_function_ranks_the_lowest_first(cli, tmp_path):
    (tmp_path / "costs.py").write_text("def ones(batch):\n    return batch.sum(axis=1)\n")
    function = "--problem costs:ones --n 60 --minimize --vectorized"
    means = [
        row["mean"] for row in json.loads(cli("compare --format json", function, SMALL).stdout)
    ]
    assert means == sorted(means)
    assert means[-1] < 20


def test_a_fitness_keeps_its_traceback(cli, tmp_path):
    (tmp_path / "faulty.py").write_text("def fitness(bits):\n    raise ValueError('mine')\n")
    ended = cli("compare --problem faulty:fitness --n 4", SMALL)
    assert (ended.returncode, ended.stderr.count("File ")) == (1, 1)
    assert "line 2, in fitness" in ended.stderr
    assert "\nValueError: mine\n" in ended.stderr


def test_a_wide_table_is_cut_to_fit_the_terminal(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    for command in "takeover --linear --replicates 50", f"compare --problem trap:n=40 {SMALL}":
        table = cli(command).stdout.splitlines()[1:]
        assert max(map(len, table)) <= 80
        assert "t99" in "".join(table) or "p against first" in "".join(table)


def rows_of(cli, *words):
    ended = cli(*words, "--format json")
    assert ended.returncode == 0, ended.stderr
    return json.loads(ended.stdout)


def test_options_reach_cells_islands_and_the_algorithm_on_each_island(cli):
    kinds = "--algorithm cellular --algorithm islands --graph ring:size=4 --update uniform"
    own = "--replacement oldest --selection 3 --migration-replacement random --migration-every 2"
    island = sg.SteadyState(20, selection=3, replacement="oldest")
    expected = [
        sg.Cellular(sg.Ring(4), selection=3, update="uniform"),
        sg.Islands(island, sg.Ring(4), every=2, replacement="random"),
    ]
    rows = rows_of(cli, "compare", kinds, own, SMALL)
    assert {row["algorithm"] for row in rows} == set(map(str, expected))


def test_measures_and_time_are_metrics(cli, tmp_path):
    (tmp_path / "looks.py").write_text(
        "def ones(population):\n    return population.genomes.sum()\n"
    )
    options = "--replacement worst --asynchronous 2 --asynchronous 8 --plot plot.svg", SMALL
    algorithms = sg.grid(sg.SteadyState, population=20, asynchronous=[8, 2])
    runs = sg.run(algorithms, sg.NK(64, 6), evaluations=400, replicates=30, seed=1).runs
    rows = rows_of(cli, "compare --metric time --x time", *options)
    assert [row["mean"] for row in rows] == pytest.approx(
        runs.time.to_numpy().reshape(2, -1).mean(1)
    )
    rows = rows_of(cli, "compare --measure looks:ones --metric final_ones", *options)
    assert all(200 < row["mean"] < 1100 for row in rows)
    assert "<!-- ones -->" in (tmp_path / "plot.svg").read_text(encoding="utf-8")


def test_ranks_take_a_test_and_a_baseline(cli):
    command = "compare --problem onemax:n=60..67 --ranks --test nemenyi --baseline oldest"
    rows = rows_of(cli, command, SMALL, "--plot plot.svg")
    assert [row["label"] for row in rows if row["p_holm"] is None] == ["oldest"]
    assert "\\toprule" in cli(command, SMALL, "--format latex").stdout


def test_vouch_resumes_over_a_changed_file(cli, tmp_path):
    code = "import numpy\ndef fitness(bits):\n    return bits.sum() * numpy.loadtxt('weight')\n"
    (tmp_path / "weighted.py").write_text(code)
    command = "compare --problem weighted:fitness --n 9 --depends-on weight --out runs"
    small = "--replacement worst --population 5 --evaluations 10 --replicates 2"
    (tmp_path / "weight").write_text("1")
    assert cli(command, small).returncode == 0
    (tmp_path / "weight").write_text("2")
    assert (cli(command, small).returncode, cli(command, small, "--vouch").returncode) == (2, 0)


def test_takeover_runs_whole_algorithms(cli):
    command = "takeover --algorithm cellular --graph ring:size=32 --replicates 2000 --seed 1"
    (row,) = rows_of(cli, command, "--plot plot.svg")
    assert row["mean_given_takeover"] / 32 == pytest.approx(28.0625, abs=0.5)


def test_takeover_sets_each_model_beside_its_simulation(cli, tmp_path):
    def sources(*options):
        rows = json.loads(cli("takeover --replicates 500 --seed 1 --format json", *options).stdout)
        return {(row["label"], row["source"]): row for row in rows}

    plain, linear = sources("--population 50"), sources("--population 50 --linear --plot plot.svg")
    assert plain["random-elitist", "exact model"]["t50"] == 422
    assert plain["random", "simulation"]["t99"] is None
    assert linear["conservative", "linear approximation"]["t99"] == 551
    assert plain["oldest", "branching model"]["loss"] == pytest.approx(0.2, abs=0.01)
    assert (len(plain), len(linear), len(sources("--population 8"))) == (16, 19, 16)
    assert "<svg" in (tmp_path / "plot.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("compare --replacement oldst", "did you mean 'oldest'"),
        ("compare --population 0", "from 1 to 10,000,000, not 0"),
        ("compare --population many", "'--population': 'many' is not a whole number"),
        ("compare --population 50,100", "repeat the option"),
        ("compare --replacement worst,oldest", "one value at a time"),
        ("compare --mutation bit-flip:rate=5", "from 0 to 1, not 5"),
        ("compare --problem nk:n=8,k=8", "from 0 to 7, not 8"),
        ("compare --problem absent.cnf", "absent.cnf: No such file"),
        ("compare --problem absent:fitness --n 4", "cannot import absent"),
        ("compare --problem math:sqrt", "needs --n"),
        ("compare --problem math:sqr --n 4", "did you mean 'sqrt'"),
        ("compare --problem builtins:repr --n 4", "it must return a real number"),
        ("compare --minimize", "are for --problem module:function"),
        ("compare --plot absent/plot.png", "folder that exists"),
        ("compare --plot plot.doc", ".png, .pdf, .svg"),
        ("compare --metric speed", "unknown metric"),
        ("compare --target best", "unknown target"),
        ("compare --format xml", "--format"),
        ("compare --problem onemax:n=8 --over instance", "needs problems with an instance"),
        ("compare --bogus", "--bogus"),
        ("compare --replacement oldst --selection all", "did you mean 'oldest'"),
        ("compare --replacement conservative --selection 1", "size 2 or more"),
        ("compare --population 0 --population 9", "not 0"),
        ("compare --replacement generational", "add --algorithm generational"),
        ("compare --elites 2", "is for --algorithm generational"),
        ("compare --algorithm generational --replacement worst", "is for --algorithm steady-state"),
        ("compare --hypermutation hypermutation", "chang"),
        ("compare --problem nk:n=9,k=1,instance=4..0", "as in 0..4"),
        ("compare --problem onemax:n=1..99999999999999999999", "past the limit"),
        ("compare --problem-format qubo-min", "for a --problem that is a file"),
        ("compare --evaluations 9 --generations 9", "--evaluations or --generations"),
        ("compare --evaluations many", "50*n^2"),
        ("compare --target 9007199254740993", "a float cannot hold"),
        ("compare --metric offline", "needs a changing or noisy problem"),
        ("compare --metric evaluations", "needs a --target"),
        ("compare --by populaton", "did you mean 'population'"),
        ("compare --kind ranks", "needs --plot"),
        ("compare --plot plot.png --kind pie", "unknown kind"),
        ("compare --plot plot.png --kind scaling --x size", "size"),
        ("compare --plot plot.png --width wide", "column, page"),
        ("takeover --replacement crowding", "use --algorithm"),
        ("compare --algorithm cellular", "needs a --graph"),
        ("compare --graph ring:size=9", "is for --algorithm cellular or islands"),
        ("compare --algorithm islands --graph ring:size=3 --update uniform", "is for --algorithm"),
        ("compare --algorithm steady-state:populaton=3", "did you mean 'population'"),
        ("compare --metric final_distinct", "needs --measure"),
        ("compare --measure distint", "did you mean 'distinct'"),
        ("compare --metric time", "only asynchronous"),
        ("compare --plot plot.png --x time", "needs an asynchronous algorithm"),
        ("compare --ranks --baseline oldst --replicates 1e6", "did you mean 'oldest'"),
        ("compare --test nemenyi", "are for --ranks"),
        ("compare --problem-instance 2", "for a --problem that is a file"),
        ("takeover --graph ring:size=9", "is for --algorithm"),
        ("takeover --advantage 1", "advantage must be"),
        ("takeover --copies 500", "from 1 to 499"),
        ("sweep absent.toml --out out", "absent.toml: No such file"),
        ("sweep absent.toml --shard 0/3", "I from 1 to N"),
        ("report absent", "holds no results"),
        ("reproduce darwin --out out", "smith-vavak"),
    ],
)
def test_a_mistake_gets_one_line_and_status_2(cli, command, message):
    ended = cli(command)
    assert (ended.returncode, ended.stdout, ended.stderr.count("\n")) == (2, "", 1)
    assert message in ended.stderr


@pytest.mark.parametrize(
    "figure",
    ["--kind ecdf --width column", "--kind scaling --x n --width 5", "--ranks --width page"],
)
def test_a_figure_has_its_kind_and_width(cli, tmp_path, figure):
    problems = "--problem onemax:n=10..11 --replacement worst --replacement oldest"
    ended = cli("compare --plot plot.svg", SMALL, problems, figure)
    points = {"column": 237.6, "5": 360, "page": 504}[figure.split()[-1]]
    assert ended.returncode == 0, ended.stderr
    assert f'width="{points}pt"' in (tmp_path / "plot.svg").read_text(encoding="utf-8")


def test_the_heavy_libraries_load_only_when_needed():
    loaded = output_of("""
        import sys, ssga_fast as sg, ssga_fast.cli
        sg.run(sg.SteadyState(), sg.OneMax(8), generations=1).best_genome
        print(*sys.modules)
    """)
    assert not {"pandas", "scipy", "matplotlib", "pyarrow", "jinja2", "numba"} & set(loaded.split())
