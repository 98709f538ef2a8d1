"""Short labels for what is shown side by side. Each names only what sets it apart.

They are made from the columns that describe a configuration, so they need no live value. A column
that an older store lacks has its default.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cache
from typing import Any

from ssga_fast.algorithms.base import SLOTS, Algorithm, OnePopulation
from ssga_fast.algorithms.generational import Generational
from ssga_fast.algorithms.takeover import Takeover
from ssga_fast.problems import Changing, Problem
from ssga_fast.values import text
from ssga_fast.values.signatures import defaults_of

Parameters = Mapping[str, Any]

_SHARED = frozenset(field.name for field in fields(OnePopulation))
#: Extras that are rarely on. A label says that one is off only if it has nothing else to say.
_SWITCHES = (
    "asynchronous",
    "algorithm",
    "unique",
    "sampling",
    "hypermutation",
    "immigrants",
    "reevaluate",
    "max_steps",
)


@dataclass(frozen=True)
class _Form:
    """A value's kind and all its parameters."""

    kind: str
    parameters: Mapping[str, Any]
    defaults: Mapping[str, Any]

    def is_default(self, name: str) -> bool:
        return bool(self.parameters[name] == self.defaults.get(name))


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def short_labels(parameters: Sequence[Parameters]) -> list[str]:
    """For each algorithm or takeover, what differs from the others, as in `N=30, oldest`.

    Distinct values get distinct labels. Where nothing differs, the label is the text form.
    """
    forms = [_algorithm_form(columns) for columns in parameters]
    shared = _varied([_Form("", {k: f.parameters.get(k) for k in _SHARED}, {}) for f in forms])[""]
    operators = {slot: _operator_labels(slot, parameters) for slot in SLOTS}
    is_mixed = len({form.kind for form in forms}) > 1
    labels = []
    for form, own in zip(forms, _telling(forms), strict=True):
        # Beside a generational algorithm, a steady-state one goes by its replacement.
        shown = shared | (own - _SHARED) | ({"replacement"} if is_mixed else set())
        parts = {
            name: _part(name, operators[name].get(value, value) if name in SLOTS else value)
            for name, value in form.parameters.items()
            if name in shown
        }
        on = [parts[name] for name in parts if not (name in _SWITCHES and form.is_default(name))]
        labels.append(", ".join(on or parts.values()))
    return _distinct(labels, [each.get("algorithm") or each["takeover"] for each in parameters])


def problem_labels(parameters: Sequence[Parameters]) -> list[str]:
    """For each problem, what differs from the others, as in `n=32, k=2`.

    Problems of several kinds keep their full labels.
    """
    full = [columns["problem"] for columns in parameters]
    forms = [_problem_form(columns["problem"], columns) for columns in parameters]
    if len({form.kind for form in forms}) > 1:
        return full
    labels = [
        ", ".join(_part(name, value) for name, value in form.parameters.items() if name in shown)
        for form, shown in zip(forms, _telling(forms), strict=True)
    ]
    return _distinct(labels, full)


def _varied(forms: Sequence[_Form]) -> dict[str, set[str]]:
    """For each kind, the parameters that differ among the forms of that kind."""
    first: dict[str, Mapping[str, Any]] = {}
    varied: dict[str, set[str]] = defaultdict(set)
    for form in forms:
        ours, theirs = form.parameters, first.setdefault(form.kind, form.parameters)
        varied[form.kind] |= {
            name for name in {*ours, *theirs} if ours.get(name) != theirs.get(name)
        }
    return varied


def _telling(forms: Sequence[_Form]) -> list[set[str]]:
    """For each form: what varies in its kind, and beside other kinds, all that it chose."""
    varied = _varied(forms)
    return [
        {
            name
            for name in form.parameters
            if name in varied[form.kind] or (len(varied) > 1 and not form.is_default(name))
        }
        for form in forms
    ]


def _algorithm_form(columns: Parameters) -> _Form:
    kind = columns.get("algorithm_kind", Takeover.kind)
    defaults = _default_columns(kind)
    parameters = {name: columns.get(name, default) for name, default in defaults.items()}
    if kind == Generational.kind:
        # The column holds the count of children even where it was not chosen.
        places = columns["population"] - columns["elites"]
        if columns.get("offspring", places) == places:
            del parameters["offspring"]
    return _Form(kind, parameters, defaults)


@cache
def _default_columns(kind: str) -> dict[str, Any]:
    """Each parameter's default as a column shows it, in the order of a label."""
    defaults = defaults_of(Takeover if kind == Takeover.kind else Algorithm._named(kind)[0])
    first = {"population": None, "replacement": Generational.kind}
    return first | {
        name: value if isinstance(value, int | float) else text.write_value(value)
        for name, value in defaults.items()
    }


def _operator_labels(slot: str, parameters: Sequence[Parameters]) -> dict[str, str]:
    """For each operator in a slot, by its text form, a text form that shows what varies."""
    absent = Generational.kind if slot == "replacement" else "none"
    is_custom = {each.get(slot, absent): f"{slot}_draws" in each for each in parameters}
    forms = {
        label: _Form(label, {}, {}) if is_custom[label] else _operator_form(slot, label)
        for label in is_custom
    }
    labels = {}
    for (label, form), shown in zip(forms.items(), _telling(list(forms.values())), strict=True):
        head = f"{form.kind}-elitist" if form.parameters.get("elitist") else form.kind
        tail = {
            name: "1/n" if value is None else value
            for name, value in form.parameters.items()
            if name in shown and name != "elitist" and value is not False
        }
        labels[label] = text.write_form(head, tail)
    return labels


def _operator_form(slot: str, label: str) -> _Form:
    if label in ("none", Generational.kind):
        return _Form(label, {}, {})
    operator = SLOTS[slot].parse(label)
    return _Form(operator.kind, operator.parameters, defaults_of(type(operator)))


def _problem_form(label: str, columns: Parameters) -> _Form:
    """A wrapper and what it wraps are one form. A file or function is a kind of its own."""
    kinds = {columns["problem_kind"], columns.get("landscape_kind"), Changing.kind}
    if columns["problem_kind"] not in Problem._kinds() or label.partition(":")[0] not in kinds:
        return _Form(label, {}, {})
    try:
        member, chosen = Problem._read(label)
    except ValueError:  # The name of a wrapped file or function is any text.
        return _Form(label, {}, {})
    inner = (
        _problem_form(chosen.pop("problem"), columns) if "problem" in chosen else _Form("", {}, {})
    )
    # A default that follows from other parameters, as a trap's shape does, would only repeat them.
    usual = {
        name: "none" if default is None else default
        for name, default in defaults_of(member).items()
        if name != "problem" and (default is not None or columns.get(name) == "none")
    }
    return _Form(f"{member.kind}({inner.kind})", {**inner.parameters, **usual, **chosen}, {})


def _part(name: str, value: object) -> str:
    words = name.replace("_", " ")
    if value == "none":
        return f"no {words}"
    if isinstance(value, bool):
        return words if value else f"not {words}"
    if name in SLOTS:
        return str(value)
    return f"{'N' if name == 'population' else name}={value}"


def _distinct(short: Sequence[str], full: Sequence[str]) -> list[str]:
    """The short labels, but the full ones where a short one is empty or stands for several."""
    meanings = Counter(label for label, _ in set(zip(short, full, strict=True)))
    return [
        label if label and meanings[label] == 1 else fallback
        for label, fallback in zip(short, full, strict=True)
    ]
