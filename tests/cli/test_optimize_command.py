import json

import ssga_fast as sg

FITNESS = """
def ones(bits):
    return bits.sum()

def broken(bits):
    raise EOFError("no more")

def stuck(bits):
    import os, time
    if bits[0] and bits[1] and not os.path.exists("mended"):
        time.sleep(600)
    return bits.sum()

def bowl(x, kind):
    return abs(x - 7) + (kind == "a")
"""


def test_optimize_prints_the_best_genome_of_a_file_and_goes_on(cli, tmp_path):
    (tmp_path / "f.cnf").write_text("p cnf 12 3\n1 0\n-2 0\n12 0\n")
    cli("optimize f.cnf --calls 5 --seed 1 --out run")
    ended = cli("optimize --problem f.cnf --calls 40 --out run --top 3 --plot run.png")
    found = sg.optimize(tmp_path / "f.cnf", calls=40, seed=1)
    assert ended.returncode == 0
    assert f"Best genome: {found.top(1).genome.iloc[0]}" in ended.stdout
    assert found.top(3).genome.iloc[2] in ended.stdout
    assert (tmp_path / "run.png").stat().st_size > 0


def test_optimize_takes_a_text_form_as_python_does(cli):
    algorithm = "steady-state:crossover=none"
    ended = cli(f"optimize onemax:n=30 --algorithm {algorithm} --calls 120 --seed 1")
    assert ended.stdout.strip() == str(sg.optimize("onemax:n=30", algorithm, calls=120, seed=1))


def test_optimize_takes_a_function_of_named_parameters(cli, tmp_path):
    (tmp_path / "tuned_here.py").write_text(FITNESS)
    space = "x=integer:low=0,high=9;kind=choice:options=a/b"
    ended = cli(f"optimize tuned_here:bowl --space {space} --minimize --target 0 --format json")
    (row,) = json.loads(ended.stdout)
    assert (row["x"], row["kind"], row["fitness"]) == (7, "b", 0)


def test_optimize_reports_failures_by_its_status(cli, tmp_path):
    (tmp_path / "failing_here.py").write_text(FITNESS)
    raised = cli("optimize failing_here:broken --n 8 --calls 5")
    assert (raised.returncode, 'raise EOFError("no more")' in raised.stderr) == (1, True)
    nothing = cli("optimize failing_here:broken --n 8 --calls 5 --on-error worst")
    assert (nothing.returncode, "No finite fitness" in nothing.stdout) == (1, True)
    for mistake, cause in [("", "--calls"), ("--calls 5 --population 4 --population 5", "one alg")]:
        ended = cli(f"optimize onemax:n=8 {mistake}")
        assert (ended.returncode, cause in ended.stderr) == (2, True)


def test_the_top_genomes_show_an_option_of_none(cli, tmp_path):
    (tmp_path / "optional.py").write_text(
        "import ssga_fast as sg\n"
        "problem = sg.Function(lambda limit: 1 / 3, sg.Space(limit=sg.Choice([None, 5])))\n"
    )
    rows = cli("optimize optional:problem --calls 2 --top 2").stdout.splitlines()[-2:]
    assert {tuple(row.split()[-2:]) for row in rows} == {("0.3333333", "None"), ("0.3333333", "5")}


def test_help_shows_the_defaults_that_optimize_really_has(cli):
    text = " ".join(cli("optimize --help").stdout.split())
    assert "[default: worst]" in text
    assert "The population, N. [default: 500]" not in text


def test_optimize_runs_asynchronously_past_hung_calls_and_retries_them(cli, tmp_path):
    (tmp_path / "hanging_here.py").write_text(FITNESS)
    command = "optimize hanging_here:stuck --n 3 --calls 8 --out run --asynchronous"
    ended = cli(f"{command} --workers 2 --timeout 0.5 --on-error worst")
    assert "2 calls failed" in ended.stdout
    assert "Best fitness: 2" in ended.stdout
    (tmp_path / "mended").touch()
    assert "Best genome: 111" in cli(f"{command} --retry").stdout
