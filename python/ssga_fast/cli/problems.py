"""The options that name problems."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, ClassVar

from typer import Option

from ssga_fast.cli.options import axis, each_in_ranges, whole
from ssga_fast.problems import BuiltIn, Function, Problem, as_problem
from ssga_fast.problems.importing import import_function, names_a_function

DEFAULT_PROBLEM = "nk:n=64,k=6"


@dataclass(frozen=True)
class ProblemOptions:
    heading: ClassVar[str] = "Problems"

    problem: Annotated[
        list[str] | None, axis("A text form such as onemax:n=100, a file, or module:function.")
    ] = None
    n: Annotated[
        int | None, whole("A function's genome length.", False, "BITS", "--n", "--length")
    ] = None
    minimize: Annotated[bool, Option("--minimize", help="Minimise the function.")] = False
    vectorized: Annotated[bool, Option("--vectorized", help="Give it 2-D batches.")] = False

    def values(self, default: str | None = DEFAULT_PROBLEM) -> list[Problem]:
        """The problems. With no `default`, one must be given."""
        if not (self.problem or default):
            raise ValueError("--problem is needed: a text form, a file, or module:function")
        texts = each_in_ranges(self.problem or [str(default)])
        n, minimize, vectorized = self.n, self.minimize, self.vectorized
        kinds = [member.kind for member in BuiltIn._members()]
        functions = [t for t in texts if names_a_function(t) and t.partition(":")[0] not in kinds]
        if functions and n is None:
            raise ValueError(f"--problem {functions[0]} needs --n, the length of its genomes")
        if not functions and (n is not None or minimize or vectorized):
            raise ValueError(
                "--n, --minimize and --vectorized are for --problem module:function; "
                "a built-in problem takes its length as in onemax:n=64"
            )
        return [
            Function(import_function(text, Path.cwd()), n, minimize, vectorized)
            if n is not None and text in functions
            else as_problem(text)
            for text in texts
        ]
