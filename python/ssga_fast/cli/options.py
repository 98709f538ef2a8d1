"""The options that commands share, and what their text means."""

import itertools
import logging
import math
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from decimal import Decimal
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import BadParameter, Option

from ssga_fast import check, limits


class TableFormat(StrEnum):
    """How a command prints its table."""

    table = "table"
    csv = "csv"
    json = "json"
    latex = "latex"
    markdown = "markdown"


class Pooling(StrEnum):
    instance = "instance"


def parse_whole(text: str | int) -> int:
    """Takes 50000, 50_000 or 5e4."""
    with suppress(ArithmeticError, ValueError):
        if (value := Decimal(text)).adjusted() < 30 and value == int(value):
            return int(value)
    hint = "; for several values, repeat the option" if "," in str(text) else ""
    raise BadParameter(f"{check.quote(text)} is not a whole number{hint}")


def _with_default(help: str, default: object) -> str:
    return f"{help}  [default: {default}]" if default else help


def whole(help: str, default: str | bool = True, metavar: str = "COUNT", *names: str) -> Any:
    """An option that takes a whole number. `default` describes a default that is no number."""
    shown = default is True
    help = help if shown else _with_default(help, default)
    return Option(*names, help=help, show_default=shown, metavar=metavar, parser=parse_whole)


def axis(help: str, default: object = None, metavar: str = "TEXT...") -> Any:
    """An option that may repeat."""
    return Option(help=_with_default(help, default), metavar=metavar, show_default=False)


def _form(text: str) -> TableFormat:
    if text.startswith(("qubo", "max-", "weighted-", "subfunctions")):
        raise BadParameter(f"this is the table's form; for a file, use --problem-format {text}")
    return TableFormat(check.choice("--format", text, [form.value for form in TableFormat]))


def expanded(path: Path | None) -> Path | None:
    """A shell leaves `~` alone in quotes, and after `--out=`."""
    return path and path.expanduser()


def _resolved(path: Path | None) -> Path | None:
    """The path to write to, which stays the same if a function changes the current folder."""
    return path and path.expanduser().absolute()


def _plot_path(path: Path | None) -> Path | None:
    """Refuses now what would fail only after the work is done."""
    if path := _resolved(path):
        check.choice("--plot file type", path.suffix.lower(), (".png", ".pdf", ".svg"))
        if path.is_dir() or not os.access(path.parent, os.W_OK) or not path.parent.is_dir():
            raise ValueError(
                f"--plot {path} must be a file in a folder that exists and is writable"
            )
    return path


Populations = Annotated[
    list[int] | None, whole("The population, N, or each island's.", "500", "N...")
]
Replacements = Annotated[
    list[str] | None,
    axis("Such as oldest, crowding:size=5 or module:function; or all.", "paper, its eight"),
]
Selections = Annotated[
    list[str] | None, axis("Such as 4, linear-rank or module:function; or all.", "tournament")
]
Graphs = Annotated[
    list[str] | None, axis("For cellular or islands: ring:size=8, torus:rows=9,columns=9, ...")
]
Replicates = Annotated[int, whole("Runs of each configuration.")]
Seed = Annotated[int | None, whole("Fixes the results.", "drawn", "N")]
Threads = Annotated[int | None, whole("Threads to use.", "all cores")]
Out = Annotated[
    Path | None,
    Option(help="Store results here, and resume from here.", metavar="DIR", callback=_resolved),
]
Vouch = Annotated[
    bool, Option("--vouch", help="Resume, without checking that your functions are the same.")
]
Scheduler = Annotated[str | None, Option(help="Run on this Dask scheduler.", metavar="ADDRESS")]
Format = Annotated[
    TableFormat,
    Option(help="table, csv, json, latex or markdown.", metavar="FORM", parser=_form),
]
Plot = Annotated[
    Path | None,
    Option(help="Save the figure as PNG, PDF or SVG.", metavar="FILE", callback=_plot_path),
]
Metric = Annotated[
    str | None,
    Option(
        help="Such as best, evaluations, offline or final_MEASURE.  [default: suits the problem]",
        metavar="NAME",
    ),
]
Over = Annotated[
    Pooling | None, Option(help="Pool the problems that differ only in this.", metavar="instance")
]


def given(**axes: list[Any] | None) -> dict[str, list[Any]]:
    """The axes that were typed."""
    return {name: values for name, values in axes.items() if values}


def typed(group: object) -> list[str]:
    """The options of a group that were given, as they are spelt."""
    given = (
        name for name, value in vars(group).items() if value is not None and value is not False
    )
    return [flag(name) for name in given]


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def number_or_word(text: str | None) -> int | float | str | None:
    """A whole number stays exact, however it is written."""
    if text is None:
        return None
    with suppress(BadParameter):
        return parse_whole(text)
    with suppress(ValueError):
        return float(text)
    return text


def each_in_ranges(texts: Iterable[str]) -> list[str]:
    """Spells out ranges: `nk:instance=0..4` is five texts, since both ends count."""
    spelt = []
    for text in texts:
        # Splitting at a group keeps each range, at an odd index.
        pieces = re.split(r"(?<==)(\d+\.\.\d+)(?=[,)]|$)", text)
        choices = [_range(piece) if at % 2 else [piece] for at, piece in enumerate(pieces)]
        limits.refuse_above(limits.CONFIGURATIONS, math.prod(map(len, choices)), "configurations")
        spelt += ["".join(map(str, chosen)) for chosen in itertools.product(*choices)]
    return spelt


def _range(text: str) -> range:
    first, last = map(int, text.split(".."))
    if last < first:
        raise ValueError(f"the range {text} must rise, as in {last}..{first}")
    limits.refuse_above(limits.CONFIGURATIONS, last + 1 - first, "configurations")
    return range(first, last + 1)


def shard(text: str) -> tuple[int, int]:
    index, _, count = text.partition("/")
    if not (index.isdecimal() and count.isdecimal() and 1 <= int(index) <= int(count)):
        raise ValueError(f"--shard must be I/N with I from 1 to N, such as 2/8, not {text!r}")
    return int(index), int(count)


@contextmanager
def cluster(address: str | None) -> Iterator[Any]:
    """A Dask client, or `None` without an address."""
    if address is None:
        yield None
        return
    try:
        from distributed import Client
    except ImportError:
        raise ValueError("--scheduler needs Dask: pip install distributed") from None
    # A lost cluster is reported in one line of our own, so Dask's tracebacks are not needed.
    logger = logging.getLogger("distributed.client")

    def is_critical(record: logging.LogRecord) -> bool:
        return record.levelno >= logging.CRITICAL

    logger.addFilter(is_critical)
    try:
        with Client(address, timeout=10, set_as_default=False) as client:
            yield client
    finally:
        logger.removeFilter(is_critical)


def only(what: str, values: list[Any]) -> Any:
    """The value of an option that may be no axis in this command."""
    if len(values) > 1:
        raise ValueError(f"this command takes one {what}, and the options give {len(values):,}")
    return values[0]
