"""A value as plain data: a tree of kinds and parameters.

Labels, the columns of tables and the groups of plots and tests are all computed from this tree, so
nothing needs to read a label. A store keeps the tree, and so needs no code to describe its results.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

from ssga_fast.values import text

#: The names of the parameters that lead from a form to one of its own or nested parameters.
Path = tuple[str, ...]

#: An island model's columns stand beside those of its algorithm and of the problem. These would
#: clash or mislead under their own names.
_MIGRATION_COLUMNS = {
    "every": "migration_every",
    "selection": "migration_selection",
    "replacement": "migration_replacement",
}
_ISLAND_COLUMNS = {"population": "island_population"}


@dataclass(frozen=True, eq=False, repr=False)
class Form:
    """The kind and parameters of a value. A parameter is a number, text, `None` or another form.

    Two forms are equal if their labels are.
    """

    #: Such as `algorithm`, `selection` or `problem`.
    family: str
    kind: str
    #: What the label starts with: the kind, `oldest-elitist`, or the name of a function or file.
    head: str
    #: Every parameter, those with their defaults included.
    parameters: Mapping[str, Any]
    #: What the label writes after its head.
    chosen: Mapping[str, Any]
    #: Columns that follow from the parameters, such as the total population of islands.
    derived: Mapping[str, Any] = field(default_factory=dict)
    #: The label of each default that is itself a form, such as `tournament` for `selection`.
    usual: Mapping[str, str] = field(default_factory=dict)
    #: Ends the label of a problem that nothing else tells from another, as in `cost#1f3a9c02`.
    tag: str = ""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Form) and (self.family, self.label) == (other.family, other.label)

    def __hash__(self) -> int:
        return hash(self.label)

    def __str__(self) -> str:
        return self.label

    def __repr__(self) -> str:
        return f"<Form {self.label}>"

    @cached_property
    def label(self) -> str:
        """The text form, without defaults."""
        # A wrapped problem may have any name, so it always goes in parentheses.
        enclosed = self._wrapped_name if self.family == "problem" else None
        label = text.write_form(self.head, self.chosen, enclosed)
        return f"{label}#{self.tag}" if self.tag else label

    @property
    def _wrapped_name(self) -> str | None:
        """The parameter that holds the problem or algorithm which this form wraps, if any."""
        name = "problem" if self.family == "problem" else "algorithm"
        return name if isinstance(self.parameters.get(name), Form) else None

    @property
    def wrapped(self) -> "Form | None":
        """The problem inside `Changing` or `Noisy`, or the algorithm of islands or a takeover."""
        name = self._wrapped_name
        return self.parameters[name] if name else None

    @property
    def innermost(self) -> "Form":
        """The form inside all wrappers. Any other form is its own."""
        wrapped = self.wrapped
        return wrapped.innermost if wrapped else self

    def with_innermost(self, innermost: "Form") -> "Form":
        """The same wrappers, around another form."""
        if (name := self._wrapped_name) is None:
            return innermost
        return self._with(name, self.parameters[name].with_innermost(innermost))

    @cached_property
    def columns(self) -> dict[str, Any]:
        """Every parameter as a table's cell. A nested form gives its label and its own columns."""
        return {name: _as_cell(value) for name, (_, value) in self._flat.items()}

    @cached_property
    def paths(self) -> dict[str, Path]:
        """Where each column's parameter lies in the tree. A purely derived column has no path."""
        return {name: path for name, (path, _) in self._flat.items() if path}

    def at(self, column: str) -> Any:
        """The parameter in a column, which may be a form, or `None` if there is no such column."""
        return self._flat[column][1] if column in self._flat else None

    def is_chosen(self, column: str) -> bool:
        """Whether the label writes the parameter in this column."""
        if column not in self.paths:
            return False
        *outer, name = self.paths[column]
        form = self
        for step in outer:
            form = form.parameters[step]
        return name in form.chosen

    def owner(self, column: str) -> str | None:
        """The column of the operator or graph that a column belongs to, or `None`.

        The owner of `selection_size` is `selection`.
        """
        return self._owners.get(column)

    @cached_property
    def _owners(self) -> dict[str, str]:
        return {
            f"{name}_{inner}": name
            for name, (_, value) in self._flat.items()
            if isinstance(value, Form) and value is not self.wrapped
            for inner in value.columns
        }

    def without(self, *columns: str) -> "Form":
        """The form without these parameters, for grouping forms that differ only in them.

        Columns that might follow from the parameters go too. An unknown column is ignored.
        """
        form = self
        for column in columns:
            if column in self.paths:
                form = form._without(self.paths[column])
            if column in form.chosen and column not in form.parameters:
                # The label of a problem may end with what tells it from another of its name.
                form = replace(form, chosen=_lacking(form.chosen, column))
        return form

    def _without(self, path: Path) -> "Form":
        name, deeper = path[0], path[1:]
        if name not in self.parameters:
            return self
        if deeper:
            return replace(self._with(name, self.parameters[name]._without(deeper)), derived={})
        is_in_head = name == "elitist" and self.head == f"{self.kind}-elitist"
        return replace(
            self,
            head=self.kind if is_in_head else self.head,
            parameters=_lacking(self.parameters, name),
            chosen=_lacking(self.chosen, name),
            derived={},
        )

    def _with(self, name: str, nested: "Form") -> "Form":
        """The form, with another one in place of a nested one."""
        chosen = {**self.chosen, name: nested}
        if nested.label == self.usual.get(name):
            del chosen[name]
        return replace(self, parameters={**self.parameters, name: nested}, chosen=chosen)

    @cached_property
    def _flat(self) -> dict[str, tuple[Path, Any]]:
        """For each column, in order, the path of its parameter and that parameter."""
        flat: dict[str, tuple[Path, Any]] = {}
        for name, value in self.parameters.items():
            if name == self._wrapped_name:
                flat.update(self._flat_wrapped(name, value))
                continue
            column = _MIGRATION_COLUMNS.get(name, name) if self.kind == "islands" else name
            flat[column] = (name,), self.derived.get(name, value)
            if isinstance(value, Form):
                for inner, (path, nested) in value._flat.items():
                    flat[f"{column}_{inner}"] = (path and (name, *path)), nested
        totals = {name: ((), value) for name, value in self.derived.items() if name not in flat}
        return totals | flat

    def _flat_wrapped(self, name: str, wrapped: "Form") -> Iterator[tuple[str, tuple[Path, Any]]]:
        """A wrapped form's columns keep their names, so that `n` or `replacement` stay axes."""
        if self.family == "problem":
            yield "landscape_kind", ((), wrapped.innermost.kind)
        elif self.kind == "islands":
            yield "island_kind", ((), wrapped.kind)
        else:
            yield name, ((name,), wrapped)
            yield f"{name}_kind", ((), wrapped.kind)
        for inner, (path, value) in wrapped._flat.items():
            column = _ISLAND_COLUMNS.get(inner, inner) if self.kind == "islands" else inner
            yield column, (path and (name, *path), value)

    def as_json(self) -> dict[str, Any]:
        """The tree as JSON's types. A nested form is written once, among the parameters."""
        parameters = {
            name: value.as_json() if isinstance(value, Form) else value
            for name, value in self.parameters.items()
        }
        chosen: dict[str, Any] = {
            name: {} if isinstance(value, Form) else value for name, value in self.chosen.items()
        }
        names = {"family": self.family, "kind": self.kind, "head": self.head}
        tree = {"parameters": parameters, "chosen": chosen}
        return names | tree | {"derived": dict(self.derived), "usual": dict(self.usual)}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        """The form that `as_json` wrote."""
        parameters = {
            name: cls.from_json(value) if isinstance(value, dict) else value
            for name, value in stored["parameters"].items()
        }
        chosen: dict[str, Any] = {
            name: parameters[name] if isinstance(value, dict) else value
            for name, value in stored["chosen"].items()
        }
        return cls(**{**stored, "parameters": parameters, "chosen": chosen})


def _lacking(mapping: Mapping[str, Any], name: str) -> dict[str, Any]:
    return {key: value for key, value in mapping.items() if key != name}


def _as_cell(value: object) -> object:
    return value if isinstance(value, int | float | str) else text.write_value(value)
