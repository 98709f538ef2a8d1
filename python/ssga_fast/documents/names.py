"""The `labels=` argument of tables and plots, which gives the user's names for what is shown."""

from collections.abc import Mapping
from typing import Any

from ssga_fast import check


def names_of(labels: Mapping[Any, str] | None) -> dict[str, str]:
    """Checks a `labels` argument, and turns its keys, which may be values, into their labels."""
    labels = {} if labels is None else labels
    if not isinstance(labels, Mapping) or not all(isinstance(v, str) for v in labels.values()):
        example = '{"worst": "Replace worst"}'
        raise TypeError(f"labels must map names to text, as {example}, not {check.quote(labels)}")
    return {str(key): name for key, name in labels.items()}


def renamed(label: str, names: Mapping[str, str]) -> str:
    """A label under the user's names, each of which stands for a whole label or a part of one."""
    if label in names:
        return names[label]
    return ", ".join(names.get(part, part) for part in label.split(", "))
