"""Checks, before and after some work, that each plain Python operator in it repeats itself."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from ssga_fast.execution.backlog import Task
from ssga_fast.operators.custom import custom_operators, state_sizes
from ssga_fast.problems import Function
from ssga_fast.user_code.rules import UnrepeatableError
from ssga_fast.user_code.trials import trial

__all__ = ["UnrepeatableError", "note_slow_functions", "repeated", "repeated_for"]


def repeated(tasks: Sequence[Task]) -> Any:
    """`repeated_for` the configurations that have work to do."""
    configurations: list[Any] = [task.configuration for task in tasks if task.ranges]
    return repeated_for(
        # A takeover's genome is one bit.
        (each.takeover, 1) if hasattr(each, "takeover") else (each.algorithm, each.problem.n)
        for each in configurations
    )


@contextmanager
def repeated_for(algorithms: Iterable[tuple[Any, int]]) -> Iterator[None]:
    """Runs each operator's trial twice on entry, and once more on exit or after Ctrl-C.

    Args:
        algorithms: Algorithms or takeovers, each with the length of its genomes.

    Raises:
        UnrepeatableError: If a trial differs. The work that was done inside must then be dropped.
    """
    trials: dict[int, tuple[str, Callable[[], bytes], bytes]] = {}
    for algorithm, bits in algorithms:
        for operator in custom_operators(algorithm).values():
            if id(operator) not in trials and not operator.is_jitted:
                rule, sizes = operator.prepare(bits), state_sizes(algorithm)
                run = partial(trial, rule, algorithm.population, bits, **sizes)
                trials[id(operator)] = operator.title, run, run()

    def check() -> None:
        for title, run, first in trials.values():
            if run() != first:
                raise UnrepeatableError.of(title, "gave other answers to the very same steps")

    check()
    try:
        yield
    except KeyboardInterrupt:
        check()
        raise
    check()


def note_slow_functions(tasks: Sequence[Task]) -> None:
    """Says why a numba function runs on one core, since its author will expect all."""
    landscapes = {id(each): each for each in (task.configuration.landscape for task in tasks)}
    for function in landscapes.values():
        if isinstance(function, Function) and (reason := function.why_not_native):
            notice = f"{function.title} is not native, and runs on one thread: {reason}"
            print(f"ssga-fast: {notice}", file=sys.stderr)
