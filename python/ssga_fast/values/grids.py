"""Every combination of some parameters."""

import itertools
import math
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from ssga_fast import limits
from ssga_fast.values.base import Value
from ssga_fast.values.signatures import check_names

T = TypeVar("T")


def grid(cls: Callable[..., T], /, **parameters: Any) -> list[T]:
    """Builds a value for every combination of the parameters.

    Args:
        cls: An operator, algorithm or problem class, or any other callable.
        **parameters: Its arguments. A list, tuple, range or array is an axis, and anything else
            is shared by all. To share a list, put it inside another.

    Returns:
        The values, with the last axis varying fastest.

    Examples:
        >>> import ssga_fast as sg
        >>> [str(problem) for problem in sg.grid(sg.NK, n=[16, 32], k=2)]
        ['nk:n=16,k=2', 'nk:n=32,k=2']
    """
    if isinstance(cls, type) and issubclass(cls, Value):
        check_names(cls, parameters)
    axes = []
    for name, value in parameters.items():
        is_axis = isinstance(value, list | tuple | range) or (
            isinstance(value, np.ndarray) and value.ndim > 0
        )
        axes.append(value if is_axis else [value])
        if len(axes[-1]) == 0:
            raise ValueError(f"the axis {name} is empty")
    limits.refuse_above(limits.CONFIGURATIONS, math.prod(map(len, axes)), "configurations")
    return [cls(**dict(zip(parameters, row, strict=True))) for row in itertools.product(*axes)]
