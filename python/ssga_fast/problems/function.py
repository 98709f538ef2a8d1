"""The user's own fitness function."""

import json
import math
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ssga_fast import _core, check, limits
from ssga_fast.genomes import as_text
from ssga_fast.problems.base import Problem
from ssga_fast.problems.space import Space
from ssga_fast.user_code import jitted
from ssga_fast.user_code.callables import is_same, misfit, name_of
from ssga_fast.user_code.fingerprints import UserCode
from ssga_fast.user_code.fitness import Fitness
from ssga_fast.user_code.walk import Walk


@dataclass(frozen=True, repr=False, eq=False, init=False)
class Function(Problem, UserCode):
    """A fitness of your own.

    Each genome is repaired, if there is a `repair`, and then scored as `fn(bits, *args)`. The
    function may keep or change `bits`, which is a copy. It returns a number, and `-inf` (or `inf`
    when minimising) for an infeasible genome. A `numba.njit` function runs natively on all cores,
    and any other on the calling thread.

    Args:
        fn: The function. Unless it is `noisy`, it must score a genome the same each time.
        n: The bits in a genome. Or a `Space`, and then the call is `fn(*args, **parameters)`.
        minimize: Whether less is fitter.
        vectorized: Whether `fn` takes a 2-D batch, and returns a number for each row.
        name: What results and stores call the problem. By default, the function's own name.
        args: A tuple of further arguments, such as the data to fit.
        optimum: The best possible fitness, if it is known. `target="optimum"` needs it.
        dtype: The NumPy type of `bits`, such as `int` for a function that adds bits up.
        repair: Maps one genome to the one that is evaluated and kept in its place. It gets
            `args` too, if it has parameters that need them.
        every: Makes the fitness change after each `every` evaluations. The call is then
            `fn(bits, epoch, *args)`, with epochs counted from 0.
        noisy: Whether `fn` may score one genome differently each time. No seed repeats such a run.
        depends_on: Files and folders that `fn` reads or runs. Stored work is not mixed with new
            work if their content has changed.

    Examples:
        >>> import ssga_fast as sg
        >>> problem = sg.Function(lambda bits, values: bits @ values, n=3, args=([5, 2, 1],))
        >>> problem.evaluate("101")
        6.0
    """

    kind = "function"
    _reusable = False
    fn: Callable[..., Any]
    n: int
    minimize: bool
    vectorized: bool
    name: str
    args: tuple[Any, ...]
    optimum: float | None = None
    dtype: np.dtype[Any] = np.dtype(bool)  # noqa: RUF009
    repair: Callable[..., Any] | None = None
    every: int | None = None
    noisy: bool = False
    depends_on: tuple[Path, ...] = ()
    #: The named parameters that a genome stands for, if any.
    space: Space | None = field(default=None, init=False)

    def __init__(
        self,
        fn: Callable[..., Any],
        n: int | Space,
        minimize: bool = False,
        vectorized: bool = False,
        name: str | None = None,
        args: tuple[Any, ...] = (),
        optimum: float | None = None,
        dtype: DTypeLike = bool,
        repair: Callable[..., Any] | None = None,
        every: int | None = None,
        noisy: bool = False,
        depends_on: str | os.PathLike[str] | Iterable[str | os.PathLike[str]] = (),
    ) -> None:
        if not callable(fn):
            raise TypeError(f"fn must be callable, not {check.quote(fn)}")
        if not (repair is None or callable(repair)):
            raise TypeError(f"repair must be callable or None, not {check.quote(repair)}")
        if not isinstance(args, tuple | list):
            raise TypeError(f"args must be a tuple, as in args=(data,), not {check.quote(args)}")
        if name is None:
            name = str(fn.meta_data.name) if _is_ioh(fn) else name_of(fn)  # type: ignore[attr-defined]
        if not isinstance(name, str) or not name:
            raise TypeError(f"name must be some text, not {check.quote(name)}")
        self._set(
            fn=fn,
            n=n.n if isinstance(n, Space) else check.integer("n", n, 1, limits.BITS),
            space=n if isinstance(n, Space) else None,
            minimize=check.flag("minimize", minimize),
            vectorized=check.flag("vectorized", vectorized),
            name=name,
            args=tuple(args),
            optimum=_ioh_optimum(fn) if optimum is None else check.exact("optimum", optimum),
            dtype=_bit_type(dtype),
            repair=repair,
            every=None if every is None else check.integer("every", every, 1, limits.EVALUATIONS),
            noisy=check.flag("noisy", noisy),
            depends_on=_existing_paths(depends_on),
        )
        self._refuse_contradictions()

    def _refuse_contradictions(self) -> None:
        if self.space and self.vectorized:
            raise ValueError("a function of a Space takes one set of values; drop vectorized=True")
        if self.repair and (reason := misfit(self.repair, None, *self._repair_args)):
            raise TypeError(f"repair must take a genome, and either no args or all: {reason}")
        if _is_ioh(self.fn):
            facts = self.fn.meta_data  # type: ignore[attr-defined]
            own = facts.n_variables, facts.optimization_type.name == "MIN"
            if own != (self.n, self.minimize):
                raise ValueError(f"the ioh problem {self.name} needs n={own[0]}, minimize={own[1]}")

    def evaluate(self, bits: ArrayLike, epoch: int = 0) -> Any:
        """The fitness of one genome as a float, or of each row of a 2-D batch as an array.

        Args:
            bits: Bools, zeros and ones, or strings of those. They are repaired first.
            epoch: The epoch, for a function that changes.

        Examples:
            >>> import ssga_fast as sg
            >>> sg.Function(sum, n=3).evaluate(["101", "111"]).tolist()
            [2.0, 3.0]
        """
        genomes = self._genomes(bits, copy=True)
        batch, epoch = np.atleast_2d(genomes), check.integer("epoch", epoch, 0, limits.EVALUATIONS)
        if repair := self.repair_genome:
            batch = np.array([*map(repair, batch)], bool).reshape(batch.shape)
        fitness = self.scorer(epoch)(batch)
        return fitness if genomes.ndim == 2 else float(fitness[0])

    def scorer(self, epoch: int = 0) -> Callable[[NDArray[np.bool_]], NDArray[np.float64]]:
        """What scores a 2-D batch of bools as it is: without repair, and with no check of it.

        Examples:
            >>> import numpy as np, ssga_fast as sg
            >>> sg.Function(sum, n=3).scorer()(np.ones((1, 3), bool)).tolist()
            [3.0]
        """
        return partial(self._compile().evaluate, epoch=epoch)

    @property
    def repair_genome(self) -> Callable[[NDArray[np.bool_]], NDArray[np.bool_]] | None:
        """The `repair`, as a function from one genome of bools to another, which it checks."""
        return self._fitness.repair_genome

    @property
    def native(self) -> bool:
        """Whether it runs without the GIL, and so on all cores."""
        return self._fitness.native is not None

    @property
    def why_not_native(self) -> str | None:
        """For a numba function of one genome, what keeps it from running on all cores."""
        return self._fitness.obstacle

    @property
    def parameters(self) -> dict[str, Any]:
        return super().parameters | {"n": self.space or self.n}

    @property
    def head(self) -> str:
        return self.name

    @property
    def chosen(self) -> dict[str, Any]:
        return {} if self.every is None else {"every": self.every}

    def __repr__(self) -> str:
        shown = {k: v for k, v in self.cells.items() if v is not False and k != "name"}
        return f"Function({self.name}, {', '.join(f'{k}={v}' for k, v in shown.items())})"

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Function)
            and (self.cells, self.space, self.dtype, self.depends_on)
            == (other.cells, other.space, other.dtype, other.depends_on)
            and len(self.args) == len(other.args)
            and all(map(is_same, (self.fn, self.repair), (other.fn, other.repair)))
            and all(map(is_same, self.args, other.args))
        )

    def __hash__(self) -> int:
        return hash((self.name, self.n))

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_prepared"}

    @cached_property
    def identity(self) -> dict[str, Any]:
        """What stored ids are made of. How it is called is left out, so a study may switch."""
        first = {"kind": self.kind, "name": self.name, "n": self.n, "minimize": self.minimize}
        optimum = None if self.optimum == _ioh_optimum(self.fn) else self.optimum
        later = {"optimum": optimum, "every": self.every, "noisy": self.noisy or None}
        return first | {name: value for name, value in later.items() if value is not None}

    @property
    def cells(self) -> dict[str, Any]:
        described = {name: value for name, value in self.identity.items() if name != "kind"}
        return {"n": self.n, "minimize": self.minimize, "vectorized": self.vectorized} | described

    @property
    def code_key(self) -> str:
        """What a store knows this function by."""
        return json.dumps([self.kind, self.name, self.n, self.minimize, self.every])

    @property
    def title(self) -> str:
        """What errors call it."""
        return f"fitness function {self.name!r}"

    def _walk(self) -> Walk:
        space = self.space and list(self.space.parameters.items())
        values = {"its code": self.fn, "args": self.args, "repair": self.repair, "its space": space}
        return Walk(values | {"dtype": self.dtype.name}, self.noisy)

    @property
    def _repair_args(self) -> tuple[Any, ...]:
        return self.args if self.repair and misfit(self.repair, None) else ()

    @property
    def _fitness(self) -> Fitness:
        fitness: Fitness | None = vars(self).get("_prepared")
        if fitness is None or fitness.is_outdated:
            fitness = Fitness(
                fn=self.fn,
                name=self.name,
                bits=self.n,
                minimize=self.minimize,
                vectorized=self.vectorized,
                changing=self.every is not None,
                noisy=self.noisy,
                args=self.args,
                dtype=self.dtype,
                repair=self.repair,
                repair_args=self._repair_args,
                decode=partial(_decoded, self.space) if self.space else None,
            )
            if any(jitted.is_nopython(getattr(fn, "func", fn)) for fn in (self.fn, self.repair)):
                from ssga_fast.user_code.jitted_fitness import use_checked_builds

                use_checked_builds(fitness)
            self._set(_prepared=fitness)
        return fitness

    def _compile(self) -> _core.Problem:
        return _core.Problem.function(self._fitness)


def _decoded(space: Space, bits: NDArray[np.bool_]) -> dict[str, Any]:
    return space.coding.arguments(as_text(bits))


def _existing_paths(given: Any) -> tuple[Path, ...]:
    """Absolute paths, since the function may change the working folder."""
    is_one = isinstance(given, str | bytes | os.PathLike) or not isinstance(given, Iterable)
    paths = []
    for each in [given] if is_one else given:
        if not isinstance(each, str | os.PathLike) or not os.fspath(each):
            raise TypeError(
                f"depends_on must be paths of files or folders, not {check.quote(each)}"
            )
        paths.append(Path(os.path.abspath(Path(each).expanduser())))  # noqa: PTH100
        if not paths[-1].exists():
            raise FileNotFoundError(f"depends_on names {each}, which does not exist")
    return tuple(sorted(set(paths)))


def _bit_type(given: Any) -> np.dtype[Any]:
    try:
        if given is not None and (dtype := np.dtype(given)).kind in "biuf" and dtype.isnative:
            return cast(np.dtype[Any], dtype)
    except TypeError:
        pass
    raise TypeError(f"dtype must be bool, or an integer or float type, not {check.quote(given)}")


def _is_ioh(fn: object) -> bool:
    return any(cls.__module__.startswith("ioh.") for cls in type(fn).__mro__)


def _ioh_optimum(fn: Any) -> float | None:
    """ioh gives an infinity where it does not know."""
    return float(fn.optimum.y) if _is_ioh(fn) and math.isfinite(fn.optimum.y) else None
