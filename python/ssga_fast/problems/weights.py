"""Checks of the arrays that users give to `QUBO`, `MaxCut` and `MaxSAT`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ssga_fast import check

#: It keeps every sum of weights finite. The reader of files has the same bound.
LARGEST_WEIGHT = 1e290


def as_numbers(what: str, given: Any) -> NDArray[np.float64]:
    """Real numbers of any shape, as floats that equal them."""
    try:
        array = np.asarray(given)
        if array.dtype == object and not any(isinstance(x, str | bytes) for x in array.flat):
            array = np.array(array.tolist())
    except ValueError:
        raise ValueError(f"the rows of {what} must all have one length") from None
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{what} must hold real numbers, not {check.quote(given)}")
    if np.ma.is_masked(given):
        raise ValueError(f"{what} has masked entries; fill them first")
    floats = array.astype(np.float64)
    if array.dtype.kind in "iu":
        for whole in array[np.abs(floats) >= 2**53].tolist():
            if int(float(whole)) != whole:
                raise ValueError(f"{what} has {whole}, which is more digits than a float can hold")
    # Adding zero turns -0.0 into 0.0, so that both have one digest.
    floats += 0.0
    return floats


def first_unusable(weights: NDArray[np.float64]) -> int | None:
    """The position of the first weight that is NaN, infinite or too large, if there is one."""
    unusable = np.flatnonzero(~(np.abs(weights) <= LARGEST_WEIGHT))
    return int(unusable[0]) if len(unusable) else None
