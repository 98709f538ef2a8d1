"""Lets commands share groups of options, and lists them under headings in `--help`.

A group is a dataclass whose fields are options, and whose `heading` titles them. A command takes
it as one parameter.
"""

import dataclasses
import functools
import inspect
from collections.abc import Callable
from typing import Any

import typer
from typer.core import TyperCommand


def register(app: typer.Typer, command: Callable[..., None], **defaults: object) -> None:
    """Adds the command, with each of its groups spread out into options.

    `defaults` are those that its `--help` shows in place of a shared option's usual one. `None`
    hides an option that the command refuses.
    """
    groups: dict[str, Any] = {}
    headings: dict[str | None, Any] = {}
    parameters: list[inspect.Parameter] = []
    for name, parameter in inspect.signature(command).parameters.items():
        if dataclasses.is_dataclass(parameter.annotation):
            group = groups[name] = parameter.annotation
            fields = _fields(group, command)
            headings.update(dict.fromkeys(fields, group.heading))  # type: ignore[union-attr]
            parameters += fields.values()
        else:
            parameters.append(parameter)

    @functools.wraps(command)
    def spread(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = group(**{field: given.pop(field) for field in _fields(group, command)})
        command(**given)

    keywords = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in parameters]
    spread.__signature__ = inspect.Signature(keywords)  # type: ignore[attr-defined]
    spread.__annotations__ = {parameter.name: parameter.annotation for parameter in keywords}

    class Command(TyperCommand):
        def format_options(self, context: Any, formatter: Any) -> None:
            sections: dict[str, list[tuple[str, str]]] = {}
            for option in self.get_params(context):
                is_shown = defaults.get(option.name or "", "") is not None
                if is_shown and (record := option.get_help_record(context)):
                    if option.name in defaults:
                        about = record[1].partition("  [default:")[0]
                        record = record[0], f"{about}  [default: {defaults[option.name]}]"
                    other = "Arguments" if option.param_type_name == "argument" else "Options"
                    own = getattr(option, "rich_help_panel", None)
                    sections.setdefault(own or headings.get(option.name, other), []).append(record)
            for heading, records in sections.items():
                with formatter.section(heading):
                    formatter.write_dl(records)

    # Left to itself, the list of commands would cut each summary short.
    summary = inspect.cleandoc(command.__doc__ or "").partition("\n")[0]
    app.command(cls=Command, short_help=summary)(spread)


def _fields(group: Any, command: Callable[..., None]) -> dict[str, inspect.Parameter]:
    """The group's options, but for any whose name the command has for an option of its own."""
    own = inspect.signature(command).parameters
    return {
        name: field
        for name, field in inspect.signature(group).parameters.items()
        if name not in own or dataclasses.is_dataclass(own[name].annotation)
    }
