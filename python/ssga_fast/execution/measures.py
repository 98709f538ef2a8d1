"""Checks the `measures` of a call: the names of built-in ones, and functions of the user's."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from ssga_fast import check, limits, user_code
from ssga_fast.operators.custom import CustomMeasure
from ssga_fast.records import BUILT_IN_MEASURES, FITNESS_CURVES

#: The name of a built-in measure, or a function of the user's.
Measure = str | CustomMeasure

#: A measure's name heads two columns of the trace, and follows `final_` in one of `runs`.
_TAKEN = (
    *BUILT_IN_MEASURES,
    *FITNESS_CURVES,
    *("algorithm", "problem", "generation", "evaluations", "time", "offline", "mean"),
)


def name_of(measure: Measure) -> str:
    return measure if isinstance(measure, str) else measure.name


def checked(given: object, diversity: bool = False, folder: Path = Path()) -> tuple[Measure, ...]:
    """One measure or several, in order. One that is given twice counts once.

    `diversity` adds that measure. The module of a `module:function` is looked for in `folder`.
    """
    if given is None:
        given = ()
    if isinstance(given, Mapping):
        raise TypeError("measures must be a list, and a function in it goes by its own name")
    several = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    by_name: dict[str, Measure] = {}
    for count, one in enumerate(several, 1):
        limits.refuse_above(limits.MEASURES, count, "measures")
        measure = _measure(one, folder)
        if by_name.setdefault(name_of(measure), measure) != measure:
            raise ValueError(
                f"two different measures are both named {name_of(measure)!r}; "
                "define each with def, under a name of its own"
            )
    measures = tuple(by_name.values())
    return ("diversity", *measures) if diversity and "diversity" not in by_name else measures


def _measure(given: object, folder: Path) -> Measure:
    if isinstance(given, str):
        if ":" not in given:
            check.choice("measure", given, [*BUILT_IN_MEASURES, "module:function"])
            return str(given)
        given = user_code.import_function(given, folder)
    if not (callable(given) or isinstance(given, CustomMeasure)):
        raise TypeError(
            f"a measure must be {', '.join(BUILT_IN_MEASURES)} or a function of a population, "
            f"not {check.quote(given)}"
        )
    measure = given if isinstance(given, CustomMeasure) else CustomMeasure(given)
    if measure.name in _TAKEN or measure.name.endswith("_se"):
        raise ValueError(
            f"a measure of your own cannot be named {measure.name!r}, since results have a column "
            "of that name already, or would have; rename the function"
        )
    return measure
