"""What calling any Python callable takes."""

from collections.abc import Callable
from types import MethodType
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ssga_fast import check
from ssga_fast.genomes import as_bits, as_text


def name_of(fn: Any) -> str:
    fn = getattr(fn, "func", fn)  # A functools.partial.
    return str(getattr(fn, "__name__", type(fn).__name__))


def is_same(ours: object, theirs: object) -> bool:
    """A user's own `==` may be loose, or compare arrays. A bound method is new each time."""
    by_value = type(ours) is type(theirs) and isinstance(ours, MethodType | int | float | str)
    return ours is theirs or (by_value and ours == theirs)


def repaired(
    repair: Callable[[Any], Any], bits: NDArray[np.bool_], dtype: DTypeLike = bool
) -> NDArray[np.bool_]:
    """The genome that `repair` makes of a copy of `bits`."""
    try:
        returned = repair(bits.astype(dtype))
    except Exception as error:
        raise blame(error, f"repair {name_of(repair)!r}", bits)  # noqa: B904
    try:
        if (genome := as_bits("genome", returned)).shape == bits.shape:
            return genome
    except ValueError:
        pass
    message = f"repair must return a genome of {len(bits)} zeros and ones"
    wrong = ValueError(f"{message}, not {check.quote(returned)}")
    raise blame(wrong, f"repair {name_of(repair)!r}", bits)


def blame(error: Exception, culprit: str, genome: NDArray[np.bool_]) -> Exception:
    """Makes an error carry the genome that caused it."""
    vars(error).setdefault("genome", genome)
    error.add_note(f"{culprit} was given the genome {check.quote(as_text(genome))}")
    return error
