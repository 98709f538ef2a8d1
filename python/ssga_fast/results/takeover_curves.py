"""The plot that a model of a takeover and a simulation of one share."""

from abc import abstractmethod
from typing import TYPE_CHECKING, Any, Literal

from ssga_fast import check
from ssga_fast.models import TakeoverTime

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class TakeoverCurves(TakeoverTime):
    """A takeover time that can be drawn."""

    @abstractmethod
    def _curves(self) -> dict[str, TakeoverTime]:
        """What `plot` draws, by label."""

    def plot(
        self,
        ax: "Axes | None" = None,
        *,
        kind: Literal["takeover", "growth"] = "takeover",
        **options: Any,
    ) -> "Axes":
        """Draws the probability of takeover, or the best class's share, by step."""
        from ssga_fast.plots import takeover

        kind = check.choice("kind", kind, ("takeover", "growth"))
        return takeover.draw(ax, self._curves(), kind, **options)
