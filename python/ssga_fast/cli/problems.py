"""The options that name problems."""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, ClassVar

from typer import Option

from ssga_fast.cli import options
from ssga_fast.cli.options import axis, each_in_ranges, parse_whole
from ssga_fast.problems import Function, Problem, Space, as_problem, read_problem
from ssga_fast.problems.parsing import names_a_file
from ssga_fast.user_code import import_function, names_a_function
from ssga_fast.values.signatures import check_names

DEFAULT_PROBLEM = "nk:n=64,k=6"
_OF_FILES = ("--problem-format", "--problem-instance")


def _of_function(help: str, metavar: str | None = None, *names: str, **settings: Any) -> Any:
    heading = "For a problem that is a function"
    return Option(*names, help=help, metavar=metavar, rich_help_panel=heading, **settings)


@dataclass(frozen=True)
class ProblemOptions:
    heading: ClassVar[str] = "Problems"

    problem: Annotated[
        list[str] | None, axis("A text form such as onemax:n=100, a file, or module:function.")
    ] = None
    problem_format: Annotated[
        str | None, Option(help="Where a file cannot tell: qubo-min or qubo-max.", metavar="NAME")
    ] = None
    problem_instance: Annotated[
        int | None, options.whole("Which problem of a file that has several, from 1.", False, "N")
    ] = None
    n: Annotated[
        int | None,
        _of_function("Its genome length.", "BITS", "--n", "--length", parser=parse_whole),
    ] = None
    space: Annotated[
        str | None, _of_function("Or its parameters: 'a=integer:low=1,high=9;b=...'.", "TEXT")
    ] = None
    minimize: Annotated[bool, _of_function("Less is fitter.", None, "--minimize")] = False
    vectorized: Annotated[bool, _of_function("Give it 2-D batches.", None, "--vectorized")] = False
    noisy: Annotated[bool, _of_function("Its scores of one genome vary.", None, "--noisy")] = False
    every: Annotated[
        int | None,
        _of_function("It changes after so many evaluations.", "COUNT", parser=parse_whole),
    ] = None
    optimum: Annotated[
        str | None, _of_function("Its best possible fitness, or a file's.", "FITNESS")
    ] = None
    dtype: Annotated[str | None, _of_function("The type of its bits, such as int.", "NAME")] = None
    repair: Annotated[str | None, _of_function("A module:function to mend genomes.", "TEXT")] = None
    arg: Annotated[list[str] | None, _of_function("Its next argument: JSON or text.", "VALUE")] = (
        None
    )
    depends_on: Annotated[
        list[Path] | None, _of_function("A file or folder that it reads.", "PATH...")
    ] = None

    def values(self, default: str | None = DEFAULT_PROBLEM) -> list[Problem]:
        """The problems. With no `default`, one must be given."""
        if not (self.problem or default):
            raise ValueError("--problem is needed: a text form, a file, or module:function")
        unused = [flag for flag in options.typed(self) if flag != "--problem"]
        texts = each_in_ranges(self.problem or [str(default)])
        problems = [self._problem(text, unused) for text in texts]
        if of_files := [flag for flag in unused if flag in _OF_FILES]:
            raise ValueError(f"{of_files[0]} is for a --problem that is a file")
        if unused:
            hint = ""
            if "--n" in unused:
                hint = "; a built-in problem takes its length as in onemax:n=64"
            raise ValueError(f"options such as {unused[0]} are for --problem module:function{hint}")
        return problems

    def _problem(self, text: str, unused: list[str]) -> Problem:
        """The problem that a text names. Removes from `unused` the options that it took."""
        if names_a_function(text) and text.partition(":")[0] not in Problem.kinds():
            found = import_function(text, Path.cwd())
            if isinstance(found, Problem):
                return found
            unused[:] = [flag for flag in unused if flag in _OF_FILES]
            return self._function(text, found)
        if names_a_file(text):
            unused[:] = [flag for flag in unused if flag not in (*_OF_FILES, "--optimum")]
            path, instance = Path(text).expanduser(), self.problem_instance
            return read_problem(path, self.problem_format, instance=instance, optimum=self._optimum)
        kind, parameters = Problem.read(text)
        if "problem" not in parameters:
            return as_problem(text)
        check_names(kind, parameters)
        return kind(**parameters | {"problem": self._problem(str(parameters["problem"]), unused)})

    @property
    def _optimum(self) -> Any:
        return options.number_or_word(self.optimum)

    def _function(self, text: str, function: Any) -> Function:
        genomes = self.n if self.space is None else Space.parse(self.space)
        if genomes is None:
            raise ValueError(f"--problem {text} needs --n, the length of its genomes, or --space")
        if self.space is not None and self.n is not None:
            raise ValueError("give --n or --space, not both")
        return Function(
            function,
            genomes,
            self.minimize,
            self.vectorized,
            args=tuple(map(_json_or_text, self.arg or [])),
            optimum=self._optimum,
            dtype=self.dtype or bool,
            repair=import_function(self.repair, Path.cwd()) if self.repair else None,
            every=self.every,
            noisy=self.noisy,
            depends_on=[path.expanduser() for path in self.depends_on or []],
        )


def _json_or_text(text: str) -> Any:
    with suppress(ValueError):
        return json.loads(text)
    return text
