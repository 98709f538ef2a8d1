"""Descriptions as the JSON that a part holds."""

import json
from functools import lru_cache
from typing import Any

from ssga_fast.records import Description, ProblemDescription, Stopping
from ssga_fast.values import Form

_PLAIN_FIELDS = ("id", "n", "minimize", "goal", "every", "noisy")


def write_algorithm(description: Description) -> str:
    return json.dumps({"id": description.algorithm_id, "form": description.algorithm.as_json()})


def write_problem(problem: ProblemDescription) -> str:
    stored = {name: getattr(problem, name) for name in _PLAIN_FIELDS}
    stored["stopping"] = problem.stopping._asdict()
    stored["longer_names"] = problem.longer_names
    stored["form"] = problem.own_form.as_json()
    return json.dumps(stored)


# Each part of a sweep repeats the same algorithms and problems.
@lru_cache(maxsize=4096)
def read_algorithm(text: str) -> tuple[Form, str]:
    """The form and the id that `write_algorithm` wrote."""
    stored = json.loads(text)
    return Form.from_json(stored["form"]), stored["id"]


@lru_cache(maxsize=4096)
def read_problem(text: str) -> ProblemDescription:
    stored: dict[str, Any] = json.loads(text)
    return ProblemDescription(
        own_form=Form.from_json(stored["form"]),
        stopping=Stopping(**stored["stopping"]),
        longer_names=tuple(stored["longer_names"]),
        **{name: stored[name] for name in _PLAIN_FIELDS},
    )
