"""A takeover's Markov model, as users meet it."""

import math
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from ssga_fast import _core, check, limits
from ssga_fast.algorithms import Takeover
from ssga_fast.models.age_chain import LARGEST_POPULATION, AgeChain
from ssga_fast.models.count_chain import CountChain
from ssga_fast.models.rates import Floats
from ssga_fast.models.takeover_time import TakeoverTime
from ssga_fast.operators import Conservative, ReplaceOldest

if TYPE_CHECKING:
    import pandas as pd

Method = Literal["exact", "linear"]


def _by_age(takeover: Takeover) -> bool:
    return isinstance(takeover.replacement, ReplaceOldest | Conservative)


def _obstacle(takeover: Takeover, method: str) -> str | None:
    """Why this method cannot model this takeover, if it cannot."""
    replacement, selection = takeover.replacement, takeover.selection
    if method == "exact":
        if _by_age(takeover) and takeover.population > LARGEST_POPULATION:
            return (
                f"the exact model of {replacement} has 2^N states and stops at population "
                f"{LARGEST_POPULATION}, not {takeover.population:,}; use simulate(), or "
                'method="linear" for the paper\'s approximation'
            )
    elif not _by_age(takeover):
        return f'method="linear" is for oldest and conservative; {replacement} has method="exact"'
    elif takeover.start != "youngest":
        return 'method="linear" needs start="youngest"; use simulate() for a random start'
    elif selection.size != 2 or (isinstance(replacement, Conservative) and selection.p != 1):
        needed = "Tournament(2, 1.0)" if isinstance(replacement, Conservative) else "size 2"
        return (
            f'method="linear" needs {needed} for {replacement}, not {selection!r}; use simulate()'
        )
    return None


def methods(takeover: Takeover) -> list[Method]:
    """The methods that can model this takeover."""
    both: list[Method] = ["exact", "linear"]
    return [method for method in both if _obstacle(takeover, method) is None]


class MarkovModel(TakeoverTime):
    """A takeover's time, by the chain that suits it."""

    def __init__(self, takeover: Takeover | str, method: Method = "exact") -> None:
        self.takeover = Takeover.parse(takeover)
        self.method = check.choice("method", method, ("exact", "linear"))
        if obstacle := _obstacle(self.takeover, method):
            raise ValueError(obstacle)
        chain = AgeChain if method == "exact" and _by_age(self.takeover) else CountChain
        self._chain = chain(self.takeover)

    def __repr__(self) -> str:
        return f"model({self.takeover!r}, method={self.method!r})"

    @property
    def probability(self) -> float:
        return self._chain.probability

    def mean(self) -> float:
        return self._chain.mean

    def std(self) -> float:
        return self._chain.std

    def transition_matrix(self) -> Any:
        """A sparse matrix with a row for each state that a step starts from.

        A state is a count of copies, 0 to N. In the exact chain for oldest and conservative it is
        a pattern instead, whose bit a is set if the member of age a is a copy.
        """
        return self._chain.matrix()

    def growth(self) -> "pd.DataFrame":
        import pandas as pd

        size = self.takeover.population
        limits.refuse_above(limits.GROWTH_POPULATION, size, "members, for a model's growth(),")
        steps = np.array(_core.growth_marks(size, self._quantile(1 - 1e-6, True) or 0))
        return pd.DataFrame({"step": steps, "share": self._chain.share(steps.astype(float))})

    def _cdf(self, steps: Floats, given_takeover: bool) -> Floats:
        return self._chain.cdf(steps) * (1 if given_takeover else self.probability)

    def _quantile(self, q: float, given_takeover: bool) -> int | None:
        # The curve only approaches its ceiling, which is itself rounded.
        if q >= (1 if given_takeover else self.probability) * (1 - 1e-12):
            return None

        def reached(steps: int) -> bool:
            return bool(self.cdf(float(steps), given_takeover) >= q)

        # Each octave of steps that is visited costs a pass over the states, so the search starts
        # in the bulk and halves on a log scale.
        low, high = max(0, int(self.mean() - self.std())), int(self.mean() + 4 * self.std())
        if reached(low):
            low, high = 0, low
        while not reached(high):
            low, high = high, high + 1 + high // 2
        while high - low > 1:
            middle = math.isqrt((low + 1) * high)
            low, high = (low, middle) if reached(middle) else (middle, high)
        return high
