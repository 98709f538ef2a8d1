"""Answers the questions of docs/topics/changing-and-noisy.md from the results of changing.toml.

ssga-fast sweep examples/changing.toml --out changing
python examples/changing_verdicts.py changing
"""

import sys
from itertools import product

import numpy as np
import ssga_fast as sg
from scipy import stats

LEVEL = 0.05
ELITIST = ["random-elitist", "oldest-elitist", "kill-tournament-elitist"]
REEVALUATIONS = {"never": "stale fitness", "change": "re-evaluation"}
PACES = {5000: "Slow", 500: "Quick", 1000: "Cyclic"}


def steady(replacement, **options):
    return sg.SteadyState(replacement=replacement, **options)


def leads(runs, pairs, metric="offline"):
    """For each (winner, loser) pair on each problem, the winner's lead in each replicate.

    Replicate i has the same landscape and the same changes under every algorithm.
    """
    found = []
    for _, rows in runs.groupby("problem", observed=True):
        table = rows.pivot(index="replicate", columns="algorithm", values=metric)
        found += [(table[str(winner)] - table[str(loser)]).to_numpy() for winner, loser in pairs]
    return found


def claims_of_1996(runs):
    matching = runs.query("landscape_kind == 'onemax'")
    pairs = [(steady("oldest"), steady("worst"))]
    yield "Worst cannot track a change, where oldest does", leads(matching, pairs, "final_best")
    for metric in ("online", "offline"):
        pairs = [(steady("oldest"), sg.Generational(elites=elites)) for elites in (0, 1)]
        yield f"Oldest beats a generational GA {metric}", leads(matching, pairs, metric)


def claims_of_1999(runs):
    claims = {
        "Elitist forms beat plain ones": [(one, one.removesuffix("-elitist")) for one in ELITIST],
        "Conservative beats other elitism": [("conservative", one) for one in ELITIST],
    }
    for claim, names in claims.items():
        for reevaluate, hypermutation in product(REEVALUATIONS, (None, "hypermutation")):
            options = {"reevaluate": reevaluate, "hypermutation": hypermutation}
            pairs = [(steady(one, **options), steady(other, **options)) for one, other in names]
            setting = REEVALUATIONS[reevaluate]
            if hypermutation:
                setting += " and hypermutation"
            yield f"{claim}, with {setting}", leads(runs, pairs)


def claims_of_second_chance(runs):
    cyclic, control = runs.query("cycle == 2"), runs.query("every == 1000 and cycle == 'none'")
    for every in (2, 10, 20):
        rule = sg.SecondChance(every, fraction=0.25)
        pairs = [
            (
                steady("oldest", reevaluate=when, second_chance=rule),
                steady("oldest", reevaluate=when),
            )
            for when in REEVALUATIONS
        ]
        gains = leads(cyclic, pairs)
        yield f"Second chance with `every={every}` helps on a cycle", gains
        extra = [gain - usual for gain, usual in zip(gains, leads(control, pairs), strict=True)]
        yield f"With `every={every}` it helps more there than without a cycle", extra


def print_verdicts(runs):
    claims = dict([*claims_of_1996(runs), *claims_of_1999(runs), *claims_of_second_chance(runs)])
    tests = sum(map(len, claims.values()))
    print("| Claim | For | Undecided | Against | Verdict |\n|---|---|---|---|---|")
    for words, samples in claims.items():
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
    plain = runs.query(
        "hypermutation == 'none' and second_chance == 'none' and (every != 1000 or cycle == 2)"
    )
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
                f"**{mean:#.4g}**" if mean == best else f"{mean:#.4g}"
                for mean, best in zip(row, means.max(), strict=True)
            ]
            print(f"| `{strategy}` | {' | '.join(cells)} |")


if __name__ == "__main__":
    stored = sg.load(sys.argv[1]).runs
    print_verdicts(stored)
    print_strategies(stored)
