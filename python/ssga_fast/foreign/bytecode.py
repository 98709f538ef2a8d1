"""Reads from a function's bytecode what it does, and which names it takes from outside."""

import bisect
import dis
import importlib.util
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

#: These depend on how the source is laid out in lines or notebook cells.
_LAYOUT = {"NOP", "EXTENDED_ARG", "RESUME", "PUSH_NULL", "NOT_TAKEN"}
_LOADS = {"LOAD_GLOBAL", "LOAD_NAME", "LOAD_DEREF", "LOAD_CLASSDEREF"}
_STORES = {"STORE_GLOBAL", "STORE_DEREF"}
_ATTRIBUTES = {"LOAD_ATTR", "LOAD_METHOD"}
#: A list or a set that is only added to cannot affect a result.
_ADDITIONS = {("append",), ("extend",), ("add",), ("update",)}


class Use(NamedTuple):
    """A name that a function reads, as in `config.limits.CAP`."""

    name: str
    attributes: tuple[str, ...]
    value: Any

    @property
    def innermost(self) -> Any:
        """What the attributes lead to, as far as they lead through modules."""
        value = self.value
        for attribute in self.attributes:
            if isinstance(value, ModuleType):
                value = getattr(value, attribute, None)
        return value


@lru_cache(maxsize=1024)
def _instructions(code: CodeType) -> list[dis.Instruction]:
    return [each for each in dis.get_instructions(code) if each.opname not in _LAYOUT]


def nested(code: CodeType) -> Iterator[CodeType]:
    """This code, and that of the lambdas, comprehensions and functions inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested(constant)


@lru_cache(maxsize=1024)
def operations(code: CodeType) -> list[Any]:
    """What the code does, without its lines, file, docstring and the names of its variables."""
    instructions = _instructions(code)
    offsets = [each.offset for each in instructions]

    def place(offset: int) -> int:
        return bisect.bisect_left(offsets, offset)

    def operation(each: dis.Instruction) -> tuple[str, Any]:
        if each.opcode in dis.hasjrel:
            return each.opname, place(each.argval)
        if each.opcode in dis.hasconst:
            return each.opname, code.co_consts[each.arg or 0]
        name = "LOAD_ATTR" if each.opname in _ATTRIBUTES else each.opname
        return name, each.argval if each.opcode in dis.hasname else each.arg

    handlers = [
        (place(entry.start), place(entry.end), place(entry.target))
        for entry in dis.Bytecode(code).exception_entries  # type: ignore[attr-defined]
    ]
    # Callers may pass arguments by name.
    arguments = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    starred = code.co_flags & 0b1100
    return [arguments, code.co_argcount, starred, *handlers, *map(operation, instructions)]


@lru_cache(maxsize=1024)
def _reads(outer: CodeType) -> list[tuple[str, tuple[str, ...], bool]]:
    """Each name read, the attributes taken of it, and whether it is a closure's variable."""
    reads = []
    for code in nested(outer):
        instructions = _instructions(code)
        for at, each in enumerate(instructions):
            if each.opname in _LOADS and not _is_tally(instructions, at):
                end = at + 1
                while instructions[end].opname in _ATTRIBUTES:
                    end += 1
                attributes = tuple(taken.argval for taken in instructions[at + 1 : end])
                reads.append((each.argval, attributes, each.opname.endswith("DEREF")))
    return list(dict.fromkeys(reads))


def _is_tally(instructions: list[dis.Instruction], at: int) -> bool:
    """Whether a name is loaded only to be updated, as in `calls += 1` or `calls[0] += 1`."""
    load = instructions[at]
    if [each.opname for each in instructions[at + 1 : at + 4]] == ["LOAD_CONST", "COPY", "COPY"]:
        return True
    # An augmented assignment loads and stores one and the same piece of the source.
    has_columns = load.positions is not None and load.positions.col_offset is not None
    return has_columns and any(
        each.opname in _STORES and (each.argval, each.positions) == (load.argval, load.positions)
        for each in instructions[at:]
    )


def closure(fn: FunctionType) -> dict[str, Any]:
    """The variables of a closure that have a value."""
    values = {}
    for name, cell in zip(fn.__code__.co_freevars, fn.__closure__ or (), strict=True):
        with suppress(ValueError):
            values[name] = cell.cell_contents
    return values


def uses(fn: FunctionType) -> Iterator[Use]:
    """The globals and closure variables that can affect what a function returns."""
    enclosed = closure(fn)
    for name, attributes, is_enclosed in _reads(fn.__code__):
        scope = enclosed if is_enclosed else fn.__globals__
        if name in scope:
            is_log = type(scope[name]) in (list, set) and attributes in _ADDITIONS
            if not is_log:
                yield Use(name, attributes, scope[name])


def imports(fn: FunctionType) -> Iterator[str]:
    """The modules that a function imports as it runs, and what it takes from them."""
    for code in nested(fn.__code__):
        instructions = _instructions(code)
        for at, each in enumerate(instructions):
            if each.opname == "IMPORT_NAME":
                level, taken = (earlier.argval for earlier in instructions[at - 2 : at])
                relative = "." * level + each.argval
                module = importlib.util.resolve_name(relative, fn.__globals__.get("__package__"))
                yield module
                yield from (f"{module}.{name}" for name in taken or ())
