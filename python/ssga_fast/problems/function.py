"""The user's own fitness function."""

import json
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ssga_fast import _core, check, foreign, limits
from ssga_fast.foreign.callables import is_same
from ssga_fast.foreign.fitness import Fitness
from ssga_fast.genomes import as_text
from ssga_fast.problems.base import Problem
from ssga_fast.problems.space import Space


@dataclass(frozen=True, repr=False, eq=False, init=False)
class Function(Problem):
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
        repair: Maps one genome to the one that is evaluated and kept in its place.
        every: Makes the fitness change after each `every` evaluations. The call is then
            `fn(bits, epoch, *args)`, with epochs counted from 0.
        noisy: Whether `fn` may score one genome differently each time. No seed repeats such a run.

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
    repair: Callable[[Any], Any] | None = None
    every: int | None = None
    noisy: bool = False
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
        repair: Callable[[Any], Any] | None = None,
        every: int | None = None,
        noisy: bool = False,
    ) -> None:
        if not callable(fn):
            raise TypeError(f"fn must be callable, not {check.quote(fn)}")
        if not (repair is None or callable(repair)):
            raise TypeError(f"repair must be callable or None, not {check.quote(repair)}")
        if not isinstance(args, tuple | list):
            raise TypeError(f"args must be a tuple, as in args=(data,), not {check.quote(args)}")
        if name is None:
            name = str(fn.meta_data.name) if _is_ioh(fn) else foreign.name_of(fn)  # type: ignore[attr-defined]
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
        )
        self._refuse_contradictions()

    def _refuse_contradictions(self) -> None:
        if self.space and self.vectorized:
            raise ValueError("a function of a Space takes one set of values; drop vectorized=True")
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
        if mend := self._fitness.mend:
            batch = np.array([*map(mend, batch)], bool).reshape(batch.shape)
        self._check_bounds(batch, epoch)
        fitness = self._scorer(epoch)(batch)
        return fitness if genomes.ndim == 2 else float(fitness[0])

    @property
    def fingerprint(self) -> str | None:
        """A digest of the code and of every value that it now reaches, or `None` if unknown."""
        return foreign.fingerprint(*self._code, noisy=self.noisy)

    @property
    def native(self) -> bool:
        """Whether it runs without the GIL, and so on all cores."""
        return self._fitness.native is not None

    @property
    def parameters(self) -> dict[str, Any]:
        return super().parameters | {"n": self.space or self.n}

    @cached_property
    def label(self) -> str:
        """The `name`, with `every` if the fitness changes."""
        return self.name if self.every is None else f"{self.name}:every={self.every}"

    def __repr__(self) -> str:
        shown = {k: v for k, v in self._columns.items() if v is not False and k != "name"}
        return f"Function({self.name}, {', '.join(f'{k}={v}' for k, v in shown.items())})"

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Function)
            and (self._columns, self.space, self.dtype)
            == (other._columns, other.space, other.dtype)
            and len(self.args) == len(other.args)
            and all(map(is_same, (self.fn, self.repair), (other.fn, other.repair)))
            and all(map(is_same, self.args, other.args))
        )

    def __hash__(self) -> int:
        return hash((self.name, self.n))

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_prepared"}

    @cached_property
    def _description(self) -> dict[str, Any]:
        # How it is called changes no result, so a stored study may switch.
        first = {"kind": self.kind, "name": self.name, "n": self.n, "minimize": self.minimize}
        optimum = None if self.optimum == _ioh_optimum(self.fn) else self.optimum
        later = {"optimum": optimum, "every": self.every, "noisy": self.noisy or None}
        return first | {name: value for name, value in later.items() if value is not None}

    @cached_property
    def _columns(self) -> dict[str, Any]:
        described = {name: value for name, value in self._description.items() if name != "kind"}
        return {"n": self.n, "minimize": self.minimize, "vectorized": self.vectorized} | described

    @property
    def _code(self) -> tuple[Any, ...]:
        return self.fn, self.args, self.repair, self.dtype.name, self.space

    @property
    def _code_key(self) -> str:
        """What a store knows this function by."""
        return json.dumps([self.kind, self.name, self.n, self.minimize, self.every])

    def _fingerprint(self) -> str:
        return foreign.best_fingerprint(*self._code, noisy=self.noisy)

    @property
    def _fitness(self) -> Fitness:
        revision, fitness = vars(self).get("_prepared", ((), None))
        if fitness is None or fitness.revision != revision:
            fitness = Fitness(
                partial(_call_decoded, self.fn, self.space) if self.space else self.fn,
                self.name,
                self.n,
                self.minimize,
                self.vectorized,
                self.every is not None,
                self.noisy,
                self.args,
                self.dtype,
                self.repair,
            )
            if fitness.revision:
                from ssga_fast.foreign.jitted_fitness import secure

                secure(fitness)
            self._set(_prepared=(fitness.revision, fitness))
        return fitness  # type: ignore[no-any-return]

    def _compile(self) -> _core.Problem:
        return _core.Problem.function(self._fitness)

    def _scorer(self, epoch: int = 0) -> Callable[[NDArray[np.bool_]], NDArray[np.float64]]:
        """Scores a batch as it is, without repair, with one call for each genome."""
        return partial(self._compile().evaluate, epoch=epoch)

    def _check_bounds(self, genomes: NDArray[np.bool_], epoch: int = 0) -> None:
        """Raises if a jitted function reads past an array on one of these genomes."""
        self._fitness.check_bounds(genomes, epoch)


def _call_decoded(fn: Callable[..., Any], space: Space, bits: Any, *others: Any) -> Any:
    # The engine's genomes are sound, so they skip the checks of `decode`.
    return fn(*others, **space._decode(as_text(bits)))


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
