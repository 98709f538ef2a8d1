"""The plot that a model of a takeover and a simulation of one share."""

from abc import abstractmethod
from collections.abc import Mapping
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

    def _plot_context(self) -> dict[str, Any]:
        """What else a plot must know of the study that the curves come from."""
        return {}

    def plot(
        self,
        ax: "Axes | None" = None,
        *,
        kind: Literal["takeover", "growth"] = "takeover",
        width: Literal["column", "page"] | float | None = None,
        labels: Mapping[Any, str] | None = None,
        escape: bool = True,
        notes: bool = True,
    ) -> "Axes":
        """Draws the probability of takeover, or the best class's share, by step.

        Args:
            ax: Axes to draw on, such as those of another takeover's plot. Without them it makes a
                figure.
            kind: `"takeover"` for the probability, or `"growth"` for the share.
            width: `"column"` (3.3 inches), `"page"` (7 inches) or a number of inches, for print.
            labels: Names to show in place of takeovers and axis titles.
            escape: `False` lets those names hold mathematics between dollar signs.
            notes: `False` leaves out the notes beneath the figure.

        Examples:
            >>> import ssga_fast as sg
            >>> takeover = sg.Takeover(20)
            >>> ax = sg.simulate(takeover, seed=1).plot(sg.model(takeover).plot(width="column"))
            >>> len(ax.lines)
            2
        """
        from ssga_fast.plots import takeover

        check.choice("kind", kind, ("takeover", "growth"))
        style: dict[str, Any] = {"width": width, "labels": labels, "escape": escape, "notes": notes}
        drawn: Axes = takeover.draw(ax, self._curves(), kind, **style, **self._plot_context())
        return drawn
