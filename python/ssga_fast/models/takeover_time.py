"""What a model of a takeover and a simulation of one have in common."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ssga_fast import check

if TYPE_CHECKING:
    import pandas as pd


class TakeoverTime(ABC):
    """The distribution of the step at which the best class fills the population, if it does."""

    @property
    @abstractmethod
    def probability(self) -> float:
        """The probability of takeover, ever."""

    @abstractmethod
    def mean(self) -> float:
        """The mean steps to takeover, given takeover."""

    @abstractmethod
    def std(self) -> float:
        """The standard deviation of the steps to takeover, given takeover."""

    @abstractmethod
    def growth(self) -> "pd.DataFrame":
        """The best class's expected `share` of the population by `step`, lost runs included."""

    @abstractmethod
    def _cdf(self, steps: NDArray[np.float64], given_takeover: bool) -> NDArray[np.float64]: ...

    @abstractmethod
    def _quantile(self, q: float, given_takeover: bool) -> int | None: ...

    def cdf(self, t: ArrayLike, given_takeover: bool = False) -> Any:
        """The probability of takeover by step `t`: a float, or an array for an array."""
        steps = np.asarray(t)
        if steps.dtype.kind not in "iuf" or np.isnan(steps).any():
            raise ValueError(
                f"t must be a number of steps or an array of them, not {check.quote(t)}"
            )
        given_takeover = check.flag("given_takeover", given_takeover)
        values = self._cdf(np.floor(steps.reshape(-1).astype(float)), given_takeover)
        return values.reshape(steps.shape) if steps.ndim else float(values[0])

    def quantile(self, q: float, given_takeover: bool = False) -> int | None:
        """The least t with `cdf(t) >= q`, or `None` if there is none."""
        q, given_takeover = check.real("q", q, 0, 1), check.flag("given_takeover", given_takeover)
        return self._quantile(q, given_takeover) if q > 0 else 0
