"""Gives each of several problems with one name a label of its own."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ssga_fast.records.description import Description, ProblemDescription
from ssga_fast.values import Form

#: The columns that may tell files or functions of one name apart.
_TELLING = ("format", "n", "minimize", "optimum", "noisy")


def with_distinct_labels(descriptions: Sequence[Description]) -> list[Description]:
    """These searches, labelled alike exactly where their problem is the same."""
    problems = distinctly_labelled(description.problem for description in descriptions)
    return [_with_form(each, problems[each.problem.id].distinct_form) for each in descriptions]


def _with_form(description: Description, form: Form | None) -> Description:
    if description.problem.distinct_form == form:
        return description
    return replace(description, posed=replace(description.problem, distinct_form=form))


def distinctly_labelled(given: Iterable[ProblemDescription]) -> dict[str, ProblemDescription]:
    """Each problem by its id. Equal labels are lengthened by path, then settings, then id."""
    problems: dict[str, ProblemDescription] = {}
    for problem in given:
        problems.setdefault(problem.id, problem)
    forms = {id: problem.own_form for id, problem in problems.items()}
    for lengthen in _by_path, _by_settings, _by_id:
        sharing: dict[Form, list[ProblemDescription]] = defaultdict(list)
        for id, form in forms.items():
            sharing[form].append(problems[id])
        for namesakes in sharing.values():
            if len(namesakes) > 1:
                ids = [problem.id for problem in namesakes]
                longer = lengthen([forms[id] for id in ids], namesakes)
                forms.update(zip(ids, longer, strict=True))
    return {
        id: replace(problem, distinct_form=None if forms[id] == problem.own_form else forms[id])
        for id, problem in problems.items()
    }


def _by_path(_: list[Form], namesakes: list[ProblemDescription]) -> list[Form]:
    """The shortest of their names that tell apart as many as any do, such as `a/1.cnf`."""
    choices = [problem.forms for problem in namesakes]
    levels = (
        [forms[min(level, len(forms) - 1)] for forms in choices]
        for level in range(max(map(len, choices)))
    )
    return max(levels, key=lambda forms: len(set(forms)))


def _by_settings(forms: list[Form], namesakes: list[ProblemDescription]) -> list[Form]:
    """Adds the settings that differ, as in `cost:n=16`."""
    settings = [
        {name: problem.own_form.at(name) for name in _TELLING} | problem.stopping._asdict()
        for problem in namesakes
    ]
    varied = [name for name in settings[0] if len({own[name] for own in settings}) > 1]
    longer = []
    for form, own in zip(forms, settings, strict=True):
        added = {
            name: _as_written(own[name])
            for name in varied
            if own[name] is not None and own[name] is not False
        }
        longer.append(replace(form, chosen={**form.chosen, **added}))
    return longer


def _as_written(setting: object) -> object:
    """People write target=30, and not 30.0."""
    is_whole = isinstance(setting, float) and str(setting).endswith(".0")
    return int(setting) if is_whole else setting  # type: ignore[call-overload]


def _by_id(forms: list[Form], namesakes: list[ProblemDescription]) -> list[Form]:
    pairs = zip(forms, namesakes, strict=True)
    return [replace(form, tag=problem.id[:8]) for form, problem in pairs]
