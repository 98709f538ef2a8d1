"""What calling any Python callable takes."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from types import MethodType
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ssga_fast import check
from ssga_fast.genomes import as_bits, as_text

Error = TypeVar("Error", bound=BaseException)


def name_of(fn: Any) -> str:
    fn = getattr(fn, "func", fn)  # A functools.partial.
    return str(getattr(fn, "__name__", type(fn).__name__))


def misfit(fn: Any, /, *args: Any, **keywords: Any) -> str | None:
    """Why the signature of `fn` does not take these arguments, or `None` if it may."""
    try:
        inspect.signature(getattr(fn, "py_func", fn)).bind(*args, **keywords)
    except TypeError as error:
        return str(error)
    except ValueError:
        pass  # A function that is written in C may have no signature.
    return None


def is_same(ours: object, theirs: object) -> bool:
    """A user's own `==` may be loose, or compare arrays. A bound method is new each time."""
    by_value = type(ours) is type(theirs) and isinstance(ours, MethodType | int | float | str)
    return ours is theirs or (by_value and ours == theirs)


def repaired(
    repair: Callable[..., Any],
    bits: NDArray[np.bool_],
    dtype: DTypeLike = bool,
    args: tuple[Any, ...] = (),
) -> NDArray[np.bool_]:
    """The genome that `repair` makes of a copy of `bits`."""
    try:
        returned = repair(bits.astype(dtype), *args)
    except (Exception, SystemExit) as error:
        blame(error, f"repair {name_of(repair)!r}", bits)
        raise
    with suppress(ValueError):
        if (genome := as_bits("genome", returned)).shape == bits.shape:
            return genome
    message = (
        f"repair {name_of(repair)!r} returned {check.quote(returned)} for genome {shown(bits)}; "
        f"it must return a genome of {len(bits)} zeros and ones"
    )
    raise carrying(ValueError(message), bits)


def shown(genome: NDArray[np.bool_]) -> str:
    """A genome as a message shows it."""
    text = as_text(genome)
    return text if len(text) <= 256 else f"{text[:256]}... (all of it is in the error's .genome)"


def carrying(error: Error, genome: NDArray[np.bool_]) -> Error:
    """Makes an error carry the genome, or the batch, that caused it."""
    vars(error)["genome"] = genome
    return error


def blame(error: Error, culprit: str, genome: NDArray[np.bool_] | None = None) -> Error:
    """Marks an error as raised by the user's code, which was given this genome or batch."""
    vars(error)["raised_by_user"] = True
    if genome is not None:
        given = f"genome {shown(genome)}" if genome.ndim == 1 else f"a batch of {len(genome):,}"
        error.add_note(f"{culprit} was given {given}")
        carrying(error, genome)
    return error


def raised_by_user(error: BaseException) -> bool:
    """Whether the user's code raised this, as against a complaint of ours about that code."""
    return "raised_by_user" in vars(error)
