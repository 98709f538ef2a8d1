"""The claims of the paper's section 5, in our words, each with a verdict and its evidence."""

import itertools
import math
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from ssga_fast.documents.numbers import number
from ssga_fast.papers.smith_vavak.study import POPULATIONS, Study, chance, mean, modelled, time
from ssga_fast.papers.verdicts import WORDS, Quantity, Verdict, every

CLOSE, ROUGHLY, NO_DIFFERENCE = 0.1, 0.2, 0.01
RULES = (
    "A claim holds or fails only if it does so across the 95% intervals of our simulations. "
    f"“Close” means within {CLOSE:.0%}, “about” within {ROUGHLY:.0%}, and “no difference” within "
    f"{NO_DIFFERENCE:.0%}. A printed rate stands if ours is within three standard errors of the "
    "paper's 1,000 runs. N is 100, except where three figures are for 50, 100 and 500."
)

#: What is claimed, our verdict, and the figures behind it.
Claim = tuple[str, Verdict, str]


def verdicts(study: Study, of_sampling: Iterable[Claim]) -> pd.DataFrame:
    """A row for each claim. Those `of_sampling` end section 5.3, and need whole runs."""
    sections = {
        "5.1": _approximation(study),
        "5.2.1": _probability(study),
        "5.2.2": _speed(study),
        "5.2.3": _convergence(),
        "5.3": [*_discussion(study), *of_sampling],
    }
    rows = [
        (section, claim, WORDS[verdict], evidence)
        for section, claims in sections.items()
        for claim, verdict, evidence in claims
    ]
    return pd.DataFrame(rows, columns=["section", "claim", "verdict", "evidence"])


def _show(estimates: Iterable[Quantity], form: str = "") -> str:
    return ", ".join(format(e.value, form) if form else number(e.value) for e in estimates)


def _close(claim: str, what: str, ours: list[Quantity], others: list[Quantity]) -> Claim:
    """A claim that each of `ours` is close to the one of `others` in its place."""
    verdict = every(a.near(b, CLOSE) for a, b in zip(ours, others, strict=True))
    return claim, verdict, f"{what}: {_show(ours)} against {_show(others)}"


def _rising(claim: str, what: str, *estimates: Quantity) -> Claim:
    """A claim that each estimate is below the next."""
    verdict = every(a.below(b) for a, b in itertools.pairwise(estimates))
    return claim, verdict, f"{what}: {_show(estimates)}"


def _rate(claim: str, printed: float, ours: list[Quantity]) -> Claim:
    """A claim that each of our rates is the `printed` one, given the error of 1,000 runs."""
    slack = 3 * math.sqrt(printed * (1 - printed) / 1000)
    verdict = every(rate.between(printed - slack, printed + slack) for rate in ours)
    return claim, verdict, f"takeover in {_show(ours, '.1%')}"


def _approximation(study: Study) -> Iterator[Claim]:
    for name in ("conservative", "oldest-elitist"):
        both = study.simulated(name), modelled(name)
        simulated, linear = ([time(curve, q) for q in (0.25, 0.5, 0.75)] for curve in both)
        claim = f"The linear model of {name} is close to the simulation over most of the curve."
        yield _close(claim, "simulated t25, t50, t75", simulated, linear)
        claim = f"Simulated {name} starts to rise sooner than its model."
        yield _rising(claim, "t10, simulated and modelled", *(time(curve, 0.1) for curve in both))
    late = time(modelled("oldest-elitist"), 0.99), time(study.simulated("oldest-elitist"), 0.99)
    claim = "Simulated oldest-elitist ends flatter than its model."
    yield _rising(claim, "t99, modelled and simulated", *late)
    oldest, linear_oldest = chance(study.simulated("oldest")), modelled("oldest")
    claim = "The linear model overstates the probability that oldest takes over."
    yield _rising(claim, "simulated and modelled", oldest, chance(linear_oldest))
    for name in ("oldest-elitist", "conservative"):
        means = [mean(study.simulated(name, start=start)) for start in ("youngest", "random")]
        yield (
            f"The starting age makes no difference to {name}.",
            means[0].near(means[1], NO_DIFFERENCE),
            f"mean steps from a youngest and a random start: {_show(means)}",
        )
    yield _rate("From a youngest start, oldest takes over in 91.6% of runs.", 0.916, [oldest])
    anywhere = chance(study.simulated("oldest", start="random"))
    yield _rate("From a random start, it does in 51.1%.", 0.511, [anywhere])
    ceiling, reached = linear_oldest.probability, time(linear_oldest, 0.995045)
    yield (
        "The linear model of oldest levels off at 99.505%, close to step 1,330.",
        every([round(ceiling, 5) == 0.99505, reached.near(Quantity.exactly(1330), CLOSE)]),
        f"{ceiling:.3%}, to those digits from step {_show([reached])}",
    )


def _probability(study: Study) -> Iterator[Claim]:
    def worst(s: float) -> Quantity:
        return time(modelled("worst", selection=f"tournament:p={s}"))

    def t50(name: str) -> Quantity:
        return time(study.best_known(name))

    others = ["oldest", "oldest-elitist", "kill-tournament", "kill-tournament-elitist"]
    fastest = min(map(t50, [*others, "conservative", "random", "random-elitist"]))
    claim = "Even with s = 0.6, worst takes over sooner than any other strategy."
    yield _rising(claim, "its t50, and the next", worst(0.6), fastest)
    claim = "The curves of worst for s between 0.6 and 1 lie between those two."
    yield _rising(claim, "t50 for s = 1, 0.9, ... 0.6", *map(worst, (1, 0.9, 0.8, 0.7, 0.6)))
    claim = "With s = 0.5, worst is close to kill-tournament and to oldest-elitist."
    yield _close(claim, "t50", [worst(0.5)] * 2, [t50("kill-tournament"), t50("oldest-elitist")])
    claim = "With s = 0.5, worst is still faster than random-elitist."
    yield _rising(claim, "t50", worst(0.5), t50("random-elitist"))
    for name in ("oldest-elitist", "kill-tournament-elitist"):
        ours, plain = (
            [time(study.best_known(n), q) for q in (0.5, 0.99)] for n in (name, others[2])
        )
        yield _close(f"{name} is close to kill-tournament.", "t50, t99", ours, plain)
    order = ("worst", "kill-tournament", "conservative", "random-elitist")
    yield _rising(f"From fast to slow, the order is {', '.join(order)}.", "t50", *map(t50, order))
    claim = "From a random start, {} loses the best in 49% of runs at every population."
    rates = [chance(study.simulated("oldest", size, start="random")) for size in POPULATIONS]
    yield _rate(claim.format("oldest"), 0.51, rates)
    rates = [chance(modelled("random", size, start="random")) for size in POPULATIONS]
    yield _rate(claim.format("random"), 0.51, rates)
    starts = (modelled("random", start=start).mean() for start in ("youngest", "random"))
    young, anywhere = map(Quantity.exactly, starts)
    claim = "The starting age makes no difference to random."
    yield claim, young.near(anywhere, NO_DIFFERENCE), "by definition: no draw depends on age"
    rates = [chance(study.simulated("oldest", size)) for size in POPULATIONS]
    yield _rate("From a youngest start, oldest loses it in 9%.", 0.91, rates)


def _speed(study: Study) -> Iterator[Claim]:
    def ratios(name: str) -> list[Quantity]:
        cells = itertools.product(POPULATIONS, (0.5, 0.99))
        return [
            time(modelled("worst", n), q).over(time(study.best_known(name, n), q)) for n, q in cells
        ]

    most = ("kill-tournament", "kill-tournament-elitist", "oldest-elitist", "conservative")
    for names, claim, fraction in (
        (most, "Worst needs about half the time of most other strategies.", 1 / 2),
        (["random-elitist"], "Worst needs about a third of the time of random-elitist.", 1 / 3),
    ):
        ratio = Quantity(*np.median([ratio for name in names for ratio in ratios(name)], axis=0))
        verdict = ratio.near(Quantity.exactly(fraction), ROUGHLY)
        yield claim, verdict, f"median ratio over the landmarks of Table 1: {ratio.value:.2f}"
    never_losing = (
        "worst",
        "random-elitist",
        "oldest-elitist",
        "kill-tournament-elitist",
        "conservative",
    )
    for group, claim in (
        (never_losing, "Worst, conservative and the elitist strategies always take over."),
        (["kill-tournament"], "Kill-tournament always takes over."),
    ):
        least = [min(chance(study.best_known(name, n)) for name in group) for n in POPULATIONS]
        yield claim, all(rate.value == 1 for rate in least), f"takeover in {_show(least, '.2%')}"


def _convergence() -> Iterator[Claim]:
    # The exact chains of the age-based strategies need a small population.
    size = 16

    def last_outsider(name: str) -> float:
        """The probability that it, or a copy of it, is still there a generation later."""
        chain = modelled(name, size, "exact", copies=size - 1)
        if name == "worst":
            return float(chain.transition_matrix()[size - 1, size - 1] ** size)
        return float(1 - chain.cdf(size))

    claim = "The probability of takeover only approaches 1."
    yield claim, last_outsider("worst") > 0, "even under worst, a step can copy the last outsider"
    for name in ("random", "kill-tournament"):
        wait = Quantity.exactly(1 / modelled(name).transition_matrix()[99, 100])
        claim = f"Under {name}, the last outsider waits close to N steps to be replaced."
        yield claim, wait.near(Quantity.exactly(100), CLOSE), f"{wait.value:.1f} steps"
    for name, power in {
        "worst": 2 * size,
        "oldest": 2,
        "conservative": 1,
        "random": 2,
        "kill-tournament": 2,
    }.items():
        factor = "1/N" + {1: "", 2: "^2"}.get(power, "^(2N)")
        claim = f"Under {name}, its chance to outlast a generation is close to {factor}."
        ours, theirs = Quantity.exactly(last_outsider(name)), Quantity.exactly(size**-power)
        yield _close(claim, f"at N = {size}", [ours], [theirs])


def _discussion(study: Study) -> Iterator[Claim]:
    losses = [1 - study.simulated("oldest", n, start="random").probability for n in POPULATIONS]
    small, large = (chance(study.simulated("oldest", n, start="random")) for n in (50, 500))
    claim = "A larger population leaves the risk of losing a new best close to what it was."
    yield claim, large.near(small, CLOSE), "oldest loses " + ", ".join(f"{x:.1%}" for x in losses)
    generations = [time(modelled("worst", n), 0.99).over(Quantity.exactly(n)) for n in POPULATIONS]
    claim = "Worst passes 99% after 5 to 6 times N steps."
    yield claim, every(g.between(5, 6) for g in generations), f"{_show(generations, '.2f')} times N"
    starts = [time(study.best_known(name), 0.1) for name in ("worst", "oldest", "conservative")]
    claim = "Conservative begins to take over later than worst or oldest."
    yield _rising(claim, "t10 of worst, oldest and conservative", *starts)
