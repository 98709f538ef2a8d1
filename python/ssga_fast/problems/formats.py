"""Parsers for DIMACS CNF, Gset edge lists and subfunction tables.

Each raises `ValueError` while `Lines.number` is still the line at fault.
"""

import re
from array import array
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ssga_fast import check, limits

Arrays = tuple[NDArray[Any], ...]

# Stricter than `int` and `float`, which take "1_0", "nan" and digits of any script.
_INTEGER = re.compile(r"[-+]?[0-9]{1,18}")
_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
_PATTERN = re.compile(r'"[01]*"')
_COUNT = 2**31


class Lines:
    """The words of each line that is neither blank nor a comment."""

    def __init__(self, text: Iterable[str]) -> None:
        self.number = 0
        self._lines = self._scan(text)
        self._ahead: list[tuple[int, list[str]]] = []

    def _scan(self, text: Iterable[str]) -> Iterator[tuple[int, list[str]]]:
        for number, line in enumerate(text, 1):
            words = line.partition("#")[0].split()
            # A lone % is no comment: it ends a SATLIB formula.
            if words == ["%"] or (words and words[0][0] not in "cC%"):
                yield number, words

    def take(self, keep_percent: bool = False) -> list[str]:
        """The next line, or no words at the end of the file."""
        while True:
            ahead = self._ahead.pop(0) if self._ahead else next(self._lines, (self.number, []))
            self.number, words = ahead
            if keep_percent or words != ["%"]:
                return words

    def need(self, what: str) -> list[str]:
        if words := self.take():
            return words
        raise ValueError(f"the file ends before {what}")

    def second_ahead(self) -> list[str]:
        """The line after the next, without moving on."""
        number, ahead = self.number, [(self.take(), self.number) for _ in range(2)]
        self.number, self._ahead = number, [(at, words) for words, at in ahead]
        return ahead[1][0]


def _integer(what: str, word: str, low: int, high: int) -> int:
    if _INTEGER.fullmatch(word) and low <= (value := int(word)) <= high:
        return value
    raise ValueError(f"{what} must be an integer from {low} to {high}, not {check.quote(word)}")


def _number(what: str, word: str) -> float:
    # The bound keeps every sum finite.
    if _NUMBER.fullmatch(word) and abs(value := float(word)) <= 1e290:
        return value + 0.0
    raise ValueError(f"{what} must be a finite number such as -1.5, not {check.quote(word)}")


def _unexpected(expected: str, words: list[str]) -> ValueError:
    return ValueError(f"expected {expected}, not {check.quote(' '.join(words))}")


def parse(lines: Lines) -> tuple[str, int, Arrays]:
    """The format, the number of variables, and the arrays that the engine takes."""
    header = lines.need("its header")
    if len(header) == 4 and [word.lower() for word in header[:2]] == ["p", "cnf"]:
        format, read = "max-sat", _clauses
    elif len(header) != 2:
        headers = "'p cnf VARIABLES CLAUSES', 'NODES EDGES' or 'VARIABLES SUBFUNCTIONS'"
        raise _unexpected(f"a header in UTF-8 text, one of {headers}", header)
    elif "".join(lines.second_ahead()).startswith('"'):
        format, read = "subfunctions", _tables
    else:
        format, read = "max-cut", _edges
    n = _integer("the header's first count", header[-2], 1, limits.BITS)
    count = _integer("the header's second count", header[-1], 1, _COUNT)
    arrays = read(lines, n, count)
    if lines.take():
        raise ValueError(f"the file goes on past the {count} entries that its header promises")
    return format, n, tuple(map(np.array, arrays))


def _clauses(lines: Lines, n: int, count: int) -> tuple[Any, ...]:
    literals, lengths, length = array("I"), array("I"), 0
    while (words := lines.take(keep_percent=True)) and words != ["%"]:
        for word in words:
            if len(lengths) == count:
                raise ValueError(
                    f"there are more than the {count} clauses that the header promises"
                )
            if literal := _integer("a literal", word, -n, n):
                literals.append(2 * (abs(literal) - 1) + (literal < 0))
                length += 1
            else:
                lengths.append(length)
                length = 0
    if len(lengths) < count:
        where = "inside a clause, after" if length else "after"
        raise ValueError(f"the file ends {where} {len(lengths)} of its header's {count} clauses")
    # SATLIB closes its files with a line "%" and a line "0".
    if (words := lines.take()) not in ([], ["0"]):
        raise _unexpected("nothing after the closing %", words)
    return literals, lengths


def _edges(lines: Lines, n: int, count: int) -> tuple[Any, ...]:
    ends, weights = array("I"), array("d")
    for edge in range(1, count + 1):
        words = lines.need(f"edge {edge} of its header's {count}")
        if len(words) != 3:
            raise _unexpected("an edge, 'NODE NODE WEIGHT'", words)
        ends.extend(_integer("a node", word, 1, n) - 1 for word in words[:2])
        weights.append(_number("a weight", words[2]))
    return ends, weights


def _tables(lines: Lines, n: int, count: int) -> tuple[Any, ...]:
    variables, arities, values = array("I"), array("I"), array("d")
    for table in range(1, count + 1):
        words = lines.need(f"subfunction {table} of its header's {count}")
        arity = _integer("a subfunction's arity", words[0], 0, 24)
        if len(words) != 1 + arity:
            raise _unexpected(f"the arity, then {arity} variables", words)
        variables.extend(_integer("a variable", word, 0, n - 1) for word in words[1:])
        arities.append(arity)
        rows: dict[str, float] = {}
        while len(rows) < 2**arity:
            words = lines.need(f"the last of subfunction {table}'s {2**arity} rows")
            if len(words) != 2 or len(words[0]) != arity + 2 or not _PATTERN.fullmatch(words[0]):
                raise _unexpected(f"a quoted pattern of {arity} bits, then its value", words)
            if words[0] in rows:
                raise ValueError(f"subfunction {table} has the pattern {words[0]} twice")
            rows[words[0]] = _number("a value", words[1])
        values.extend(rows[pattern] for pattern in sorted(rows))
    return variables, arities, values
