"""What a model of a takeover and a simulation of one have in common."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ssga_fast import check

if TYPE_CHECKING:
    import pandas as pd


class TakeoverTime(ABC):
    """The distribution of the step at which the best class fills the population, if it does.

    `TakeoverModel` and `TakeoverResults` both have these members.
    """

    @property
    @abstractmethod
    def probability(self) -> float:
        """The probability of takeover, ever.

        Examples:
            >>> import ssga_fast as sg
            >>> round(sg.model(sg.Takeover(100, "random")).probability, 3)
            0.505
        """

    @abstractmethod
    def mean(self) -> float:
        """The mean steps to takeover, given takeover.

        Examples:
            >>> import ssga_fast as sg
            >>> round(sg.model(sg.Takeover(100)).mean())
            293
        """

    @abstractmethod
    def std(self) -> float:
        """The standard deviation of the steps to takeover, given takeover.

        Examples:
            >>> import ssga_fast as sg
            >>> round(sg.model(sg.Takeover(100)).std())
            63
        """

    @abstractmethod
    def growth(self) -> "pd.DataFrame":
        """The best class's expected `share` of the population by `step`, lost runs included.

        Examples:
            >>> import ssga_fast as sg
            >>> sg.model(sg.Takeover(2)).growth().share[:3].tolist()
            [0.5, 0.875, 0.96875]
        """

    @abstractmethod
    def _cdf(self, steps: NDArray[np.float64], given_takeover: bool) -> NDArray[np.float64]: ...

    @abstractmethod
    def _quantile(self, q: float, given_takeover: bool) -> int | None: ...

    def cdf(self, t: ArrayLike, given_takeover: bool = False) -> Any:
        """The probability of takeover by step `t`: a float, or an array for an array.

        Args:
            t: A number of steps, or an array of them.
            given_takeover: Whether to count only the runs that take over.

        Examples:
            >>> import ssga_fast as sg
            >>> sg.model(sg.Takeover(2)).cdf([0, 1, 2]).tolist()
            [0.0, 0.75, 0.9375]
        """
        steps = np.asarray(t)
        if steps.dtype.kind not in "iuf" or np.isnan(steps).any():
            raise ValueError(
                f"t must be a number of steps or an array of them, not {check.quote(t)}"
            )
        given_takeover = check.flag("given_takeover", given_takeover)
        values = self._cdf(np.floor(steps.reshape(-1).astype(float)), given_takeover)
        return values.reshape(steps.shape) if steps.ndim else float(values[0])

    def quantile(self, q: float, given_takeover: bool = False) -> int | None:
        """The least t with `cdf(t) >= q`, or `None` if there is none.

        Args:
            q: A probability, such as 0.5 for the median.
            given_takeover: Whether to count only the runs that take over.

        Examples:
            >>> import ssga_fast as sg
            >>> sg.model(sg.Takeover(100)).quantile(0.5)
            282
        """
        q, given_takeover = check.real("q", q, 0, 1), check.flag("given_takeover", given_takeover)
        return self._quantile(q, given_takeover) if q > 0 else 0
