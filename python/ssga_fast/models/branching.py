"""A large-N model of takeover under replace-oldest and conservative replacement.

While the copies are few they are a branching process, whose luck only shifts the rest of the run
in time. Once they are many they follow the mean curve. The last outsiders are a branching process
again, which dies out. The takeover time is the shift plus the time at which the mean curve loses
its last outsider. docs/topics/branching.md derives each part.

Time is counted in generations, and a function of time has a value for each cell of a generation.
"""

import math
from functools import cached_property
from typing import Any, NoReturn

import numpy as np

from ssga_fast.algorithms import Takeover
from ssga_fast.models.branching_process import BranchingProcess, Values, solve_delay_equation
from ssga_fast.models.rates import Floats
from ssga_fast.operators import Conservative, ReplaceOldest, Tournament

#: The cost grows as the square of the tournament's size.
LARGEST_TOURNAMENT = 32
#: The least p of a tournament of two. The cost grows without bound as p nears 1/2.
WEAKEST_TOURNAMENT = 0.55
#: Where the fitter entrant may lose, N(2p - 1) must be this large. Below it, drift moves the run
#: even while both classes are many, and quantiles are off by more than about 3%.
LEAST_SELECTION_OVER_DRIFT = 40
#: The transform of W starts this near 0, where it is as good as linear.
FIRST_ARGUMENT = 1e-10
#: Frequencies above this multiple of the growth rate are faded out of the shift's distribution.
HIGHEST_FREQUENCY = 40


def unmet_need(takeover: Takeover) -> str | None:
    """What the model needs and this takeover, which goes by age, lacks."""
    selection, population = takeover.selection, takeover.population
    if not isinstance(selection, Tournament) or not 2 <= selection.size <= LARGEST_TOURNAMENT:
        return f"a tournament of 2 to {LARGEST_TOURNAMENT}, not {selection}"
    if selection.p < WEAKEST_TOURNAMENT:
        return f"a tournament with p of at least {WEAKEST_TOURNAMENT}, not {selection.p}"
    least = math.ceil(round(LEAST_SELECTION_OVER_DRIFT / (2 * selection.p - 1), 6))
    if selection.p < 1 and population < least:
        return f"a population of at least {least} for p={selection.p}, not {population}"
    if takeover.copies > population / 2:
        return f"at most half of the members to start as copies, not {takeover.copies:,}"
    return None


class BranchingModel:
    """The time of a takeover that goes by age, and for which `unmet_need` finds nothing."""

    def __init__(self, takeover: Takeover) -> None:
        tournament = Tournament.parse(takeover.selection)
        self._population, self._copies = takeover.population, takeover.copies
        self._youngest = takeover.start == "youngest"
        self._conservative = isinstance(takeover.replacement, Conservative)
        self._elitist = takeover.replacement == ReplaceOldest(elitist=True)
        self._tournament = tournament
        self._cells = 32 * max(4, tournament.size)

        # Under conservative replacement, one entrant is always the member that is replaced.
        drawn = tournament.size - 1 if self._conservative else tournament.size
        self._few_copies, self._few_outsiders = (
            BranchingProcess(drawn * wins, wins if self._conservative else 0.0, self._cells)
            for wins in (tournament.p, 1 - tournament.p)
        )

    def _p_copy(self, oldest: Any, share: Any) -> Any:
        """The probability that a child is a copy.

        `oldest` is the probability that the oldest member is one, and `share` that a random one is.
        """
        size, p = self._tournament.size, self._tournament.p
        first = oldest if self._conservative else share
        all_copies = first * share ** (size - 1)
        no_copy = (1 - first) * (1 - share) ** (size - 1)
        return all_copies + p * (1 - all_copies - no_copy)

    @cached_property
    def _births(self) -> Floats:
        """The mean curve: the share of copies among the children of each cell, from time -1."""
        share = self._copies / self._population
        if self._youngest:
            first_population = np.clip(share * self._cells - np.arange(self._cells), 0, 1)[::-1]
        else:
            first_population = np.full(self._cells, share)
        return solve_delay_equation(self._p_copy, first_population, limit=1.0)

    @cached_property
    def _ending(self) -> Floats:
        """On the mean curve, the probability that no outsider is left after each count of cells."""
        cells, process = self._cells, self._few_outsiders
        outsiders = 1 - self._births
        # born[i] is the outsiders born before cell i, as a share of the population.
        born = np.concatenate([[0], np.cumsum(outsiders) / cells])

        def founders(born_outsider: Floats, oldest: Floats, share: Floats) -> Floats:
            """The outsiders that the branching process does not account for. Each begins a line."""
            return born_outsider - process.birth_rate * share - process.succession * oldest

        # Lines that began more than a generation ago, and are still alive.
        oldest = np.concatenate([np.zeros(cells), outsiders[:-cells]])
        share = np.cumsum(outsiders - oldest) / cells - (outsiders - oldest) / (2 * cells)
        older_lines = np.convolve(founders(outsiders, oldest, share), process.alive[cells:])

        # Lines that would begin in the last generation, given that no outsider was born in it yet.
        ends = np.arange(2 * cells, len(outsiders) + 1)
        lines = older_lines[ends - cells - 1]
        for age in range(1, cells + 1):
            replaced = ends - cells - age
            oldest = outsiders[replaced]
            share = born[ends - cells] - born[replaced] - oldest / (2 * cells)
            lines += founders(1 - self._p_copy(1 - oldest, 1 - share), oldest, share)

        # The number of lines is Poisson. No run ends within its first generation.
        none_left = np.exp(-self._population * np.maximum(lines, 0) / cells)
        return np.concatenate([np.zeros(cells), none_left[:-1], [1.0]])

    def _at_start(self, newborn: Values, during_life: float) -> Values:
        """The probability that the line of any first copy counts, from that for one newborn."""
        from scipy.special import expm1, log1p

        one = newborn if self._youngest else self._few_copies.at_random_age(newborn, during_life)
        if self._copies == 1:
            return one
        # The bound keeps the logarithm finite where a line is certain to count.
        return np.asarray(-expm1(self._copies * log1p(-one * (1 - 1e-16))))

    @cached_property
    def _shift(self) -> Floats:
        """The probability that a run takes over, and lags the mean curve by each count of cells.

        The second half of the array holds the negative counts, as in a Fourier transform.
        """
        process, scale = self._few_copies, FIRST_ARGUMENT / self._copies
        newborn = process.transform(scale)
        # Restarts make the longest shifts, and must not wrap around.
        length = 2 ** math.ceil(math.log2(4 * max(len(newborn), len(self._births))))

        def spectrum(curve: Values) -> Values:
            """The Fourier transform of the curve's increments, for the frequencies from 0 up."""
            return np.fft.fft(np.diff(curve, prepend=0), length)[: length // 2 + 1]

        blurred = spectrum(self._at_start(newborn, during_life=0.0))
        if self._elitist:
            # Whenever the copies would die out, the last one is born again.
            first_loss = spectrum(1 - self._at_start(process.alive, during_life=1.0))
            blurred += first_loss * spectrum(newborn) / (1 - spectrum(1 - process.alive))

        # That transform of W is the shift's distribution, convolved with the transform of a W that
        # always equals its mean. Dividing by the latter's spectrum leaves the shift alone.
        mean = self._copies * (1 if self._youngest else process.mean_at_random_age())
        blur = spectrum(-np.expm1(-process.arguments(scale * mean, length)))
        frequencies = 2 * np.pi * self._cells * np.fft.rfftfreq(length)
        relative = frequencies / (HIGHEST_FREQUENCY * process.growth_rate)
        kept = relative < 2
        faded = blurred[kept] / blur[kept] * np.exp(-(relative[kept] ** 6))
        return np.fft.irfft(faded, length)

    def _shifted(self, increments: Floats, earliest: int = 0) -> Floats:
        """The mean over all runs of a curve that each run follows with its own shift.

        `increments` are the curve's, from `earliest` cells before time 0. The result has a value
        for each count of cells from 0. Lost runs count as 0.
        """
        length = len(self._shift)
        spectrum = np.fft.rfft(increments, length) * np.fft.rfft(self._shift)
        # Rolling puts the negative times first.
        curve = np.cumsum(np.roll(np.fft.irfft(spectrum, length), length // 4 - earliest))
        return curve[length // 4 :]

    @cached_property
    def _cdf(self) -> Floats:
        """Given takeover, its probability by each count of cells."""
        # Where the curve is flat, rounding must not make it wobble.
        rising = np.maximum.accumulate(self._shifted(np.diff(self._ending, prepend=0)))
        return np.asarray(np.clip(rising / rising[-1], 0, 1))

    @cached_property
    def _steps(self) -> Floats:
        """The steps in each count of cells."""
        return np.arange(len(self._cdf), dtype=np.float64) * (self._population / self._cells)

    @property
    def probability(self) -> float:
        if self._elitist or self._few_copies.succession == 1:
            return 1.0
        return min(1.0, float(self._shift.sum()))

    @property
    def mean(self) -> float:
        return float(np.trapezoid(1 - self._cdf, self._steps))

    @property
    def std(self) -> float:
        square = 2 * float(np.trapezoid(self._steps * (1 - self._cdf), self._steps))
        return math.sqrt(max(0.0, square - self.mean**2))

    def cdf(self, steps: Floats) -> Floats:
        """Given takeover."""
        # A step replaces at most one outsider.
        possible = steps >= self._population - self._copies
        return np.where(possible, np.interp(steps + 0.5, self._steps, self._cdf), 0.0)

    def share(self, steps: Floats) -> Floats:
        """The copies' expected share of the population."""
        cells, start = self._cells, self._copies / self._population
        gains = (self._births[cells:] - self._births[:-cells]) / cells
        # A lucky run is ahead of the mean curve, so an unlucky one needs it before time 0.
        earliest = len(self._shift) // 8
        before = start * np.exp(self._few_copies.growth_rate * np.arange(-earliest, 1) / cells)
        shares = self._shifted(np.concatenate([np.diff(before, prepend=0), gains]), earliest)
        shares[0] = start
        return np.interp(steps, self._steps, shares).clip(0, 1)

    def matrix(self) -> NoReturn:
        raise ValueError('method="branching" is no Markov chain, and has no transition matrix')
