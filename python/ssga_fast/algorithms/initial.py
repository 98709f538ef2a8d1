"""The genomes that an algorithm is given for its first population."""

from typing import Self

import numpy as np

from ssga_fast.genomes import as_bits, as_text
from ssga_fast.values import text


class Genomes(tuple[str, ...]):
    """Genomes as strings of 0 and 1. A label shows `full_text`, or its digest if that is long."""

    __slots__ = ()

    @classmethod
    def parse(cls, name: str, given: object) -> Self:
        bits = as_bits(name, given.split("/") if isinstance(given, str) else given)
        if bits.size == 0:
            raise ValueError(f"{name} is empty; give at least one genome, or None")
        return cls(map(as_text, np.atleast_2d(bits)))

    @property
    def full_text(self) -> str:
        return "/".join(self)

    def __str__(self) -> str:
        return text.abridged(self.full_text)
