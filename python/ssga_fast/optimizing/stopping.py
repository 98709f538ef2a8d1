"""The limits that end `optimize`."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ssga_fast import check
from ssga_fast.execution import stopping
from ssga_fast.optimizing.found import Found
from ssga_fast.optimizing.journalled import CALLS
from ssga_fast.problems import Problem


@dataclass(frozen=True)
class StopConditions:
    """The limits of one call of `optimize`."""

    calls: int
    #: When the call began, and when its time is up, by `time.monotonic`.
    started: float
    deadline: float
    stagnation: int | None
    target: float | None
    callback: Callable[[Found], Any] | None

    @classmethod
    def checked(
        cls,
        problem: Problem,
        started: float,
        calls: object,
        seconds: object,
        stagnation: object,
        target: Any,
        callback: Any,
    ) -> "StopConditions":
        if all(limit is None for limit in (calls, seconds, stagnation, target, callback)):
            raise TypeError("give a limit: calls, seconds, stagnation, target or callback")
        if not (callback is None or callable(callback)):
            raise TypeError(f"callback must be callable, not {check.quote(callback)}")
        if target is not None:
            target = stopping.checked({"target": target})["target"]
            if problem.noisy:
                raise ValueError(f"{problem} is noisy, so no call shows that it reached a target")
            stopping.require_known_optimum(problem, target)
        allowed = math.inf if seconds is None else check.real("seconds", seconds)
        if allowed < 0:
            raise ValueError(f"seconds must be 0 or more, not {allowed:g}")
        return cls(
            CALLS if calls is None else check.integer("calls", calls, 0, CALLS),
            started,
            started + allowed,
            optional_count("stagnation", stagnation, CALLS),
            problem.optimum if target == "optimum" else target,
            callback,
        )


def optional_count(name: str, given: object, most: int) -> int | None:
    return None if given is None else check.integer(name, given, 1, most)
