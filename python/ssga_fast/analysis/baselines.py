"""Finds the algorithm that a `baseline=` argument names."""

from collections.abc import Sequence

from ssga_fast import check
from ssga_fast.analysis import filtering
from ssga_fast.analysis.contests import Contest, algorithms_of, by_within
from ssga_fast.analysis.samples import Sample, named


def baselines(given: object, contests: Sequence[Contest]) -> set[str]:
    """The text form of the baseline within each value of the `by` columns that has one.

    It is given by its short label, by a replacement that only it has, or in full.
    """
    found: set[str] = set()
    labels: list[str] = []
    for samples in map(algorithms_of, by_within(contests)):
        short = named(samples)
        matches = _matches(given, short)
        if len(matches) > 1:
            advice = f"name one, such as {matches[0]!r}, or compare within each group with by="
            raise ValueError(f"{len(matches)} algorithms use {given}; {advice}")
        found |= {short[label].parameters["algorithm"] for label in matches}
        labels += short
    if not found:
        raise check.unknown("baseline", given, dict.fromkeys(labels))
    return found


def _matches(given: object, short: dict[str, Sample]) -> list[str]:
    """The short labels of the algorithms that `given` could mean."""
    text = str(given)
    if text in short:
        return [text]

    def having(column: str, cell: str) -> list[str]:
        return [label for label, sample in short.items() if sample.parameters.get(column) == cell]

    full = filtering.canonical("algorithm", given) or text
    return having("replacement", text) or having("algorithm", full)
