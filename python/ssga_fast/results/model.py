"""A takeover's Markov model, as users meet it."""

from ssga_fast.algorithms import Takeover
from ssga_fast.models import MarkovModel, TakeoverTime
from ssga_fast.models.markov_model import Method
from ssga_fast.results.takeover_curves import TakeoverCurves

__all__ = ["TakeoverModel", "model"]


class TakeoverModel(MarkovModel, TakeoverCurves):
    """What `model` returns."""

    def _curves(self) -> dict[str, TakeoverTime]:
        return {f"{self.takeover} ({self.method} model)": self}


def model(takeover: Takeover | str, method: Method = "exact") -> TakeoverModel:
    """The Markov model of a takeover."""
    return TakeoverModel(takeover, method)
