"""The scripts in examples/ run, and give the answers that the manual quotes."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import ssga_fast as sg
from helpers import assert_mean

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture
def output_of_script(monkeypatch, capsys):
    def run(name, *arguments):
        monkeypatch.setattr("sys.argv", [name, *arguments])
        runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        return capsys.readouterr().out

    return run


def test_the_verdicts_on_changing_fitness(cli, tmp_path, output_of_script):
    study = (EXAMPLES / "changing.toml").read_text()
    shorter = study.replace("replicates = 40", "replicates = 8").replace("30_000", "10_000")
    (tmp_path / "changing.toml").write_text(shorter)
    assert cli("sweep changing.toml --out changing --format csv").returncode == 0
    printed = output_of_script("changing_verdicts.py", "changing").splitlines()
    rows = [line.strip("| ").split(" | ") for line in printed if line.startswith("| ")]
    last_cells = {row[0]: row[-1] for row in rows}
    assert len(last_cells) == 30
    assert last_cells["Worst cannot track a change, where oldest does"] == "Holds"
    assert last_cells["Conservative beats other elitism, with re-evaluation"] == "Fails"


def test_the_study_of_many_workers(cli, tmp_path, output_of_script):
    study = (EXAMPLES / "many-workers.toml").read_text()
    (tmp_path / "study.toml").write_text(study.replace("replicates = 400", "replicates = 16"))
    assert cli("sweep study.toml --out study --format csv").returncode == 0
    output_of_script("many_workers.py", "study", "figure.png")
    assert (tmp_path / "figure.png").stat().st_size > 10_000
    runs = sg.load("study").runs.query("asynchronous_workers == 100")
    on_nk = runs.query("n == 64").groupby("replacement", observed=True).best.mean()
    assert on_nk[["worst", "kill-tournament", "parent"]].min() > on_nk[["oldest", "random"]].max()
    on_trap = runs.query("n == 40").groupby("asynchronous_slowdown", observed=True).best.mean()
    assert on_trap.is_monotonic_decreasing


def test_the_figures_of_structure(tmp_path):
    script = runpy.run_path(str(EXAMPLES / "structure_figures.py"))
    copies = [panel.images[0].get_array().sum() for panel in script["spread"]().axes]
    assert copies == sorted(set(copies))
    curves = [line.get_xydata() for line in script["growth"](replicates=4).axes[0].lines]
    half_times = [np.interp(0.5, curve[:, 1], curve[:, 0]) for curve in curves]
    assert half_times == sorted(half_times)


@pytest.fixture(scope="module")
def own():
    """The names in own_operators.py."""
    return SimpleNamespace(**runpy.run_path(str(EXAMPLES / "own_operators.py")))


def test_clearing_never_loses_a_niche(own):
    on_each_slope = ["1" * 28 + "00", "0" * 25 + "1" * 5]
    algorithms = [
        sg.SteadyState(10, 1, None, replacement=rule, initial=on_each_slope)
        for rule in (own.CLEARING, "worst")
    ]
    options = {"evaluations": 10_000, "replicates": 20, "seed": 1, "measures": [own.both_optima]}
    runs = sg.run(algorithms, sg.TwoMax(30), **options).runs
    cleared, plain = runs.final_both_optima.to_numpy().reshape(2, -1).mean(axis=1)
    assert cleared == 1
    assert plain < 0.1


@pytest.mark.parametrize("generations", [100, 400])
def test_a_shrinking_radius_keeps_diversity_until_the_budget_runs_out(own, generations):
    def diversity_halfway_and_last(replacement):
        algorithm = sg.SteadyState(20, replacement=replacement)
        options = {"generations": generations, "replicates": 10, "seed": 1, "diversity": True}
        trace = sg.run(algorithm, sg.OneMax(64), **options).trace
        return np.interp([generations / 2, generations], trace.generation, trace.diversity)

    halfway, last = diversity_halfway_and_last(own.SHRINKING_RADIUS)
    plain_halfway, _ = diversity_halfway_and_last("worst:unless_worse=true")
    assert halfway > 2 * max(last, plain_halfway)


def test_the_lineage_that_improved_longest_ago_is_replaced(own):
    algorithm = sg.SteadyState(8, replacement=own.OLDEST_LINEAGE)
    run = sg.genealogy(algorithm, sg.NK(30, 3), evaluations=150, seed=1)
    table, began = run.table, [0] * 8
    for child in table.iloc[8:].itertuples():
        has_improved = child.fitness > table.fitness[child.parent]
        began.append(child.born if has_improved else began[child.parent])
        (victim,) = table.index[table.died == child.born]
        assert began[victim] == min(began[row] for row in run.population(child.born - 1).index)


def test_a_self_adaptive_rate_starts_as_bit_flip_and_falls_at_the_optimum(own):
    def final_mean(mutation):
        optimal = {"initial": ["1" * 64] * 20, "replacement": "oldest", "selection": 4}
        algorithm = sg.SteadyState(20, mutation=mutation, **optimal)
        results = sg.run(algorithm, sg.OneMax(64), evaluations=600, replicates=200, seed=1)
        return results.runs.final_mean

    plain = final_mean("1/n")
    constant = sg.CustomMutation(own.self_adaptive, draws=65, member_state=1, factor=1)
    assert_mean(final_mean(constant), plain.mean(), plain.sem())
    assert final_mean(own.SELF_ADAPTIVE).mean() > plain.mean() + 10 * plain.sem()
