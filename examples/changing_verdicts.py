"""Answers the questions of docs/topics/changing-and-noisy.md from the results of changing.toml.

ssga-fast sweep examples/changing.toml --out changing
python examples/changing_verdicts.py changing
"""

import sys

import numpy as np
import ssga_fast as sg
from scipy import stats

LEVEL = 0.05
ELITIST = ["random-elitist", "oldest-elitist", "kill-tournament-elitist"]
PACES = {5000: "Slow", 500: "Quick", 1000: "Cyclic"}


def steady(replacement, **options):
    return sg.SteadyState(replacement=replacement, **options)


def claims():
    """Each claim's words, its metric, which problems it is about, and its (winner, loser) pairs."""
    matching = "landscape_kind == 'onemax'"
    everywhere = "every > 0"
    yield (
        "Without re-evaluation, worst recovers less than oldest",
        "final_best",
        matching,
        [(steady("oldest"), steady("worst"))],
    )
    for metric in ("online", "offline"):
        pairs = [(steady("oldest"), sg.Generational(elites=elites)) for elites in (0, 1)]
        yield f"Oldest beats a generational GA {metric}", metric, matching, pairs
    for reevaluate, words in ("never", "stale fitness"), ("change", "re-evaluation"):
        for hypermutation in (None, "hypermutation"):
            options = {"reevaluate": reevaluate, "hypermutation": hypermutation}
            setting = f"with {words}" + " and hypermutation" * bool(hypermutation)
            twins = [(name, name.removesuffix("-elitist")) for name in ELITIST]
            for claim, names in (
                ("Elitist forms beat plain ones", twins),
                ("Conservative beats other elitism", [("conservative", name) for name in ELITIST]),
            ):
                pairs = [(steady(one, **options), steady(other, **options)) for one, other in names]
                yield f"{claim}, {setting}", "offline", everywhere, pairs
        plain = steady("oldest", reevaluate=reevaluate)
        for every in (2, 10, 20):
            rule = sg.SecondChance(every, fraction=0.25)
            pairs = [(steady("oldest", reevaluate=reevaluate, second_chance=rule), plain)]
            claim = f"Second chance every {every} helps on cycles, with {words}"
            yield claim, "offline", "cycle == 2", pairs


def differences(runs, metric, where, pairs):
    """For each pair on each problem, the winner's lead in each replicate.

    Replicate i has the same landscape and the same changes under every algorithm.
    """
    for _, rows in runs.query(where).groupby("problem", observed=True):
        table = rows.pivot(index="replicate", columns="algorithm", values=metric)
        for winner, loser in pairs:
            yield (table[str(winner)] - table[str(loser)]).to_numpy()


def print_verdicts(runs):
    leads = {words: list(differences(runs, *rest)) for words, *rest in claims()}
    tests = sum(map(len, leads.values()))
    print("| Claim | For | Undecided | Against | Verdict |\n|---|---|---|---|---|")
    for words, samples in sorted(leads.items()):
        # Bonferroni's correction covers every comparison in the table.
        signs = [
            np.sign(lead.mean()) * (stats.ttest_1samp(lead, 0).pvalue < LEVEL / tests)
            for lead in samples
        ]
        wins, undecided, losses = (signs.count(sign) for sign in (1, 0, -1))
        if wins:
            verdict = "Holds" if wins == len(signs) else "Mixed" if losses else "Holds in part"
        else:
            verdict = "Fails" if losses else "No evidence"
        print(f"| {words} | {wins} | {undecided} | {losses} | {verdict} |")


def print_strategies(runs):
    """The mean offline performance of each strategy, with nothing added but re-evaluation."""
    plain = runs.query("hypermutation == 'none' and second_chance == 'none'")
    generational = "generational:elites=" + plain.elites.astype(str)
    plain = plain.assign(strategy=plain.replacement.astype(object).fillna(generational))
    for kind, rows in plain.groupby("landscape_kind", observed=True):
        means = rows.pivot_table(
            "offline", "strategy", ["reevaluate", "every"], observed=True, sort=False
        )
        heads = [f"{PACES[every]}, `{reevaluate}`" for reevaluate, every in means]
        print(f"\n| On `{kind}` | {' | '.join(heads)} |\n{'|---' * (len(heads) + 1)}|")
        for strategy, row in means.iterrows():
            cells = [
                f"**{mean:#.3g}**" if mean == best else f"{mean:#.3g}"
                for mean, best in zip(row, means.max(), strict=True)
            ]
            print(f"| `{strategy}` | {' | '.join(cells)} |")


if __name__ == "__main__":
    stored = sg.load(sys.argv[1]).runs
    print_verdicts(stored)
    print_strategies(stored)
