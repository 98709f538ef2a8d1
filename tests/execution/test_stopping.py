"""Budgets, targets and stagnation, for a whole call and by problem."""

import math

import numpy as np
import pytest
import ssga_fast as sg
from helpers import assert_same

SMALL, LARGE = sg.OneMax(16), sg.OneMax(40)


def run(problems=(SMALL, LARGE), **options):
    return sg.run(sg.SteadyState(10), problems, **{"replicates": 3, "seed": 1} | options)


def spent(results):
    return results.runs.groupby("problem", observed=True).evaluations.max().to_dict()


@pytest.mark.parametrize(
    ("formula", "budgets"),
    [("5*n^2", [1280, 8000]), ("n", [16, 40]), ("2.5 n", [40, 100]), ("1e1*n**1.5", [640, 2530])],
)
def test_a_budget_may_grow_with_n(formula, budgets):
    results = run(evaluations=formula)
    assert list(spent(results).values()) == budgets
    assert_same(results.select(n=40), run(LARGE, evaluations=budgets[1]))


def test_a_scaling_study_grows_in_one_folder(tmp_path):
    run(SMALL, evaluations="5*n^2", target="optimum", out=tmp_path)
    both = run(evaluations="5.0 * n**2", target="optimum", out=tmp_path)
    assert_same(both, run(evaluations="5*n^2", target="optimum"))
    assert_same(sg.load(tmp_path), both)
    assert list(both.runs.best) == [16] * 3 + [40] * 3
    with pytest.raises(ValueError, match=r"evaluations '5\*n\^2', not '6\*n\^2'"):
        run(evaluations="6*n^2", target="optimum", out=tmp_path)


def test_each_problem_may_have_its_own_budget_and_target():
    results = run(evaluations={SMALL: 50}, generations={"onemax:n=40": 900}, target={LARGE: 33})
    assert_same(results.select(n=16), run(SMALL, evaluations=50))
    assert_same(results.select(n=40), run(LARGE, generations=900, target=33))


def test_one_problem_under_two_budgets_is_never_mixed(tmp_path):
    for budget in 50, 80:
        assert spent(run(SMALL, evaluations={SMALL: budget}, out=tmp_path)) == {str(SMALL): budget}
    labels = {f"onemax:n=16,evaluations={budget}": budget for budget in (50, 80)}
    assert spent(sg.load(tmp_path)) == labels


def test_stagnation_stops_a_replicate_and_belongs_to_the_folder(tmp_path):
    runs = run(evaluations=10**6, stagnation=7, out=tmp_path).runs
    assert set(runs.stopped) == {"stagnation"}
    assert ((runs.evaluations - runs.best_at) // 10 == 7).all()
    assert sg.load(tmp_path).runs.equals(runs)
    with pytest.raises(ValueError, match="stagnation 7, not None"):
        run(evaluations=10**6, out=tmp_path)


def test_a_whole_float_is_a_count(tmp_path):
    floats = run(evaluations=1e2, replicates=np.float64(3), out=tmp_path)
    assert_same(floats, run(evaluations=100, out=tmp_path))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"evaluations": 99.5}, "evaluations must be an integer"),
        ({"evaluations": "n*log(n)"}, "a formula c*n^a such as '50*n^2', not 'n*log(n)'"),
        ({"evaluations": "n^999"}, "is inf for n=16"),
        ({"evaluations": "0*n"}, "is 0 for n=16"),
        ({"evaluations": {SMALL: 50}}, "either evaluations or generations, for onemax:n=40"),
        ({"evaluations": 50, "target": {"trap:n=8": 3}}, "trap:n=8 is given a budget or a target"),
        ({"evaluations": 50, "stagnation": 0}, "stagnation must be an integer from 1"),
        (
            {"evaluations": 50, "target": 2**53 + 1},
            "a float cannot hold target=9,007,199,254,740,993",
        ),
    ],
)
def test_a_senseless_rule_is_refused(options, message):
    with pytest.raises((ValueError, TypeError)) as caught:
        run(**options)
    assert message in str(caught.value)


@pytest.mark.parametrize("direction", [0, math.inf])
def test_a_budget_does_not_depend_on_the_last_bit_of_the_systems_pow(direction, monkeypatch):
    exact = math.pow
    monkeypatch.setattr(math, "pow", lambda *both: math.nextafter(exact(*both), direction))
    # 9^1.5 is 27, so the budget is 13.5 before it is rounded up.
    assert list(spent(run(sg.OneMax(9), evaluations="0.5*n^1.5")).values()) == [14]
