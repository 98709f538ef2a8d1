"""Reads what a function does, and which names it takes from outside, from its syntax tree.

The tree is the same under every Python version and layout. A function typed at a prompt, or whose
file was edited after it was imported, has no tree, and only its tables of names are known.
"""

import __future__

import ast
import linecache
import sys
import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

_Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
_Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
#: Fields of a syntax tree that do not change what the code does.
_IGNORED_FIELDS = {"ctx", "kind", "annotation", "returns", "type_comment", "type_params"}
#: Methods that only add to a list or a set.
_ADDITIONS = {"append", "extend", "add", "update"}


class Use(NamedTuple):
    """One use of a global or of a closure's variable, as in `config.limits.CAP`."""

    name: str
    attributes: tuple[str, ...]
    #: "read"; "write", as in `calls += 1`; "add", as in `log.append(x)`; or "memoise", as in
    #: `cache[key] = value`.
    role: str = "read"


class Source(NamedTuple):
    """What is known of a function's code."""

    #: The syntax tree without docstrings, annotations and the names of local variables, or `None`.
    outline: str | None
    uses: tuple[Use, ...]
    #: The modules that it imports as it runs, and what it takes from them, as in `.models.fit`.
    imports: tuple[str, ...]


def source_of(fn: FunctionType) -> Source:
    # Equal code objects can come from different files.
    return _source(fn.__code__, fn.__code__.co_filename)


def nested(code: CodeType) -> Iterator[CodeType]:
    """This code, and that of the lambdas, comprehensions and functions inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested(constant)


def closure(fn: FunctionType) -> dict[str, Any]:
    """The variables of a closure that have a value."""
    values = {}
    for name, cell in zip(fn.__code__.co_freevars, fn.__closure__ or (), strict=True):
        with suppress(ValueError):
            values[name] = cell.cell_contents
    return values


def resolved(value: Any) -> Any:
    """What a `lazy import` stands for. Any other value is returned as it is."""
    return value.resolve() if type(value).__name__ == "lazy_import" else value


def used_values(fn: FunctionType) -> Iterator[tuple[Use, Any]]:
    """Each global and closure variable that `fn` uses, with the value that it now has."""
    source, enclosed = source_of(fn), closure(fn)
    for use in source.uses:
        scope = enclosed if use.name in fn.__code__.co_freevars else fn.__globals__
        if use.name not in scope:
            continue
        value = resolved(scope[use.name])
        if source.outline is None:
            names = [name for code in nested(fn.__code__) for name in code.co_names]
            for attributes in _possible_attributes(value, list(dict.fromkeys(names))):
                yield Use(use.name, attributes), value
        else:
            yield use, value


def through_modules(value: Any, attributes: tuple[str, ...]) -> Iterator[Any]:
    """`value`, and what each attribute leads to in turn, for as long as that is in a module."""
    yield value
    for attribute in attributes:
        if not (isinstance(value, ModuleType) and hasattr(value, attribute)):
            return
        value = getattr(value, attribute)
        yield value


def _possible_attributes(value: Any, names: list[str]) -> list[tuple[str, ...]]:
    """Without a syntax tree, any of a function's names may be an attribute of a module."""
    members = vars(value) if isinstance(value, ModuleType) else {}
    paths = [
        (name, *rest)
        for name in names
        if name in members
        for rest in _possible_attributes(members[name], [n for n in names if n != name])
    ]
    return paths or [()]


@lru_cache(maxsize=1024)
def _source(code: CodeType, file: str) -> Source:
    linecache.checkcache(file)
    # Generated code can be nested too deeply for its tree to be read.
    with suppress(RecursionError):
        if (node := _find(code, "".join(linecache.getlines(file)))) is not None:
            reader = _Reader()
            outline = reader.function(node, {})
            return Source(outline, tuple(reader.uses), tuple(reader.imports))
    names = [name for each in nested(code) for name in each.co_names]
    uses = tuple(Use(name, ()) for name in dict.fromkeys([*names, *code.co_freevars]))
    # `from module import name` leaves the tuple `("name",)` among the constants.
    taken = {c[0] for each in nested(code) for c in each.co_consts if type(c) is tuple and c}
    local = {name for each in nested(code) for name in each.co_varnames}
    imports = tuple(
        name
        for name, following in zip(names, [*names[1:], ""], strict=False)
        if following in taken or (name in local and name in sys.modules)
    )
    return Source(None, uses, imports)


def _find(code: CodeType, text: str) -> _Function | None:
    """The definition of `code`, provided that this text still compiles to that very code."""
    future = code.co_flags & __future__.annotations.compiler_flag
    for node in _definitions(text, future).get(code, ()):
        if not isinstance(node, ast.Lambda):
            return node
        # Several lambdas may share a line. They come smallest first.
        start, end = _span(node.body)
        for line, end_line, column, end_column in code.co_positions():
            if end_column and start <= (line, column) and (end_line, end_column) <= end:
                return node
    return None


def _span(node: Any) -> tuple[Any, Any]:
    return (node.lineno, node.col_offset), (node.end_lineno, node.end_col_offset)


@lru_cache(maxsize=32)
def _definitions(text: str, future: int) -> dict[CodeType, list[_Function]]:
    """For each function that a file compiles to, the definitions that begin on its first line."""
    flags = future | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    with warnings.catch_warnings(action="ignore"):
        try:
            tree = ast.parse(text)
            # A notebook compiles each statement by itself, which gives slightly different code.
            units = [tree, *(ast.Module([statement], []) for statement in tree.body)]
            compiled = [compile(unit, "", "exec", flags, dont_inherit=True) for unit in units]
        except (SyntaxError, ValueError):
            return {}
    by_start: dict[tuple[str, int], list[_Function]] = {}
    # The walk meets a lambda before those inside it.
    for node in reversed(list(ast.walk(tree))):
        if isinstance(node, _Function):
            line = min(each.lineno for each in [node, *getattr(node, "decorator_list", ())])
            by_start.setdefault((getattr(node, "name", "<lambda>"), line), []).append(node)
    codes = (code for unit in compiled for code in nested(unit))
    return {code: by_start.get((code.co_name, code.co_firstlineno), []) for code in codes}


#: By the name of each variable of the enclosing functions, what the outline calls it.
_Scope = dict[str, str]


class _Reader:
    """Writes the outline of one function, and notes its uses and imports on the way."""

    def __init__(self) -> None:
        self.uses: dict[Use, None] = {}
        self.imports: list[str] = []

    def function(self, node: _Function, outer: _Scope) -> str:
        """Its name, decorators and defaults are left out: they belong to the code around it."""
        body = [ast.Return(node.body)] if isinstance(node, ast.Lambda) else node.body
        given = node.args
        groups = given.posonlyargs, given.args, [given.vararg], given.kwonlyargs, [given.kwarg]
        # Callers may pass arguments by name, so parameters keep theirs.
        parameters = [[each.arg for each in group if each] for group in groups]
        scope = _with_locals(outer, body) | {name: name for group in parameters for name in group}
        return f"{parameters}{self._outline(body, scope)}"

    def _outline(self, node: Any, scope: _Scope, role: str = "read") -> str:
        """`role` is what is done with the variable that `node` starts from, if it is one."""
        match node:
            case list():
                return f"[{','.join(self._outline(x, scope) for x in node if not _is_idle(x))}]"
            case ast.Constant(value):
                return ascii(value)
            case ast.JoinedStr(pieces):
                # Some Pythons put empty texts between the pieces of an f-string.
                kept = [piece for piece in pieces if getattr(piece, "value", None) != ""]
                return f"f{self._outline(kept, scope)}"
            case ast.Name() | ast.Attribute():
                return self._variable(node, scope, role)
            case ast.Subscript(container, key):
                if isinstance(node.ctx, ast.Store) and role == "read":
                    role = "write" if isinstance(key, ast.Constant) else "memoise"
                return f"{self._outline(container, scope, role)}[{self._outline(key, scope)}]"
            case ast.AugAssign(target, operator, value):
                changed = self._outline(target, scope, "write")
                return f"({changed} {type(operator).__name__}= {self._outline(value, scope)})"
            case ast.AnnAssign(target, _, value) if value:
                return self._outline(ast.Assign([target], value), scope)
            case ast.Expr(ast.Call(ast.Attribute(attr=name) as method, arguments, [])) if (
                name in _ADDITIONS
            ):
                return self._outline(method, scope, "add") + self._outline(arguments, scope)
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.Lambda():
                around = [getattr(node, field, "") for field in ("name", "decorator_list")]
                around += node.args.defaults, node.args.kw_defaults
                return f"def{self._outline(around, scope)}{self.function(node, scope)}"
            case ast.Import(names):
                self.imports += (each.name for each in names)
            case ast.ImportFrom(module, names, level):
                package = "." * level + (module or "")
                prefix = f"{package}." if module else package
                self.imports += package, *(prefix + each.name for each in names)
            case ast.AST():
                pass
            case _:
                return ascii(node)
        if isinstance(node, _Comprehension):
            # Its first iterable is found in the enclosing scope, whatever the loop's variables.
            self._outline(node.generators[0].iter, scope)
            scope = _with_locals(scope, [loop.target for loop in node.generators])
        # A later Python may add fields, which are empty in code that an earlier one could run.
        fields = (
            f"{name}={self._outline(value, scope)}"
            for name, value in sorted(ast.iter_fields(node))
            if value and name not in _IGNORED_FIELDS
        )
        return f"{type(node).__name__}({','.join(fields)})"

    def _variable(self, node: ast.Name | ast.Attribute, scope: _Scope, role: str) -> str:
        if isinstance(node.ctx, ast.Store):
            role = "write"
        attributes: list[str] = []
        start: ast.expr = node
        while isinstance(start, ast.Attribute):
            attributes.insert(0, start.attr)
            start = start.value
        if not isinstance(start, ast.Name):
            return ".".join([self._outline(start, scope), *attributes])
        if start.id not in scope:
            self.uses[Use(start.id, tuple(attributes), role)] = None
        return ".".join([scope.get(start.id, start.id), *attributes])


def _is_idle(node: object) -> bool:
    """Whether a statement is `pass` or a docstring."""
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return is_docstring or isinstance(node, ast.Pass)


def _with_locals(outer: _Scope, body: list[Any]) -> _Scope:
    """The scope inside a body. Its variables are numbered, so that renaming one changes nothing."""
    scope, shared = dict(outer), set()
    first = max((int(name[1:]) for name in outer.values() if name[0] == "#"), default=0) + 1
    assigned: dict[str, None] = {}
    waiting = body[::-1]
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.Global | ast.Nonlocal):
            shared.update(node.names)
            if isinstance(node, ast.Global):
                scope = {name: scope[name] for name in scope if name not in node.names}
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            assigned[node.id] = None
        elif not isinstance(node, _Function | _Comprehension | ast.ClassDef):
            waiting += reversed(list(ast.iter_child_nodes(node)))
    own = (name for name in assigned if name not in shared)
    return scope | {name: f"#{number}" for number, name in enumerate(own, first)}
