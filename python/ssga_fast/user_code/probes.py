"""The probe: scores stored genomes again, to see whether a function still behaves as it did."""

import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ssga_fast.genomes import as_bits
from ssga_fast.user_code.callables import shown
from ssga_fast.user_code.fingerprints import Fingerprint

#: How many fresh scores a noisy function is tested on, and how often it is refused by chance.
NOISY_SCORES, LEVEL = 16, 1e-4
#: A store draws up to this many before it refuses.
MOST_NOISY_SCORES = 1024

Bits = NDArray[np.bool_]
Floats = NDArray[np.float64]


def refusal(title: str, where: object, evidence: str) -> ValueError:
    """The error for code that is not the one whose work is kept in `where`."""
    return ValueError(
        f"{title} has changed since {where} was written: {evidence}. Use another folder, or if "
        "you know that its results are as before, say so once with vouch=True (--vouch)"
    )


def what_changed(names: Sequence[str]) -> str:
    listed = ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")
    return f"the change is in {listed}"


def other_score(genome: Bits, stored: float, fresh: float) -> str:
    return f"genome {shown(genome)} scored {stored}, and now scores {fresh}"


def same_score(function: Any, stored: ArrayLike, fresh: ArrayLike) -> Any:
    """Whether scores are equal but for rounding, as on another processor or in another batch."""
    stored, fresh = np.asarray(stored, float), np.asarray(fresh, float)
    with np.errstate(over="ignore"):
        is_single = (stored == stored.astype(np.float32)) & (fresh == fresh.astype(np.float32))
    is_whole = (stored == stored.round()) & (fresh == fresh.round())
    # Whole numbers are not rounded, unless they are too large for single precision.
    is_exact = is_whole & ~(is_single & (np.abs(stored) > 2**24))
    is_coarse = is_single | getattr(function, "vectorized", False)
    tolerance = np.where(is_exact, 0, np.where(is_coarse, 1e-5, 1e-9))
    return np.isclose(stored, fresh, rtol=tolerance, atol=0, equal_nan=True)


def check_journal(
    function: Any,
    now: Fingerprint,
    known: Iterable[str],
    genomes: Any,
    scores: ArrayLike,
    where: object,
    score: Callable[[Bits], ArrayLike] | None = None,
) -> None:
    """Raises unless `function` is the one whose calls a journal holds.

    Args:
        function: A problem.
        now: Its fingerprint.
        known: The texts of the fingerprints that the journal has accepted.
        genomes: Those of the calls that worked, in order, as rows of bools or as digits.
        scores: What those calls returned.
        where: What errors call the journal.
        score: Scores a batch, with NaN for a call that fails. By default, in this thread.
    """
    title, stored = f"fitness function {str(function)!r}", np.asarray(scores, float)
    if len(stored) == 0:
        return
    if changed := now.compare(known).changed:
        raise refusal(title, where, what_changed(changed))
    if function.noisy:
        # To choose calls by their score would favour the lucky ones.
        rows = np.arange(len(stored))[-NOISY_SCORES:]
        batch = as_bits("genomes", [genomes[row] for row in rows])
    else:
        every = as_bits("genomes", genomes)
        best = stored.argmin() if function.minimize else stored.argmax()
        rows = np.array(list(dict.fromkeys([best, (every != every[best]).sum(axis=1).argmax()])))
        batch = every[rows]
    stored, fresh = stored[rows], np.asarray((score or function.scorer())(batch), float)
    if function.noisy:
        if _have_shifted(stored, fresh):
            example = other_score(batch[-1], stored[-1], fresh[-1])
            raise refusal(title, where, f"{example}, and its other scores have shifted alike")
    elif not (agree := same_score(function, stored, fresh)).all():
        at = agree.argmin()
        advice = " (if it is random, it needs noisy=True)"
        raise refusal(title, where, other_score(batch[at], stored[at], fresh[at]) + advice)


def _have_shifted(stored: Floats, fresh: Floats) -> bool:
    """The exact sign-flip test of paired scores, which holds its level under any noise."""
    differ = (stored != fresh) & ~np.isnan(fresh)
    differences = fresh[differ] - stored[differ]
    if not np.isfinite(differences).all():
        differences = np.sign(differences)
    sums = np.zeros(1)
    for difference in differences:
        sums = np.concatenate([sums + difference, sums - difference])
    return bool(np.mean(np.abs(sums) >= np.abs(sums[0]) * (1 - 1e-9)) <= LEVEL)


def has_left_means(
    means: Floats, observed: Floats, score_each: Callable[[], Floats], seconds: float
) -> Floats | None:
    """Tests fresh scores of four genomes against their stored means, each of 32 calls.

    The scores have left the means if on average they lie over two of their standard deviations
    away. Under normal noise, that is a t-test at a level below `LEVEL`. Under skewed noise, an
    outlier can pull a stored mean and miss all the fresh scores. So the distance must also exceed
    that of the runs' own scores, and must last as further scores are drawn.

    Args:
        means: By genome.
        observed: The one score of each genome that its run saw.
        score_each: Gives a fresh score of each genome.
        seconds: How long further scores may be drawn for.

    Returns:
        The means of the fresh scores if they have left the stored ones, or else `None`.
    """
    deadline = time.monotonic() + seconds
    luck = np.ma.masked_invalid(np.abs(observed - means)).filled(0).mean()
    rounding = 1e-5 * np.abs(means).mean()
    rows = [score_each() for _ in range(NOISY_SCORES // len(means))]
    while (fresh := np.ma.masked_invalid(rows)).count():
        distance = np.abs(fresh.mean(axis=0) - means).mean()
        degrees = max(1, fresh.count() - len(means))
        deviation = np.sqrt((fresh.anom(axis=0) ** 2).sum() / degrees)
        if distance <= max(2 * deviation, luck) + rounding:
            return None
        if fresh.size >= MOST_NOISY_SCORES or time.monotonic() > deadline:
            break
        rows += (score_each() for _ in range(len(rows)) if time.monotonic() < deadline)
    return np.asarray(np.mean(rows, axis=0))
