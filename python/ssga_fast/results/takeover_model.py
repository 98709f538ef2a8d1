"""A takeover's Markov model, as users meet it."""

from ssga_fast.algorithms import Takeover
from ssga_fast.models import MarkovModel, Method, TakeoverTime
from ssga_fast.results.takeover_curves import TakeoverCurves


class TakeoverModel(MarkovModel, TakeoverCurves):
    """The distribution of a takeover's time, as `model` computes it.

    Attributes:
        takeover: The takeover that is modelled.
        method: `"exact"`, or one of two approximations, `"branching"` and `"linear"`.

    Examples:
        >>> import ssga_fast as sg
        >>> chain = sg.model(sg.Takeover(500, "generational"))
        >>> round(chain.probability, 4), round(chain.mean() / 500, 2)
        (0.7972, 12.39)
    """

    def _curves(self) -> dict[str, TakeoverTime]:
        return {f"{self.takeover}, {self.caption}": self}


def model(takeover: Takeover | str, method: Method | None = None) -> TakeoverModel:
    """The Markov model of a takeover, under any built-in selection.

    A model follows every run to its end, whatever the takeover's `max_steps`.

    Args:
        takeover: A `Takeover`, or its text form.
        method: `"exact"` covers worst, random, kill-tournament and rank at any population,
            generational up to 5,000, and oldest and conservative up to 20. `"branching"` is a
            large-N approximation for oldest, its elitist form and conservative, under tournaments.
            It is the default for those from N = 100, and `"exact"` is the default otherwise.
            `"linear"` is Smith and Vavak's approximation for the same strategies. It gives
            replace-oldest a takeover probability of 0.995 where the truth is 0.80.

    Raises:
        ValueError: If the method cannot model this takeover. `simulate` takes them all.

    Examples:
        >>> import ssga_fast as sg
        >>> moran = sg.Takeover(100, "random", selection="roulette", advantage=1.1)
        >>> round(sg.model(moran).probability, 7)
        0.0909157
        >>> oldest = sg.model(sg.Takeover(500, "oldest"))
        >>> oldest.method, round(oldest.probability, 2)
        ('branching', 0.8)
    """
    return TakeoverModel(takeover, method)
