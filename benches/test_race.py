"""What a race saves, and what it risks."""

import pytest
import ssga_fast as sg

SEEDS = 100


@pytest.mark.long
def test_a_race_of_400(benchmark, target):
    entrants = sg.grid(
        sg.SteadyState,
        population=[5, 10, 20, 40, 80],
        replacement=list(sg.REPLACEMENTS),
        selection=[2, 4],
        mutation=[0.005, 0.015, 0.03, 0.06, 0.12],
    )
    options = {"problems": sg.NK(32, 3), "evaluations": 300}
    best = sg.run(entrants, replicates=4000, seed=SEEDS, **options).runs.groupby("algorithm").best
    truth = best.mean()
    # Half the width of the 95% interval that the final, of 200 replicates, gives the true best.
    margin = 1.96 * best.std()[truth.idxmax()] / 200**0.5

    def races():
        raced = (sg.race(entrants, seed=seed, **options) for seed in range(SEEDS))
        return [(truth[[*map(str, each.survivors)]].max(), each.share) for each in raced]

    kept, shares = zip(*benchmark.pedantic(races), strict=True)
    target(sum(each == truth.max() for each in kept), "% keep the best")
    target(sum(truth >= truth.max() - margin), "entrants within the margin")
    target(sum(each >= truth.max() - margin for each in kept), "% keep one of those", at_least=95)
    target(100 * max(shares), "% of the grid, at most", at_most=15)


@pytest.mark.long
def test_a_race_of_equals(benchmark, target):
    # At this rate every child is uniformly random, whatever its parents were.
    equals = sg.grid(sg.SteadyState, population=range(1, 41), mutation=0.5)

    def races():
        raced = (sg.race(equals, sg.OneMax(60), evaluations=40, seed=seed) for seed in range(400))
        return [(not r.ranking.contender.all(), (r.table.fate == "beaten").any()) for r in raced]

    differences, beaten = zip(*benchmark.pedantic(races), strict=True)
    target(sum(differences) / 4, "% finals find a difference", at_most=5)
    target(sum(beaten) / 4, "% races beat anyone")
