"""Short labels for what is shown side by side. Each names only what sets it apart.

They are computed from forms, so they need no live value.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ssga_fast.values import Form, text

#: Parameters that mean the same in every kind of algorithm, and so are compared across kinds.
_SHARED = frozenset(
    {"population", "selection", "crossover", "mutation", "second_chance", "initial", "density"}
    | {"hypermutation", "immigrants", "reevaluate"}
)
#: Extras that are rarely on. A label says that one is off only if it has nothing else to say.
_SWITCHES = frozenset(
    {"unique", "sampling", "hypermutation", "immigrants", "reevaluate", "max_steps", "asynchronous"}
)


class _Settings(NamedTuple):
    """The parameters of a form that a short label may show."""

    #: Parameters are compared only among the forms of one kind.
    kind: Hashable
    values: Mapping[str, Any]
    #: The parameters that do not have their defaults.
    chosen: Collection[str]


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def algorithm_labels(forms: Sequence[Form]) -> list[str]:
    """For each algorithm or takeover, what differs from the others, as in `N=30, oldest`.

    Distinct forms get distinct labels. Where nothing differs, the label is the text form.
    """
    has_structures = any(_structure(form) for form in forms)
    settings = [_algorithm_settings(form, has_structures) for form in forms]
    shared = _varied(each.values for each in settings) & _SHARED
    operators = _operator_labels(settings)
    is_mixed = len({each.kind for each in settings}) > 1
    labels = []
    for each, telling in zip(settings, _telling(settings), strict=True):
        shown = shared | (telling - _SHARED)
        if is_mixed:
            # Beside other kinds, a steady-state algorithm goes by its replacement.
            shown |= {"structure", "replacement"}
        parts = {
            name: operators[name, value] if isinstance(value, Form) else _part(name, value)
            for name, value in each.values.items()
            if name in shown
        }
        on = [parts[name] for name in parts if name in each.chosen or name not in _SWITCHES]
        labels.append(", ".join(on or parts.values()))
    return _distinct(labels, forms)


def problem_labels(forms: Sequence[Form]) -> list[str]:
    """For each problem, what differs from the others, as in `n=32, k=2`.

    Problems of several kinds keep their full labels.
    """
    settings = [_problem_settings(form) for form in forms]
    if len({each.kind for each in settings}) > 1:
        return [form.label for form in forms]
    labels = [
        ", ".join(_part(name, value) for name, value in each.values.items() if name in telling)
        for each, telling in zip(settings, _telling(settings), strict=True)
    ]
    return _distinct(labels, forms)


def _varied(rows: Iterable[Mapping[str, Any]]) -> set[str]:
    """The names that have several values among the rows that have them."""
    first: dict[str, Any] = {}
    return {
        name
        for row in rows
        for name, value in row.items()
        if first.setdefault(name, value) != value
    }


def _telling(settings: Sequence[_Settings]) -> list[set[str]]:
    """For each form: what varies in its kind, and beside other kinds, all that it chose."""
    kinds: dict[Hashable, list[Mapping[str, Any]]] = defaultdict(list)
    for each in settings:
        kinds[each.kind].append(each.values)
    varied = {}
    for kind, rows in kinds.items():
        lacked_by_some = set().union(*rows).difference(set(rows[0]).intersection(*rows))
        varied[kind] = _varied(rows) | lacked_by_some
    return [varied[each.kind].union(each.chosen if len(kinds) > 1 else ()) for each in settings]


def _algorithm(form: Form) -> Form:
    """The form itself, or the algorithm that a takeover runs."""
    return form.wrapped if form.family == "takeover" and form.wrapped else form


def _structure(form: Form) -> str | None:
    kind = _algorithm(form).kind
    return kind if kind in ("cellular", "islands") else None


def _algorithm_settings(form: Form, names_structure: bool) -> _Settings:
    """An algorithm's own parameters and those of any that it wraps, in the order of a label."""
    values = {}
    if "population" in form.columns:
        values["population"] = form.at("population")
    if names_structure:
        values["structure"] = _structure(form) or "one population"
    if form.innermost.kind == "generational":
        values["replacement"] = "generational"
    elif "replacement" in form.columns:
        values["replacement"] = form.at("replacement")
    for name in form.paths:
        # A generational algorithm's count of children is in its column even where it was not set.
        is_implied = name in form.innermost.derived and not form.is_chosen(name)
        if form.owner(name) is None and name != "algorithm" and not is_implied:
            values[name] = form.at(name)
    # The graph and the total population already tell the population of an island.
    chosen = [name for name in values if form.is_chosen(name) and name != "island_population"]
    return _Settings((_algorithm(form).kind, form.innermost.kind), values, chosen)


def _operator_labels(algorithms: Sequence[_Settings]) -> dict[tuple[str, Form], str]:
    """For each column and each operator or graph in it, a text form that shows what varies."""
    columns: dict[str, dict[Any, None]] = {}
    for name in {name for algorithm in algorithms for name in algorithm.values}:
        # An algorithm that lacks the column counts as one more kind in it.
        columns[name] = dict.fromkeys(algorithm.values.get(name) for algorithm in algorithms)
    labels = {}
    for name, values in columns.items():
        if not any(isinstance(value, Form) for value in values):
            continue
        settings = [_operator_settings(value) for value in values]
        for value, each, telling in zip(values, settings, _telling(settings), strict=True):
            if isinstance(value, Form):
                shown = {key: cell for key, cell in each.values.items() if key in telling}
                label = value.label if value.kind == "custom" else _operator_label(value, shown)
                is_of_migrants = name in ("migration_selection", "migration_replacement")
                labels[name, value] = f"{name}={label}" if is_of_migrants else label
    return labels


def _operator_settings(value: object) -> _Settings:
    """An operator of the user's, and a word such as `generational`, is a kind of its own."""
    if isinstance(value, Form) and value.kind != "custom":
        return _Settings(value.kind, value.parameters, value.chosen)
    return _Settings(value, {}, ())


def _operator_label(form: Form, shown: Mapping[str, Any]) -> str:
    tail = {
        # The rate of `BitFlip` is the one parameter of an operator that may be `None`.
        name: "1/n" if value is None else value
        for name, value in shown.items()
        if name != "elitist" and value is not False
    }
    return text.write_form(form.head, tail)


def _problem_settings(form: Form) -> _Settings:
    """A wrapper and what it wraps count as one form. A file or function is a kind of its own."""
    if form.kind in ("file", "function"):
        return _Settings(form.label, {}, ())
    inner = _problem_settings(form.wrapped) if form.wrapped else _Settings("", {}, ())
    # A default that follows from other parameters, as a trap's shape does, would only repeat them.
    own = {name: value for name, value in form.parameters.items() if name not in form.derived}
    values = {**inner.values, **own, **form.chosen}
    values.pop("problem", None)
    return _Settings((form.kind, inner.kind), values, ())


def _part(name: str, value: object) -> str:
    words = name.replace("_", " ")
    if value is None:
        return f"no {words}"
    if isinstance(value, bool):
        return words if value else f"not {words}"
    if name in ("structure", "replacement"):
        return str(value)
    return f"{'N' if name == 'population' else name}={value}"


def _distinct(short: Sequence[str], forms: Sequence[Form]) -> list[str]:
    """The short labels, but the full ones where a short one is empty or stands for several."""
    meanings = Counter(label for label, _ in set(zip(short, forms, strict=True)))
    return [
        label if label and meanings[label] == 1 else form.label
        for label, form in zip(short, forms, strict=True)
    ]
