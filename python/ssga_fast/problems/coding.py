"""How the parameters of a `Space` lie in a genome. Genomes here are digits that are known sound."""

from collections.abc import Mapping
from typing import Any

from ssga_fast.problems.options import private_copy
from ssga_fast.problems.parameters import Parameter


class Field:
    """The bits of one parameter, from `start` on: a Gray code, most significant bit first."""

    def __init__(self, name: str, parameter: Parameter, start: int) -> None:
        self.name, self.parameter, self.count = name, parameter, parameter.count
        self.width = (self.count - 1).bit_length()
        self.start, self.stop = start, start + self.width

    def value(self, genome: str) -> Any:
        return self.parameter.value_at(self._index(genome))

    def code_of(self, value: Any) -> str:
        """The first code that stands for this value."""
        return self._code(self.parameter.index_of(value, self.name))

    def first_code(self, genome: str) -> str:
        """The first code that stands for the value which this field has in `genome`."""
        if self.parameter.has_repeats:
            return self.code_of(self.value(genome))
        return self._code(self._index(genome))

    def _index(self, genome: str) -> int:
        """Where there are more codes than values, the spare codes are spread evenly."""
        number, shift = int(genome[self.start : self.stop] or "0", 2), 1
        while shift < self.width:
            number ^= number >> shift
            shift *= 2
        return (number * self.count) >> self.width

    def _code(self, index: int) -> str:
        number = -(-(index << self.width) // self.count)
        return format(number ^ (number >> 1), f"0{self.width}b") if self.width else ""


class Coding:
    """Turns genomes into the values of named parameters, and back."""

    def __init__(self, parameters: Mapping[str, Parameter]) -> None:
        self.fields: list[Field] = []
        self.n = 0
        for name, parameter in parameters.items():
            self.fields.append(Field(name, parameter, self.n))
            self.n = self.fields[-1].stop

    def values(self, genome: str) -> dict[str, Any]:
        return {field.name: field.value(genome) for field in self.fields}

    def arguments(self, genome: str) -> dict[str, Any]:
        """The values for one call of a fitness function, which may change them."""
        return {field.name: private_copy(field.value(genome)) for field in self.fields}

    def genome(self, values: Mapping[str, Any]) -> str:
        return "".join(field.code_of(values[field.name]) for field in self.fields)

    def canonical(self, genome: str) -> str:
        """One genome for all that stand for the same values as this one."""
        return "".join(field.first_code(genome) for field in self.fields)
