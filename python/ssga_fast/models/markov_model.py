"""Chooses the model of a takeover, and reads the takeover's time off it."""

import math
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from ssga_fast import _core, check, limits
from ssga_fast.algorithms import Takeover
from ssga_fast.models import age_chain, binomial_chain, branching
from ssga_fast.models.count_chain import CountChain
from ssga_fast.models.rates import Floats
from ssga_fast.models.takeover_time import TakeoverTime
from ssga_fast.models.walk import WalkedChain
from ssga_fast.operators import Conservative, ReplaceOldest, Tournament
from ssga_fast.operators.custom import custom_operators

if TYPE_CHECKING:
    import pandas as pd

Method = Literal["exact", "branching", "linear"]

#: From this population on, the branching model is the default for the strategies that go by age.
BRANCHING_BY_DEFAULT = 100

_CAPTIONS: dict[Method, str] = {
    "exact": "exact model",
    "branching": "branching model, a large-N approximation",
    "linear": "linear model, Smith and Vavak's approximation",
}


def _by_age(takeover: Takeover) -> bool:
    return isinstance(takeover.replacement, ReplaceOldest | Conservative)


def _is_generational(takeover: Takeover) -> bool:
    return takeover.replacement == "generational"


def _obstacle_to_exact(takeover: Takeover) -> str | None:
    population, replacement = takeover.population, takeover.replacement
    if _by_age(takeover) and population > age_chain.LARGEST_POPULATION:
        advice = "use simulate()"
        if not _obstacle_to_branching(takeover):
            advice += ', or method="branching" for a large-N approximation'
        if not _obstacle_to_linear(takeover):
            advice += ', or method="linear" for the paper\'s approximation'
        return (
            f"the exact model of {replacement} has 2^N states and stops at population "
            f"{age_chain.LARGEST_POPULATION}, not {population:,}; {advice}"
        )
    if _is_generational(takeover) and population > binomial_chain.LARGEST_POPULATION:
        return (
            "the model of a generational takeover stops at population "
            f"{binomial_chain.LARGEST_POPULATION:,}, not {population:,}; use simulate()"
        )
    return None


def _obstacle_to_branching(takeover: Takeover) -> str | None:
    need = branching.unmet_need(takeover)
    return f'method="branching" needs {need}; use simulate()' if need else None


def _obstacle_to_linear(takeover: Takeover) -> str | None:
    replacement, selection = takeover.replacement, takeover.selection
    if takeover.start != "youngest":
        return 'method="linear" needs start="youngest"; use simulate() for a random start'
    if isinstance(replacement, Conservative):
        needed, suits = "Tournament(2, 1.0)", selection == Tournament(2, 1.0)
    else:
        needed = "a tournament of size 2"
        suits = isinstance(selection, Tournament) and selection.size == 2
    if suits:
        return None
    return f'method="linear" needs {needed} for {replacement}, not {selection!r}; use simulate()'


def _obstacle(takeover: Takeover, method: Method) -> str | None:
    """Why this method cannot model this takeover, if it cannot."""
    if takeover.algorithm is not None:
        return "the takeover of a whole algorithm has no model; use simulate()"
    if rules := list(custom_operators(takeover).values()):
        return f"the custom rule {rules[0]} has no model; use simulate()"
    if method == "exact":
        return _obstacle_to_exact(takeover)
    if not _by_age(takeover):
        return (
            f'method="{method}" is for oldest and conservative; '
            f'{takeover.replacement} has method="exact"'
        )
    if method == "branching":
        return _obstacle_to_branching(takeover)
    return _obstacle_to_linear(takeover)


def methods(takeover: Takeover) -> list[Method]:
    """The methods to show beside a simulation of this takeover, the most accurate first."""
    possible = [method for method in _CAPTIONS if _obstacle(takeover, method) is None]
    if "exact" in possible and "branching" in possible:
        possible.remove("branching")
    return possible


def _default_method(takeover: Takeover) -> Method:
    is_large = takeover.population >= BRANCHING_BY_DEFAULT
    return "branching" if _by_age(takeover) and is_large else "exact"


class MarkovModel(TakeoverTime):
    """A takeover's time, by the model that suits it."""

    def __init__(self, takeover: Takeover | str, method: Method | None = None) -> None:
        self.takeover = Takeover.parse(takeover)
        if method is None:
            method = _default_method(self.takeover)
        check.choice("method", method, _CAPTIONS)
        self.method = method
        if obstacle := _obstacle(self.takeover, method):
            raise ValueError(obstacle)
        self._chain: WalkedChain | CountChain | branching.BranchingModel
        if method == "branching":
            self._chain = branching.BranchingModel(self.takeover)
        elif _is_generational(self.takeover):
            self._chain = binomial_chain.BinomialChain(self.takeover)
        elif _by_age(self.takeover) and method == "exact":
            self._chain = age_chain.AgeChain(self.takeover)
        else:
            self._chain = CountChain(self.takeover)

    @property
    def caption(self) -> str:
        """What kind of model this is, and whether it is an approximation, in words for a legend."""
        return _CAPTIONS[self.method]

    def __repr__(self) -> str:
        call = f"model({self.takeover!r}, method={self.method!r})"
        return f"{call}  # A large-N approximation." if self.method == "branching" else call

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
        a pattern instead, whose bit a is set if the member of age a is a copy. A generational
        takeover's matrix is that of a whole generation. The branching model has no matrix.

        Examples:
            >>> import ssga_fast as sg
            >>> sg.model(sg.Takeover(2, "random")).transition_matrix().toarray()[1].tolist()
            [0.125, 0.5, 0.375]
        """
        return self._chain.matrix()

    def growth(self) -> "pd.DataFrame":
        import pandas as pd

        size = self.takeover.population
        if self.method != "branching":
            limits.refuse_above(limits.GROWTH_POPULATION, size, "members, for a model's growth(),")
        until = self._quantile(1 - 1e-6, True) or 0
        steps = np.array(_core.growth_checkpoints(size, _is_generational(self.takeover), until))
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
