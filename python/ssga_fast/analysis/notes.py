"""What a reader must know beside a ranking: what decided it, and what its tests cannot show."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from ssga_fast.analysis.across_problems import AcrossProblems
from ssga_fast.analysis.contests import Contest, algorithms_of
from ssga_fast.analysis.metrics import has_merit, title, why_no_merit, why_unknown
from ssga_fast.analysis.samples import Sample, budgets_match
from ssga_fast.analysis.standings import Standings
from ssga_fast.analysis.statistics import LEVEL
from ssga_fast.documents import numbers
from ssga_fast.documents.text import few
from ssga_fast.labels import plural

MAY_BE_LUCK = (
    "All problems share a replicate's random numbers. Where a difference could be their luck, the "
    "corrected p is that of a test over replicates; more replicates would settle it."
)
_SINGLE_REPLICATE = (
    "All problems share a replicate's random numbers, so with a single replicate a difference may "
    "be their luck, whatever the p. Run two or more."
)
_UNEQUAL_BUDGETS = (
    "Budgets differ by more than 5%. To even them, give one in evaluations, of many generations."
)


def gathered(
    notes: Mapping[Contest, Sequence[str]], rename: Callable[[str], str] = str
) -> list[str]:
    """Each note once. One that does not hold for every contest says where it does."""
    places: dict[str, list[Contest]] = {}
    for contest, texts in notes.items():
        for text in dict.fromkeys(texts):
            places.setdefault(text, []).append(contest)
    return [
        text if len(where) == len(notes) else f"On {few([rename(c.name) for c in where])}: {text}"
        for text, where in places.items()
    ]


def uneven(contests: Sequence[Contest]) -> list[str]:
    """The note for algorithms that were not all run on the same problems."""
    pairs = len({contest.problem for contest in contests}) * len(algorithms_of(contests))
    absent = pairs - sum(len(contest.samples) for contest in contests)
    counts = f"{absent:,} of {pairs:,} pairs are missing"
    return [f"Not every algorithm has results on every problem: {counts}."] if absent else []


def too_few(needed: int, unit: str) -> str:
    return f"No p here can reach 0.05: that takes {needed} {unit}s or more."


def single_replicate(samples: Iterable[Sample]) -> list[str]:
    """The note for a finding over problems that has no second replicate to be checked against."""
    is_single = all(len(record) < 2 for sample in samples for record in sample.records)
    return [_SINGLE_REPLICATE] if is_single else []


def basis(standings: Standings) -> str:
    """What the ranks are by."""
    if not _time_failed(standings):
        return f"Ranks are by {title(standings.metric)}."
    if any(criterion.metric == "best" for criterion in standings.criteria):
        return f"No run reached the target, so ranks are by {title('best')}."
    return "No run reached the target."


def _time_failed(standings: Standings) -> bool:
    """Whether time should have decided the ranking, and could not since no run was solved."""
    first = standings.samples[0]
    is_timed = (standings.asked or first.description.default_metric) == "evaluations"
    return is_timed and first.has_goal and not _any_solved(standings.samples)


def _any_solved(samples: Iterable[Sample]) -> bool:
    return any(sample.solved.any() for sample in samples)


def of_order(standings: Standings) -> list[str]:
    """What bears on the order and its statistic."""
    metric, texts = standings.metric, []
    if sum(criterion.metric == metric for criterion in standings.criteria) > 1:
        texts.append("Infinite means are ranked by their share of finite runs, then by those.")
    if not _time_failed(standings):
        others = dict.fromkeys(c.metric for c in standings.deciding if c.metric != metric)
        texts += [f"Ties in {title(metric)} are broken by {title(other)}." for other in others]
    if metric == "evaluations" and any(sample.solved.all() for sample in standings.samples):
        texts.append("Where every run was solved, the interval does not allow for unseen failures.")
    if standings.samples[0].problem.stopping.stagnation and metric != "evaluations":
        spent = [s.each(lambda runs: runs["evaluations"]).mean() for s in standings.samples]
        if max(spent) > 1.05 * min(spent):
            texts.append("Runs stop when they stagnate, so some algorithms spent more.")
    return texts


def of_ranking(standings: Standings) -> list[str]:
    """What decided the order and the tests, and what weakens them."""
    texts = []
    if standings.asked not in (None, standings.metric):
        texts.append(f"The problem {why_unknown(str(standings.asked))}.")
    if texts or standings.metric != "best" or _time_failed(standings):
        texts.append(basis(standings))
    texts += of_order(standings)
    if standings.is_tested:
        names = [criterion.name for criterion in standings.tested]
        what = " or ".join(names) + (", whichever is clearer" if len(names) > 1 else "")
        tests = "pairs and statistics" if len(names) > 1 else "pairs"
        texts.append(f"p is a paired permutation test of {what}, Holm-corrected over all {tests}.")
    return texts + cautions(standings) + of_power(standings)


def cautions(standings: Standings) -> list[str]:
    """What could make the order mislead."""
    samples, metric, texts = standings.samples, standings.metric, []
    problem = samples[0].problem
    has_target = problem.stopping.target is not None
    if not has_merit(metric):
        texts.append(f"{metric} is no measure of merit: {why_no_merit(metric)}.")
    elif metric == "time":
        if has_target and not all(sample.solved.all() for sample in samples):
            texts.append("A run that missed the target counts only the time until it stopped.")
    elif problem.every and metric not in ("offline", "online"):
        texts.append(f"As the problem changes, {metric} depends on where runs end.")
    elif has_target and metric in ("best", "final_best", "final_mean") and _any_solved(samples):
        texts.append("Runs stopped at the target, so fitness says little of them.")
    return texts + of_budgets(standings)


def of_budgets(standings: Standings) -> list[str]:
    return [] if budgets_match(*standings.samples) else [_UNEQUAL_BUDGETS]


def of_power(standings: Standings) -> list[str]:
    """Says so if there is too little to test."""
    rivals, unit = standings.order[1:], standings.samples[0].unit_name
    shared, needed = standings.shared[rivals], standings.needed[rivals]
    if (shared < 2).any():
        return [f"A test needs 2 or more shared {unit}s, so this order may be chance."]
    if standings.may_be_luck:
        return [MAY_BE_LUCK]
    is_short = (shared < needed) & (standings.p_holm[rivals] > LEVEL)
    if is_short.any():
        least = int(np.min(needed[is_short]))
        if is_short.all():
            return [too_few(least, unit)]
        return [f"Some share too few {unit}s with the first for a test, which takes {least}."]
    if standings.samples[0].pooled and not standings.contenders.all():
        return single_replicate(standings.samples)
    return []


def verdict(across: AcrossProblems) -> str:
    """Whether the algorithms differ in rank at all."""
    p, problems = across.friedman.p_value, plural(len(across.comparison.complete), "problem")
    found = "the ranks differ" if across.p_value <= LEVEL else "the ranks are not shown to differ"
    test = f"Friedman's p {'= ' if p >= 0.001 else ''}{numbers.p_value(p)}"
    if across.p_value > p:
        test += f", but p = {numbers.p_value(across.p_value)} over replicates"
    return f"Over {problems}, {found} ({test})."


def groups_key(across: AcrossProblems) -> str:
    """What a group of the ranks means, or a bar of their diagram."""
    test = "Wilcoxon's test over the problems"
    if across.baseline is None:
        test = f"{test}, Holm-corrected over all pairs"
        test = "Nemenyi's test of mean ranks" if across.test == "nemenyi" else test
        return f"Algorithms that share a group are not told apart by {test}."
    test = "Dunn's test of mean ranks" if across.test == "nemenyi" else test
    return (
        f"The group holds the baseline, {across.labels[across.baseline]}, and its neighbours that "
        f"are not told apart from it by {test}, Holm-corrected over its rivals."
    )


def of_ranks(across: AcrossProblems) -> list[str]:
    """What was ranked across problems, and what weakens the tests."""
    bases = {c: [basis(across.comparison.standings[c])] for c in across.comparison.complete}
    return rank_warnings(across) + gathered(bases)


def rank_warnings(across: AcrossProblems) -> list[str]:
    """The notes without which ranks across problems could mislead."""
    complete, standings = across.comparison.complete, across.comparison.standings
    texts = []
    if left_out := [c.problem for c in standings if len(c.samples) < len(across.algorithms)]:
        texts.append(f"Left out, as not every algorithm ran there: {few(left_out)}.")
    needs = f"takes {across.wilcoxon_needs} problems or more on which a pair differs"
    if not across.has_enough_problems:
        why = f"that {needs}" if across.test == "wilcoxon" else "there are too few problems"
        texts.append(f"No pair can be told apart: {why}.")
    elif across.test == "nemenyi" and not across.asked:
        used = "Nemenyi's" if across.baseline is None else "Dunn's"
        texts.append(f"{used} test is used, since Wilcoxon's {needs}.")
    if across.may_be_luck:
        texts.append(MAY_BE_LUCK)
    if across.p_value <= LEVEL:
        texts += single_replicate(sample for c in complete for sample in c.samples.values())
    return texts + gathered({c: [*c.notes, *cautions(standings[c])] for c in complete})
