"""The paper's claims, in our words. Each is a set of comparisons, which are tested as a family."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import ttest_ind_from_stats

from ssga_fast.operators import SecondChance
from ssga_fast.papers.second_chance.study import (
    BASELINES,
    EARLY,
    GENERATIONS,
    LANDSCAPES,
    MODES,
    PRESSURES,
    PROBLEMS,
    RATES,
    SIZES,
    TRAPS,
    Case,
    Method,
    Study,
)
from ssga_fast.papers.verdicts import WORDS, Verdict, every, some
from ssga_fast.results import analysis, statistics, tables
from ssga_fast.results.samples import Sample

MEASURES = ("current best, generation 100", "current best, generation 99", "best ever")
RULES = (
    "A claim is a set of comparisons, over both sizes and both modes unless it says otherwise. Each "
    "is a Wilcoxon signed-rank test, paired by replicate and Holm-corrected within the claim, at 5%. "
    "A claim holds if all go its way, and fails if one goes against it. One that says “sometimes” "
    "holds if one goes its way, and fails if all go against it. Otherwise it is undecided. The "
    "counts are of comparisons for, against and unresolved. Diversity has Welch's test, unpaired."
)

#: A baseline, or a pressure and a refresh rate.
Side = str | tuple[float, int]


class Claim(NamedTuple):
    text: str
    #: The first of each is said to beat the second.
    comparisons: list[tuple[Case, Case]]
    combine: Callable[[Iterable[Verdict]], Verdict] = every
    generations: int = GENERATIONS


def _chances(pressures: Sequence[float] = PRESSURES, rates: Sequence[int] = RATES) -> list[Side]:
    return list(itertools.product(pressures, rates))


def _beat(
    winners: Sequence[Side],
    losers: Sequence[Side],
    problems: Sequence[str] = PROBLEMS,
    sizes: Sequence[int] = SIZES,
    modes: Sequence[bool] = MODES,
) -> list[tuple[Case, Case]]:
    def method(side: Side, mode: bool) -> Method:
        return side if isinstance(side, str) else SecondChance(side[1], side[0], mode)

    pairs = (
        (Case(n, problem, method(winner, mode)), Case(n, problem, method(loser, mode)))
        for n, problem, mode, winner, loser in itertools.product(
            sizes, problems, modes, winners, losers
        )
        if winner != loser
    )
    return list(dict.fromkeys(pairs))


def _claims() -> Iterator[Claim]:
    standard, elitist, onemax = ["standard"], ["elitist"], ["OneMax"]
    discussed, best, strong = LANDSCAPES[::2], _chances([0.75], [2]), (0.5, 0.75)
    for text, *sides in (
        ("OneMax: k from 2 to 15 beats the standard GA.", _chances(rates=RATES[:4]), standard, onemax),
        ("OneMax, pressure 0.5 or 0.75: every k beats the standard GA.", _chances(strong), standard, onemax),
        ("OneMax, pressure 0.5 or 0.75: k = 2 beats the elitist GA.", _chances(strong, [2]), elitist, onemax),
        ("Traps, pressure 0.75: k = 2 beats both baselines.", best, BASELINES, TRAPS),
    ):  # fmt: skip
        yield Claim(text, _beat(*sides))
    text = f"Traps: that lead is there early (here, generations {EARLY} and {EARLY - 1})."
    yield Claim(text, _beat(best, BASELINES, TRAPS), generations=EARLY)

    weak = [*standard, *_chances([0.25])]
    yield Claim("NK, pressure 0.25: the elitist GA is the best.", _beat(elitist, weak, discussed))
    yield Claim("NK, pressure 0.25: k = 2 is the next best.", _beat([(0.25, 2)], weak, discussed))
    text = "NK, K = 2, 32 bits, sequential, pressure 0.25: the standard GA beats k = 25."
    yield Claim(text, _beat(standard, [(0.25, 25)], LANDSCAPES[:1], [32], [True]))
    text = "NK, K = 6 and 10, pressure 0.5: the elitist GA beats k = 2."
    yield Claim(text, _beat(elitist, [(0.5, 2)], discussed[1:]))
    text = "NK, pressure 0.5: the standard GA sometimes beats a second chance."
    yield Claim(text, _beat(standard, _chances([0.5]), discussed), some)
    text = "NK, pressure 0.75: k = 2 beats both baselines and every other k."
    yield Claim(text, _beat(best, [*BASELINES, *_chances([0.75])], discussed))

    for text, winners, losers in (
        ("k = 2 beats the standard GA at every pressure.", _chances(rates=[2]), standard),
        ("pressure 0.75 with k = 2 beats both baselines.", best, BASELINES),
        ("at pressure 0.25, the elitist GA beats every k.", elitist, _chances([0.25])),
        ("with k = 2, pressure 0.75 beats 0.5.", best, _chances([0.5], [2])),
        ("pressure 0.75 with k = 2 beats every other setting.", best, _chances()),
    ):
        yield Claim(f"All problems: {text}", _beat(winners, losers))
    text = "The standard GA sometimes beats k = 20 or 25."
    yield Claim(text, _beat(standard, _chances(rates=RATES[-2:])), some)


def verdicts(study: Study) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A verdict for each claim and measure, and every comparison behind them."""
    rows, details = [], []
    for text, comparisons, combine, last in _claims():
        row = [text]
        views = (last, "final_best"), (last - 1, "final_best"), (last, "best")
        for measure, (generations, metric) in zip(MEASURES, views, strict=True):
            pairs = [
                (study.sample(a, generations), study.sample(b, generations)) for a, b in comparisons
            ]
            tests = analysis.paired_tests(pairs, metric)
            row.append(_cell(combine, [lead for *_, lead in tests]))
            for (a, b), (_, *figures) in zip(comparisons, tests, strict=True):
                details.append(
                    (text, measure, a.n, a.problem, str(a.method), str(b.method), *figures)
                )
        rows.append(row)
    text = "The explanation: k = 2 keeps more diversity than the standard GA (not fitness)."
    pairs = [
        (study.sample(a), study.sample(b)) for a, b in _beat(_chances(rates=[2]), ["standard"])
    ]
    rows.append([text, *(_cell(every, _more_diverse(pairs, at)) for at in (-1, -2)), ""])
    names = ["claim", "measure", "n", "problem", "said_to_win", "said_to_lose"]
    figures = ["mean_difference", "vargha_delaney", "p_value", "p_holm", "outcome"]
    return pd.DataFrame(rows, columns=["claim", *MEASURES]), pd.DataFrame(
        details, columns=names + figures
    )


def _cell(combine: Callable[[Iterable[Verdict]], Verdict], leads: list[int]) -> str:
    verdict = combine(lead > 0 if lead else None for lead in leads)
    return f"{WORDS[verdict]} ({leads.count(1)}/{leads.count(-1)}/{leads.count(0)})"


def _more_diverse(pairs: list[tuple[Sample, Sample]], checkpoint: int) -> list[int]:
    def moments(sample: Sample) -> tuple[float, float, int]:
        (record,) = sample.records
        mean, error = tables.measure(record, record.trace(), "diversity")[:, checkpoint]
        return mean, error * len(record) ** 0.5, len(record)

    tests = [ttest_ind_from_stats(*moments(a), *moments(b), equal_var=False) for a, b in pairs]
    statistic, p = np.array(tests).T
    return (np.sign(statistic) * (statistics.holm(p) <= statistics.LEVEL)).astype(int).tolist()  # type: ignore[no-any-return]
