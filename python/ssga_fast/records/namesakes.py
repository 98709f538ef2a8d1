"""Gives each of several problems with one name a label of its own."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ssga_fast.records.description import Description

#: The columns that may tell files or functions of one name apart.
_TELLING = ("format", "n", "minimize", "optimum", "noisy")


def with_distinct_labels(descriptions: Sequence[Description]) -> list[Description]:
    """These searches, labelled alike exactly where their problem is the same."""
    problems: dict[str, Description] = {}
    for description in descriptions:
        problems.setdefault(description.problem_id, description)
    labels = {id: problem.problem_names[0] for id, problem in problems.items()}
    for lengthen in _by_path, _by_settings, _by_id:
        sharing: dict[str, list[Description]] = defaultdict(list)
        for id, label in labels.items():
            sharing[label].append(problems[id])
        for label, namesakes in sharing.items():
            if len(namesakes) > 1:
                ids = (problem.problem_id for problem in namesakes)
                labels |= zip(ids, lengthen(label, namesakes), strict=True)
    return [_labelled(each, labels[each.problem_id]) for each in descriptions]


def _labelled(description: Description, label: str) -> Description:
    if description.parameters["problem"] == label:
        return description
    return replace(description, parameters=description.parameters | {"problem": label})


def _by_path(_: str, namesakes: list[Description]) -> list[str]:
    """The shortest of their names that tell apart as many as any do, such as `a/1.cnf`."""
    names = [problem.problem_names for problem in namesakes]
    levels = (
        [each[min(level, len(each) - 1)] for each in names] for level in range(max(map(len, names)))
    )
    return max(levels, key=lambda labels: len(set(labels)))


def _by_settings(label: str, namesakes: list[Description]) -> list[str]:
    """Adds what differs, as in `cost:n=16`."""
    settings = [
        {name: p.parameters.get(name) for name in _TELLING} | p.stopping._asdict()
        for p in namesakes
    ]
    varied = [name for name in settings[0] if len({each[name] for each in settings}) > 1]
    return [_extended(label, ((name, each[name]) for name in varied)) for each in settings]


def _extended(label: str, settings: Iterable[tuple[str, object]]) -> str:
    tail = ",".join(
        f"{name}={str(value).lower().removesuffix('.0')}"
        for name, value in settings
        if value is not None and value is not False
    )
    return f"{label}{',' if ':' in label else ':'}{tail}" if tail else label


def _by_id(label: str, namesakes: list[Description]) -> list[str]:
    return [f"{label}#{problem.problem_id[:8]}" for problem in namesakes]
