"""Genomes as users write them."""

import numpy as np
from numpy.typing import NDArray

from ssga_fast import check

#: The digit for each byte of a bool array.
_DIGITS = b"0".ljust(256, b"1")


def as_bits(name: str, given: object, *, copy: bool = True) -> NDArray[np.bool_]:
    """One genome or a 2-D batch, from bools, zeros and ones, or strings of those.

    Without `copy`, a bool array may come back as itself.
    """
    wrong = f"{name} must be a genome of zeros and ones, or several of one length"
    try:
        array = np.asarray(given)
        if array.dtype == object:
            # Such as a pandas column of strings.
            array = np.asarray(array.tolist())
        if array.dtype.kind == "U":
            # A shorter string is padded with the code 0, which is refused below as no digit.
            length = np.strings.str_len(array).max(initial=1)
            codes = array.reshape(-1).astype(f"U{length}").view(np.uint32)
            array = codes.reshape(*array.shape, length) - ord("0")
    except ValueError:
        raise ValueError(f"{wrong}, not {check.quote(given)}") from None
    if array.dtype.kind in "biuf" and array.ndim in (1, 2):
        if array.dtype == bool:
            # A view of other bytes can be a bool array that holds more than 0 and 1.
            stored = array.view(np.uint8)
            return stored.astype(bool) if copy or stored.max(initial=0) > 1 else array
        if ((bits := array.astype(bool)) == array).all():
            return bits
    raise ValueError(f"{wrong}, not {check.quote(given)}")


def as_text(genome: NDArray[np.bool_]) -> str:
    return genome.astype(bool, copy=False).tobytes().translate(_DIGITS).decode()


def unpack(packed: NDArray[np.uint8], n: int) -> NDArray[np.bool_]:
    return np.unpackbits(packed, axis=-1, count=n, bitorder="little").view(bool)
