"""Reads the descriptions in formats 1 and 2, which versions 0.1.0 and 0.2.0 wrote.

Those formats hold labels and flat columns, and no tree. This module is the one place that takes a
label apart, to recover the tree. A parameter that came later gets its default.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from ssga_fast.algorithms import SLOTS, Algorithm, Takeover
from ssga_fast.problems import BuiltIn, Changing, Function, Noisy
from ssga_fast.records import (
    FITNESS_CURVES,
    Description,
    ProblemDescription,
    Settings,
    Stopping,
    final_column,
)
from ssga_fast.records.blocks import Rows
from ssga_fast.records.describing import digest, own_code
from ssga_fast.records.schema import Trace
from ssga_fast.values import Form, Value, text

#: The flat columns of one configuration, its labels included.
Columns = dict[str, Any]

_WRAPPER_COLUMNS = {Changing.kind: ("every", "fraction", "cycle"), Noisy.kind: ("sd", "flip")}
_FILE_COLUMNS = ("format", "n", "sha256")
_FUNCTION_COLUMNS = ("n", "minimize", "vectorized", "name", "optimum", "every", "noisy")


def lacking_columns(settings: Settings, rows: int) -> dict[str, Any]:
    """The outcomes that format 1 does not have."""
    if settings.is_takeover:
        return {"unfinished": pa.array(np.zeros(rows, bool))}
    return {"previous_best": pa.array(np.full(rows, np.nan))}


def measured(rows: slice, trace: Trace) -> Rows:
    """A block's columns of measures. These formats may trace diversity, but not for each run."""
    if len(trace) == 2 + 2 * len(FITNESS_CURVES):
        return {}
    return {final_column("diversity"): np.full(rows.stop - rows.start, np.nan)}


class OldDescriber:
    """Describes the configurations of one part. It works out each algorithm and problem once."""

    def __init__(self, settings: Settings, initial_genomes: dict[str, str]) -> None:
        self._settings, self._initial_genomes = settings, initial_genomes
        self._algorithms: dict[str, tuple[Form, str]] = {}
        self._problems: dict[object, ProblemDescription] = {}

    def __call__(
        self,
        id: str,
        columns: Columns,
        facts: dict[str, Any] | None,
        budget: int | None,
        goal: float | None,
    ) -> Description:
        """`facts` is `None` in format 1, which has no fingerprints either."""
        label = columns[self._settings.schema.labels[0]]
        if label not in self._algorithms:
            family = Takeover if self._settings.is_takeover else Algorithm
            self._algorithms[label] = _algorithm(family, label, columns)
        form, algorithm_id = self._algorithms[label]
        if self._settings.is_takeover:
            return Description(id, form, id, fingerprints=facts["fingerprints"] if facts else {})
        initial = columns["initial"]
        full_text = self._initial_genomes.get(initial)
        return Description(
            id,
            form,
            facts["algorithm_id"] if facts else algorithm_id,
            self._problem(columns, facts, goal),
            budget,
            full_texts={initial: full_text} if full_text else {},
            fingerprints=facts["fingerprints"] if facts else _unknown_fingerprints(columns),
        )

    def _problem(
        self, columns: Columns, facts: dict[str, Any] | None, goal: float | None
    ) -> ProblemDescription:
        if facts is None:
            key: object = tuple(map(columns.get, ("problem", "minimize", *_FILE_COLUMNS)))
        else:
            key = facts["problem_id"]
        if key not in self._problems:
            facts = facts or _problem_facts_of_format_1(columns, self._settings)
            kind = columns["problem_kind"]
            own, *longer = (_problem_form(kind, name, columns) for name in facts["problem_names"])
            self._problems[key] = ProblemDescription(
                id=facts["problem_id"],
                own_form=own,
                stopping=Stopping(*facts["stopping"]),
                goal=goal,
                longer_names=tuple(form.innermost.head for form in longer),
                **{name: facts[name] for name in ("n", "minimize", "every", "noisy")},
            )
        return self._problems[key]


def _algorithm(family: type[Value], label: str, columns: Columns) -> tuple[Form, str]:
    """The form of an algorithm or a takeover, and its id as format 1 implies it."""
    member, written = family.read(label)
    # The columns hold neither code nor long initial genomes. So the rest is built without those,
    # and then their forms are put in.
    unbuilt: dict[str, Any] = {
        slot: _custom_form(slot, columns) for slot in SLOTS if f"{slot}_draws" in columns
    }
    if str(written.get("initial")).startswith("#"):
        unbuilt["initial"] = written["initial"]
    built = {name: given for name, given in written.items() if name not in unbuilt}
    for slot in built.keys() & SLOTS.keys():
        # A store is only data, so `module:function` in it is never imported.
        if SLOTS[slot].custom_class(str(built[slot]).strip()):
            raise ValueError(f"the stored label {label} names code, which no release ever stored")
    value = member(**built)
    if not unbuilt:
        return value.form, digest(value.identity)
    parameters = {**value.form.parameters, **unbuilt}
    chosen = {name: parameters[name] for name in written}
    return replace(value.form, parameters=parameters, chosen=chosen), digest(label)


def _custom_form(slot: str, columns: Columns) -> Form:
    head, _, tail = columns[slot].partition(":")
    prefix = f"{slot}_"
    parameters = {
        name.removeprefix(prefix): cell for name, cell in columns.items() if name.startswith(prefix)
    }
    chosen = {name: parameters[name] for name in text.split_parameters(tail, columns[slot])}
    return Form(slot, "custom", head, parameters, chosen)


def _problem_form(kind: str, label: str, columns: Columns) -> Form:
    if kind in _WRAPPER_COLUMNS:
        return _wrapper_form(kind, label, columns)
    if kind == "file":
        return Form("problem", kind, label, {name: columns[name] for name in _FILE_COLUMNS}, {})
    if kind == "function":
        columns = {"name": label} | columns
        parameters = {name: columns[name] for name in _FUNCTION_COLUMNS if name in columns}
        chosen = {"every": columns["every"]} if "every" in columns else {}
        return Form("problem", kind, columns["name"], parameters, chosen)
    return BuiltIn.parse(label).form


def _wrapper_form(kind: str, label: str, columns: Columns) -> Form:
    # The wrapped name may be any text, but the wrapper's own parameters have no parentheses.
    inner_label, _, tail = label.removeprefix(f"{kind}:problem=(").rpartition(")")
    own = _WRAPPER_COLUMNS[kind]
    others = {name: cell for name, cell in columns.items() if name not in own}
    inner_kind = Changing.kind if "fraction" in others else columns["landscape_kind"]
    inner = _problem_form(inner_kind, inner_label, others)
    parameters = {name: None if columns[name] == "none" else columns[name] for name in own}
    written = text.split_parameters(tail.removeprefix(","), label)
    chosen = {name: text.read_value(value) for name, value in written.items()}
    return Form("problem", kind, kind, {"problem": inner} | parameters, {"problem": inner} | chosen)


def _problem_facts_of_format_1(columns: Columns, settings: Settings) -> dict[str, Any]:
    """What format 2 would say of a problem. Format 1 has no wrappers, and one rule for a folder."""
    kind, label, n = columns["problem_kind"], columns["problem"], columns["n"]
    minimize = columns.get("minimize", False)
    if kind == "function":
        identity = {"kind": kind, "name": label, "n": n, "minimize": minimize}
    elif kind == "file":
        identity = {"kind": kind} | {name: columns[name] for name in _FILE_COLUMNS}
    else:
        identity = BuiltIn.parse(label).identity
    return {
        "problem_id": digest(identity),
        "problem_names": [label],
        "stopping": settings.rule.at(n),
        "n": n,
        "minimize": minimize,
        "every": None,
        "noisy": False,
    }


def _unknown_fingerprints(columns: Columns) -> dict[str, str | None]:
    """Format 1 has functions, but no fingerprints of them."""
    if columns["problem_kind"] != "function":
        return {}
    stand_in = Function(sum, columns["n"], columns["minimize"], name=columns["problem"])
    return dict.fromkeys(own_code([stand_in]))
