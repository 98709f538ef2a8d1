import math

import pytest
import ssga_fast as sg
from hypothesis import given
from hypothesis import strategies as st
from ssga_fast.racing.size_search import SizeSearch, Trial


@given(st.integers(1, 3000), st.integers(0, 40), st.sampled_from([1, 3]), st.booleans())
def test_a_window_of_any_width_is_found_at_its_lower_edge(low, width, step, rate_shows_it):
    tried = []

    def measure(size):
        tried.append(size)
        off = max(math.log(low / size), math.log(size / (low + width)), 0)
        return Trial(off == 0, math.exp(-off) * (rate_shows_it or off == 0), -off)

    allowed = [size for size in range(low, low + width + 1) if size % step == 0]
    found = SizeSearch(measure, lambda size: size % step == 0).smallest(5000)
    assert found == min(allowed, default=None)
    assert len(set(tried)) == len(tried) < 60


def test_a_narrow_window_below_a_wide_one_is_found_first():
    def measure(size):
        rate = max(1 - abs(size - 22) / 40, min(size / 500, 1))
        return Trial(rate >= 0.95, rate, 0)

    assert SizeSearch(measure, lambda size: True).smallest(5000) == 20


def test_it_agrees_with_a_scan_where_every_doubling_fails(tmp_path):
    algorithm = sg.SteadyState(crossover="uniform", mutation=None)
    options = {"evaluations": 560, "target": "optimum", "replicates": 100}
    sized = sg.smallest_population(algorithm, sg.OneMax(30), 0.9, seed=1, out=tmp_path, **options)
    every = sg.grid(
        sg.SteadyState, population=[*range(60, 100), 128], crossover="uniform", mutation=None
    )
    runs = sg.run(every, sg.OneMax(30), seed=1, **options).runs
    rates = runs.groupby("population").solved.mean()
    assert max(rates[64], rates[128]) < 0.9 <= rates[sized.population]
    assert rates[sized.population - 1] < 0.9
    # Near the threshold, luck lets a few smaller sizes pass too.
    assert sized.population <= 1.15 * rates[rates >= 0.9].index.min()
    row = sized.table.set_index("population").loc[sized.population]
    assert row.success_low < row.success_rate == rates[sized.population] < row.success_high
    assert sized.algorithm == sg.SteadyState(sized.population, crossover="uniform", mutation=None)

    parts = sorted(tmp_path.glob("parts/*"))
    again = sg.smallest_population(algorithm, sg.OneMax(30), 0.9, out=tmp_path, **options)
    assert (str(again), sorted(tmp_path.glob("parts/*"))) == (str(sized), parts)


def test_it_says_when_no_size_will_do_and_passes_over_those_not_allowed():
    sized = sg.smallest_population(sg.Generational(elites=5), sg.Trap(40), evaluations=50, seed=1)
    assert (sized.population, sized.algorithm) == (None, None)
    assert (sized.table.population.min(), sized.table.population.max()) == (6, 50)
    assert str(sized).startswith("No population tried, up to 50, solves trap:n=40 in 98% of runs")


@pytest.mark.parametrize(
    ("problem", "options", "message"),
    [
        (sg.OneMax(8), {"success": 0}, "success must be"),
        (sg.OneMax(8), {"success": 98}, "success must be"),
        (sg.OneMax(8), {"target": None}, "needs a target"),
        (sg.Function(sum, 8), {}, "optimum of sum is not known"),
        (sg.Changing(sg.OneMax(8), 50), {}, "takes no target"),
    ],
)
def test_mistakes_are_named(problem, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        sg.smallest_population("steady-state", problem, evaluations=200, **options)


def test_islands_share_the_population_and_a_graph_cannot_be_sized():
    islands = sg.Islands(sg.SteadyState(crossover="uniform", mutation=None), sg.Ring(3), every=2)
    sized = sg.smallest_population(
        islands, sg.OneMax(12), 0.8, generations=20, replicates=40, seed=1
    )
    assert sized.algorithm.algorithm.population * 3 == sized.population
    passed = sized.table.set_index("population").passed
    assert (passed[sized.population], passed[sized.population - 3]) == (True, False)
    with pytest.raises(ValueError, match="set by its graph"):
        sg.smallest_population(sg.Cellular(sg.Ring(9)), sg.OneMax(12), generations=20)


def test_a_sizing_says_which_sizes_are_in_doubt():
    sized = sg.smallest_population(
        "steady-state", sg.OneMax(8), evaluations=300, replicates=5, seed=1
    )
    # Five runs cannot show that 98% succeed.
    assert f"{sized.population}" in sized._repr_html_().partition("could pass or fail:")[2]


def test_the_command_prints_what_the_call_finds(cli):
    options = {"evaluations": 150, "replicates": 32, "seed": 1}
    sized = sg.smallest_population(sg.SteadyState(mutation=None), sg.OneMax(12), 0.4, **options)
    flags = "--problem onemax:n=12 --evaluations 150 --replicates 32 --seed 1 --mutation none"
    assert cli(f"smallest-population {flags} --success 0.4").stdout.strip() == str(sized)
    assert "--largest bounds it" in cli("smallest-population --population 50").stderr
