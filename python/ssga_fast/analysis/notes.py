"""What a reader must know beside a table: what is missing, and what its tests cannot show."""

from collections.abc import Callable, Mapping, Sequence

from ssga_fast.analysis import significance
from ssga_fast.analysis.contests import Contest, few

UNEQUAL_BUDGETS = (
    "Budgets differ by more than 5%. To even them, give one in evaluations, of many generations."
)


def uneven(contests: Sequence[Contest]) -> list[str]:
    """The note for algorithms that were not all run on the same problems."""
    problems = {contest.problem for contest in contests}
    algorithms = {algorithm for contest in contests for algorithm in contest.samples}
    pairs, present = len(problems) * len(algorithms), sum(len(c.samples) for c in contests)
    if present == pairs:
        return []
    absent = f"{pairs - present:,} of {pairs:,} pairs are missing"
    return [f"Not every algorithm has results on every problem: {absent}."]


def too_few(pairs: int, tests: int, unit: str) -> list[str]:
    """The note for a family of tests in which none can be significant."""
    needed = significance.fewest_pairs(tests)
    return [f"No p here can reach 0.05: that takes {needed} {unit}s or more."] * (pairs < needed)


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
