"""What operators, algorithms and problems share: text forms, identity and grids."""

from ssga_fast.values.base import Value
from ssga_fast.values.counts import fraction_count
from ssga_fast.values.form import Form
from ssga_fast.values.grids import grid

__all__ = ["Form", "Value", "fraction_count", "grid"]
