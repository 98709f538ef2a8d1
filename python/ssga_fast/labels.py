"""Short labels, for what is shown side by side."""

from collections.abc import Mapping, Sequence
from typing import Any

from ssga_fast.algorithms import SLOTS

_FORMS = {
    "algorithm_kind": "{}",
    "population": "N={}",
    "replacement": "{}",
    "elites": "elites={}",
    **dict.fromkeys(SLOTS, "{}"),
    "initial": "initial={}",
    "copies": "copies={}",
    "start": "start={}",
}


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def short_labels(parameters: Sequence[Mapping[str, Any]]) -> list[str]:
    """For each, the parameters in which they differ."""
    varied = [name for name in _FORMS if len({each.get(name) for each in parameters}) > 1]

    def part(name: str, value: object) -> str:
        return f"no {name.replace('_', ' ')}" if value == "none" else _FORMS[name].format(value)

    return [
        ", ".join(part(name, each[name]) for name in varied if name in each)
        or each.get("algorithm")
        or each["takeover"]
        for each in parameters
    ]
