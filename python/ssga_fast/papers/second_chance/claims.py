"""The paper's claims, in our words. Each is a set of comparisons, which are tested as a family."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import pandas as pd
from scipy.stats import ttest_ind_from_stats

from ssga_fast.analysis import frames
from ssga_fast.analysis.pairwise import Test, corrected, paired_tests
from ssga_fast.documents import Cell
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

CRITERIA = ("generation 100", "generation 99", "best ever")
DIVERSITY = "The explanation: k = 2 leaves more diversity than the standard GA has."
RULES = (
    "A claim is a set of comparisons, over both sizes and both modes unless it says otherwise. "
    "Each is a Wilcoxon signed-rank test, paired by replicate and Holm-corrected within the claim, "
    "at 5%. A claim holds if all go its way, and fails if one goes against it. One that says "
    "“sometimes” holds if one goes its way, and fails if all go against it. Otherwise it is "
    "undecided. One that says “never” holds unless one goes against it. The counts are of "
    "comparisons for, against and unresolved; where two methods always reach the optimum, theirs "
    "is unresolved. Diversity has Welch's test, unpaired."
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
    text = "OneMax: k from 2 to 15 beats the standard GA."
    yield Claim(text, _beat(_chances(rates=RATES[:4]), standard, onemax))
    text = "OneMax, pressure 0.5 or 0.75: every k beats the standard GA."
    yield Claim(text, _beat(_chances(strong), standard, onemax))
    text = "OneMax, pressure 0.5 or 0.75: k = 2 beats the elitist GA."
    yield Claim(text, _beat(_chances(strong, [2]), elitist, onemax))
    yield Claim("Traps, pressure 0.75: k = 2 beats both baselines.", _beat(best, BASELINES, TRAPS))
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
        ("with k = 2, pressure 0.75 beats 0.5.", best, _chances([0.5], [2])),
        ("pressure 0.75 with k = 2 beats every other setting.", best, _chances()),
    ):
        yield Claim(f"All problems: {text}", _beat(winners, losers))
    text = "All problems: at pressure 0.25, a second chance never beats the elitist GA."
    yield Claim(text, _beat(elitist, _chances([0.25])), lambda verdicts: False not in verdicts)
    text = "Only k = 2 always wins: at pressure 0.75, a baseline sometimes beats k = 5."
    yield Claim(text, _beat(BASELINES, _chances([0.75], [5])), some)
    text = "The standard GA sometimes beats k = 20 or 25."
    yield Claim(text, _beat(standard, _chances(rates=RATES[-2:])), some)


def comparisons(study: Study) -> pd.DataFrame:
    """Every test behind the verdicts. `outcome` is 1 for the claim, -1 against it, else 0."""
    diversity = Claim(DIVERSITY, _beat(_chances(rates=[2]), ["standard"]))
    rows = []
    for claim in [*_claims(), diversity]:
        last = claim.generations
        views = [(last, "final_best"), (last - 1, "final_best"), (last, "best")]
        for measure, (generations, metric) in zip(CRITERIA, views, strict=True):
            if claim is diversity:
                tests = _diversity_tests(study, claim, generations) if metric != "best" else []
            else:
                pairs = [
                    (study.sample(a, generations), study.sample(b, generations))
                    for a, b in claim.comparisons
                ]
                tests = paired_tests(pairs, metric)
            for (a, b), test in zip(claim.comparisons, tests, strict=False):
                sides = {"said_to_win": str(a.method), "said_to_lose": str(b.method)}
                about = {"claim": claim.text, "measure": measure, "n": a.n, "problem": a.problem}
                rows.append(about | sides | test._asdict())
    return pd.DataFrame(rows)


def verdicts(tested: pd.DataFrame) -> pd.DataFrame:
    """A verdict for each claim and measure, from these comparisons."""
    combine = {claim.text: claim.combine for claim in _claims()}
    rows: dict[Any, dict[Any, Any]] = {}
    for (text, measure), outcomes in tested.groupby(["claim", "measure"], sort=False).outcome:
        leads = outcomes.tolist()
        verdict = combine.get(str(text), every)(lead > 0 if lead else None for lead in leads)
        counts = "/".join(str(leads.count(lead)) for lead in (1, -1, 0))
        rows.setdefault(text, {"claim": text})[measure] = Cell(WORDS[verdict], f"({counts})")
    return pd.DataFrame(rows.values())


def _diversity_tests(study: Study, claim: Claim, generation: int) -> list[Test]:
    """Diversity is kept only as a mean and its error, so these tests are not paired."""

    def moments(case: Case) -> tuple[float, float, int]:
        (record,) = study.sample(case).records
        mean, error = frames.measure(record, record.trace(), "diversity")[:, generation]
        return mean, error * math.sqrt(len(record)), len(record)

    tests = []
    for ours, theirs in (map(moments, pair) for pair in claim.comparisons):
        p = float(ttest_ind_from_stats(*ours, *theirs, equal_var=False).pvalue)
        shift = float(ours[0] - theirs[0])
        tests.append(Test(0, shift, math.nan, p, p, 1 if shift > 0 else -1))
    return corrected(tests)
