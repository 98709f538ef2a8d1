"""Named parameters as one genome."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ssga_fast import check, limits
from ssga_fast.genomes import as_bits, as_text
from ssga_fast.problems.coding import Coding
from ssga_fast.problems.parameters import Choice, Parameter


class Space:
    """Named parameters as one genome. `Function(fn, space)` calls `fn(**parameters)`.

    Each parameter takes the fewest bits that can tell its values apart, in the order given, most
    significant first. They are Gray-coded, so the next value is always one flip from a code of
    this one. Where the count of values is no power of two, some values have two codes.

    Args:
        **parameters: An `Integer`, a `Real` or a `Choice` for each name, or its text form.

    Examples:
        >>> import ssga_fast as sg
        >>> space = sg.Space(depth=sg.Integer(1, 8), kernel=sg.Choice(["linear", "rbf"]))
        >>> space.n, space.decode("0011")
        (4, {'depth': 2, 'kernel': 'rbf'})
    """

    def __init__(self, /, **parameters: Parameter | str) -> None:
        parsed: dict[str, Parameter] = {}
        for name, given in parameters.items():
            if not name.isidentifier():
                raise ValueError(f"a parameter needs a name that Python allows, not {name!r}")
            try:
                parsed[name] = Parameter.parse(given)
            except (TypeError, ValueError) as error:
                raise type(error)(f"{name}: {error}") from None
        #: The package's own way to decode genomes, without the checks of `decode`.
        self.coding = Coding(parsed)
        if self.n == 0:
            raise ValueError("a Space needs a parameter with two values or more")
        limits.refuse_above(limits.BITS, self.n, "bits")

    @property
    def n(self) -> int:
        """The length of a genome."""
        return self.coding.n

    @property
    def parameters(self) -> dict[str, Parameter]:
        """Each parameter, by name."""
        return {field.name: field.parameter for field in self.coding.fields}

    @property
    def options(self) -> dict[str, tuple[Any, ...]]:
        """The options of each `Choice`, by name."""
        parameters = self.parameters.items()
        return {name: tuple(each.options) for name, each in parameters if isinstance(each, Choice)}

    def decode(self, genome: ArrayLike) -> dict[str, Any]:
        """The values that one genome stands for, by name.

        Args:
            genome: Bools, zeros and ones, or a string of those.

        Examples:
            >>> import ssga_fast as sg
            >>> space = sg.Space(depth=sg.Integer(1, 8))
            >>> space.decode("011")
            {'depth': 3}
        """
        bits = as_bits("genome", genome)
        if bits.shape != (self.n,):
            raise ValueError(f"decode takes one genome of {self.n} bits, not shape {bits.shape}")
        return self.coding.values(as_text(bits))

    def encode(self, /, **values: Any) -> NDArray[np.bool_]:
        """A genome for these values, such as for `initial=`. A real goes to its nearest step.

        Args:
            **values: A value for each parameter, by its name.

        Examples:
            >>> import ssga_fast as sg
            >>> space = sg.Space(depth=sg.Integer(1, 8))
            >>> space.encode(depth=3).tolist()
            [False, True, True]
        """
        if values.keys() != self.parameters.keys():
            wanted, given = ", ".join(self.parameters), ", ".join(values) or "nothing"
            raise ValueError(f"encode needs {wanted}, not {given}")
        return as_bits("genome", self.coding.genome(values))

    @classmethod
    def parse(cls, given: object) -> "Space":
        """The space that `given` is, or is the text form of, or holds as a table of text forms.

        Examples:
            >>> import ssga_fast as sg
            >>> sg.Space.parse("depth=integer:low=1,high=8;kernel=choice:options=linear/rbf").n
            4
        """
        if isinstance(given, Space):
            return given
        if isinstance(given, Mapping):
            return cls(**given)
        parameters: dict[str, str] = {}
        for item in str(given).split(";"):
            name, equals, text = (part.strip() for part in item.partition("="))
            if not equals or ":" in name:
                example = "depth=integer:low=1,high=9;kernel=choice:options=linear/rbf"
                raise ValueError(f"a space is written as {example}, not {check.quote(given)}")
            if name in parameters:
                raise ValueError(f"{check.quote(given)} sets {name} twice")
            parameters[name] = text
        return cls(**parameters)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Space):
            return False
        return list(self.parameters.items()) == list(other.parameters.items())

    def __hash__(self) -> int:
        return hash(tuple(self.parameters.items()))

    def __repr__(self) -> str:
        arguments = ", ".join(f"{name}={each!r}" for name, each in self.parameters.items())
        return f"Space({arguments})"

    def __str__(self) -> str:
        return ";".join(f"{name}={each}" for name, each in self.parameters.items())
