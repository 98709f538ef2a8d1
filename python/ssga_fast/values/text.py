"""The syntax of text forms, `kind:name=value,name=(nested)`. It knows nothing of the kinds."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress

from ssga_fast import check


def write_value(value: object) -> str:
    """One parameter's value, as text."""
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)


def write_form(head: str, parameters: Mapping[str, object], enclosed: str | None = None) -> str:
    """A text form. A value goes in parentheses if it has a comma, or is named by `enclosed`."""
    texts = {name: write_value(value) for name, value in parameters.items()}
    tail = ",".join(
        f"{name}=({text})" if "," in text or name == enclosed else f"{name}={text}"
        for name, text in texts.items()
    )
    return f"{head}:{tail}" if tail else head


def storable(text: str) -> str:
    """Text that can be encoded. A file name in another encoding arrives with lone surrogates."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


def abridged(text: str) -> str:
    """A parameter's text, or a digest of it where it would swamp a label."""
    return text if len(text) <= 130 else "#" + hashlib.sha256(text.encode()).hexdigest()[:12]


def is_none(given: object) -> bool:
    """Whether this is `None`, or the word for it in a text form or a study file."""
    return given is None or (isinstance(given, str) and given.strip().lower() == "none")


def read_value(text: str) -> bool | int | float | str:
    """The flag or number that the text spells, or else the text."""
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    with suppress(ValueError):
        return int(text)
    with suppress(ValueError):
        return float(text)
    return text


def split_parameters(tail: str, whole: str) -> dict[str, str]:
    """The text of each parameter in `name=value,name=(nested)`. Errors quote `whole`."""
    parameters: dict[str, str] = {}
    for item in _split_at_outer_commas(tail, whole) if tail.strip() else []:
        name, equals, value = (part.strip() for part in item.partition("="))
        if not equals:
            raise ValueError(
                f"expected name=value in {check.quote(whole)}, not {check.quote(item)}"
            )
        if name in parameters:
            raise ValueError(f"{check.quote(whole)} sets {name} twice")
        is_enclosed = value.startswith("(") and value.endswith(")")
        parameters[name] = value[1:-1].strip() if is_enclosed else value
    return parameters


def _split_at_outer_commas(tail: str, whole: str) -> list[str]:
    items, start, depth = [], 0, 0
    for position, character in enumerate(tail):
        depth += (character == "(") - (character == ")")
        if depth < 0:
            break
        if character == "," and depth == 0:
            items.append(tail[start:position])
            start = position + 1
    if depth != 0:
        raise ValueError(f"the parentheses in {check.quote(whole)} do not match")
    return [*items, tail[start:]]
