import os

import numpy as np
import pytest
import ssga_fast as sg
from scipy import stats
from ssga_fast.execution.configuration import SearchConfiguration

PROBLEM = sg.NK(24, 2)
PAIR = sg.grid(sg.SteadyState, population=10, replacement=["random", "worst"])


def test_a_race_keeps_the_best_for_a_small_share_of_the_grid():
    entrants = sg.grid(
        sg.SteadyState,
        population=[4, 16, 64],
        replacement=list(sg.REPLACEMENTS),
        mutation=[0.005, 0.02, 0.08, 0.3],
    )
    full = sg.run(entrants, PROBLEM, evaluations=100, replicates=256, seed=99).runs
    truth, spread = full.groupby("algorithm").best.mean(), full.groupby("algorithm").best.std()
    for seed in range(2):
        raced = sg.race(entrants, PROBLEM, evaluations=100, replicates=128, finalists=3, seed=seed)
        kept = truth[[str(each) for each in raced.survivors]]
        assert kept.max() >= truth.max() - spread[truth.idxmax()] / 4
        replicates = raced.table.replicates.sum() + 128 * len(raced.survivors)
        assert raced.evaluations == 100 * replicates
        assert raced.share == pytest.approx(replicates / (96 * 128))
        assert raced.share <= 0.15


def test_on_equal_algorithms_neither_the_rounds_nor_the_final_find_too_much():
    # At this rate every child is uniformly random, whatever its parents were.
    equals = sg.grid(sg.SteadyState, population=range(1, 17), mutation=0.5)
    differences = beaten = 0
    for seed in range(40):
        raced = sg.race(
            equals, sg.OneMax(60), evaluations=16, replicates=32, finalists=4, seed=seed
        )
        differences += not raced.ranking.contender.all()
        beaten += (raced.table.fate == "beaten").any()
    assert max(differences, beaten) <= stats.binom.ppf(0.99, 40, 0.05)


def test_the_final_is_a_plain_run_on_replicates_that_no_round_saw(tmp_path):
    entrants = sg.grid(sg.SteadyState, population=10, replacement=list(sg.REPLACEMENTS))
    raced = sg.race(entrants, PROBLEM, evaluations=200, replicates=40, out=tmp_path)
    seed = raced.results.provenance["seed"]
    survivors = [each for each in entrants if each in raced.survivors]
    plain = sg.run(survivors, PROBLEM, evaluations=200, replicates=40, seed=seed)
    assert raced.results.runs.equals(plain.runs)
    assert raced.winner == plain.winner
    assert not set(sg.load(tmp_path / "rounds").runs.replicate) & set(plain.runs.replicate)


def test_a_race_resumes_without_running_anything_again(tmp_path, monkeypatch):
    calls = []

    # A function that read its own count would differ at each call, and be checked by rerunning.
    def ones(bits):
        calls.append(1)
        return bits.sum()

    def interrupt(self, replicates, job=SearchConfiguration.job):
        if len(calls) >= 1000:
            monkeypatch.undo()
            raise KeyboardInterrupt
        return job(self, replicates)

    monkeypatch.setattr(SearchConfiguration, "job", interrupt)

    options = {"evaluations": 40, "replicates": 32, "threads": 1}
    with pytest.raises(sg.Interrupted):
        sg.race(PAIR, sg.Function(ones, 20), seed=3, out=tmp_path, **options)
    resumed = sg.race(PAIR, sg.Function(ones, 20), out=tmp_path, **options)
    spent = len(calls)
    again = sg.race(PAIR, sg.Function(ones, 20), out=tmp_path, **options)
    assert len(calls) - spent < resumed.evaluations / 10
    unbroken = sg.race(PAIR, sg.Function(ones, 20), seed=3, **options)
    assert str(resumed) == str(again) == str(unbroken)


@pytest.mark.parametrize(
    ("problems", "options"),
    [
        (sg.Function(lambda bits: bits.sum(axis=1), 40, minimize=True, vectorized=True), {}),
        (sg.OneMax(40), {"target": 34}),
        (sg.OneMax(40), {"target": 34, "metric": "success_rate"}),
        ([sg.OneMax(40), sg.NK(40, 1), sg.Function(np.sum, 30, minimize=True)], {}),
        (sg.Function(lambda bits: bits.sum() if bits.sum() > 27 else -np.inf, 40), {}),
    ],
    ids=["minimised", "target", "success", "several", "infeasible"],
)
def test_blind_search_is_beaten_by_every_kind_of_metric(problems, options):
    good = sg.SteadyState(10)
    blind = sg.SteadyState(10, mutation=0.5)
    if isinstance(problems, sg.Function) and not problems.minimize:
        good = sg.SteadyState(10, initial="1" * 30 + "0" * 10)
    raced = sg.race([blind, good], problems, evaluations=200, replicates=32, seed=1, **options)
    assert (raced.survivors, list(raced.table.fate)) == ([good], ["survived", "beaten"])
    assert str(good) in str(raced)


def test_a_races_ranking_has_the_notes_and_warnings_of_its_results():
    sizes = sg.grid(sg.SteadyState, population=[10, 11])
    raced = sg.race(sizes, sg.OneMax(99), generations=2, replicates=4, seed=1)
    with pytest.warns(UserWarning, match="Budgets differ") as caught:
        ranking = raced.ranking
    assert caught[0].filename == __file__
    with pytest.warns(UserWarning, match="Budgets differ"):
        theirs = raced.results.ranking
    assert ranking.equals(theirs)
    assert ranking.attrs["notes"] == theirs.attrs["notes"]
    with pytest.warns(UserWarning, match="Budgets differ"):
        _ = raced.winner


each_call = pytest.mark.parametrize(
    "call",
    [
        lambda problem, **options: sg.race(PAIR, problem, replicates=8, **options),
        lambda problem, **options: sg.smallest_population(
            PAIR[1], problem, 0.9, target=8, replicates=8, **options
        ),
    ],
    ids=["race", "smallest_population"],
)


@each_call
def test_every_round_is_stored_though_the_fitness_changes_directory(call, tmp_path, monkeypatch):
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path)

    def wandering(batch, folder):
        os.chdir(folder)
        return batch.sum(axis=1)

    problem = sg.Function(wandering, 8, vectorized=True, args=[str(tmp_path / "elsewhere")])
    call(problem, evaluations=40, seed=1, out="study")
    assert len(list((tmp_path / "study").rglob("*.parquet"))) > 1
    assert not list((tmp_path / "elsewhere").iterdir())


@each_call
def test_a_changed_function_resumes_only_if_it_is_vouched_for(call, tmp_path):
    def problem(bonus):
        return sg.Function(lambda batch: batch.sum(axis=1) + bonus, 8, vectorized=True)

    options = {"evaluations": 40, "seed": 1, "out": tmp_path}
    first = call(problem(0), **options)
    with pytest.raises(ValueError, match=r"vouch|changed"):
        call(problem(1), **options)
    assert str(call(problem(1), vouch=True, **options)) == str(first)


def test_asynchronous_algorithms_race_by_their_time():
    few, many = sg.grid(sg.SteadyState, population=20, asynchronous=[2, 16])
    raced = sg.race([few, many], PROBLEM, evaluations=200, metric="time", replicates=32, seed=1)
    assert raced.survivors == [many]


def test_a_race_names_its_winner_as_its_table_does():
    entrants = sg.grid(sg.SteadyState, selection=[1, 2])
    raced = sg.race(entrants, sg.OneMax(40), evaluations=1000, replicates=8, seed=1)
    assert "First in the final: tournament:size=2, which is steady-state<" in raced._repr_html_()


def test_the_command_prints_what_the_call_finds(cli):
    entrants = sg.grid(sg.SteadyState, population=20, replacement=list(sg.REPLACEMENTS))
    raced = sg.race(entrants, sg.OneMax(12), evaluations=150, replicates=32, seed=1)
    options = "--problem onemax:n=12 --evaluations 150 --replicates 32 --seed 1 --population 20"
    assert cli(f"race {options}").stdout.strip() == str(raced)


def test_a_small_field_loses_no_one_to_a_tie_or_to_a_target_not_yet_reached():
    for problem, target in (sg.OneMax(4), None), (sg.OneMax(200), "optimum"):
        raced = sg.race(PAIR, problem, evaluations=400, target=target, replicates=64, seed=1)
        assert len(raced.survivors) == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metric": "bets"}, "did you mean 'best'"),
        ({"replicates": 1}, "replicates must be"),
        ({"replicates": 10**8}, "past the limit"),
        ({"finalists": 0}, "finalists must be"),
    ],
)
def test_mistakes_are_refused_before_any_run(options, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        sg.race(PAIR, PROBLEM, evaluations=100, out=tmp_path / "race", **options)
    assert not (tmp_path / "race").exists()
