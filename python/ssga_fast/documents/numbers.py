"""Numbers as people read them."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

#: What stands for a missing number.
DASH = "-"


@dataclass(frozen=True)
class Cell:
    """An entry of a table. Its text is not yet escaped."""

    text: str
    #: What follows in smaller type, such as an interval.
    detail: str = ""
    bold: bool = False
    #: Whether the text is a number of ours, which LaTeX sets with a true minus sign.
    is_number: bool = True

    def __str__(self) -> str:
        return f"{self.text} {self.detail}" if self.detail else self.text


def number(value: Any, decimals: int | None = None) -> str:
    """A number with so many decimals, or else with about four digits. Text is left as it is."""
    if isinstance(value, str | Cell):
        return str(value)
    if _is_missing(value):
        return DASH
    if abs(value) > 2**53 or (decimals or 0) > 9:
        # Fixed notation would be mostly zeros. The last digit is still the one that was asked for.
        magnitude = math.floor(math.log10(abs(value))) if 0 < abs(value) < math.inf else 0
        digits = magnitude + 1 + (decimals or 0) if magnitude < 15 else 0
        return f"{value:.{min(17, max(6, digits))}g}"
    if decimals is not None:
        return f"{value:,.{decimals}f}"
    return f"{value:,.0f}" if abs(value) >= 1e4 else f"{value:.4g}"


def _is_missing(value: Any) -> bool:
    if isinstance(value, int | float):
        return math.isnan(value)
    import pandas as pd

    return bool(pd.isna(value))


def fitness(value: float) -> str:
    """A single fitness. A whole number keeps every digit, since the last may be what is lacking."""
    return f"{value:,.0f}" if abs(value) <= 2**53 and value == int(value) else f"{value:,.7g}"


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else number(p, 3)


def decimals_for(low: Iterable[float], high: Iterable[float]) -> int:
    """Enough decimals to show two digits of the median width of some intervals.

    Where no interval has a width, they show four digits of the largest value.
    """
    ends = [(float(start), float(end)) for start, end in zip(low, high, strict=True)]
    widths = sorted(end - start for start, end in ends if 0 < end - start < math.inf)
    if widths:
        scale = widths[len(widths) // 2] / 2 + widths[(len(widths) - 1) // 2] / 2
    else:
        scale = max((abs(start) for start, _ in ends if math.isfinite(start)), default=0) / 100
    return max(0, 1 - math.floor(math.log10(scale))) if scale > 0 else 3


def interval(value: Any, low: Any, high: Any, decimals: int) -> Cell:
    """A value, followed by its interval in brackets if it has one."""
    value, low, high = (number(each, decimals) for each in (value, low, high))
    return Cell(value) if value == DASH or low == high == DASH else Cell(value, f"[{low}, {high}]")


def with_interval(
    value: Iterable[Any], low: Iterable[Any], high: Iterable[Any], decimals: int | None = None
) -> list[Cell]:
    """A column of values with their intervals, all with the same decimals."""
    decimals = decimals_for(low, high) if decimals is None else decimals
    return [interval(*row, decimals) for row in zip(value, low, high, strict=True)]
