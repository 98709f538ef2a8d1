"""Tells an installed library, which counts by its name, from the user's own modules."""

import importlib.util
import sys
import sysconfig
from functools import cache
from pathlib import Path


def is_library(module: str | None) -> bool:
    """Whether a module is installed, or part of Python. An editable install is the user's own."""
    package = (module or "__main__").partition(".")[0]
    if package in ("__main__", "__mp_main__", "ssga_fast"):
        return package == "ssga_fast"
    return any(_is_installed(place, package) for place in _places(package))


def version(module: str) -> tuple[str, str]:
    """The name and the release of a library that is imported, or of Python for one of its own."""
    package = module.partition(".")[0]
    if package in sys.stdlib_module_names:
        return "python", sys.implementation.cache_tag
    return package, str(getattr(sys.modules.get(package), "__version__", ""))


@cache
def installed_sources(module: str) -> list[str]:
    """The hashes of a package's files, if pip built it from a folder or a repository.

    Such a package is likely to be the user's own work, which changes under one version number.
    """
    package = module.partition(".")[0]
    if package == "ssga_fast" or package in sys.stdlib_module_names:
        return []
    return [
        line
        for place in _places(package)
        for origin in _root(place).glob("*.dist-info/direct_url.json")
        if "archive_info" not in origin.read_text("utf-8")
        and "conda" not in "".join(_lines(origin.with_name("INSTALLER")))
        for line in sorted(_lines(origin.with_name("RECORD")))
        if _top_level(line) == package and ".py," in line
    ]


def _places(package: str) -> list[str]:
    loaded = sys.modules.get(package)
    spec = getattr(loaded, "__spec__", None) if loaded else importlib.util.find_spec(package)
    if spec is None:
        return []
    return [spec.origin] if spec.origin else list(spec.submodule_search_locations or ())


@cache
def _is_installed(place: str, package: str) -> bool:
    path = Path(place)
    return (
        place in ("built-in", "frozen")
        or not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
        or path.is_relative_to(sysconfig.get_path("stdlib"))
        or path.is_relative_to(Path(sys.base_prefix, "DLLs"))
        or package in _recorded_in(_root(place))
    )


def _root(place: str) -> Path:
    """The folder on the import path that holds a top-level package."""
    path = Path(place)
    return path.parent.parent if path.stem == "__init__" else path.parent


@cache
def _recorded_in(folder: Path) -> set[str]:
    """The packages that were installed into a folder, as by `pip install --target`."""
    records = folder.glob("*.dist-info/RECORD")
    return {_top_level(line) for record in records for line in _lines(record)}


def _top_level(line: str) -> str:
    """The package to which a line of a RECORD file belongs."""
    return line.partition("/")[0].partition(".")[0]


def _lines(file: Path) -> list[str]:
    return file.read_text("utf-8").splitlines() if file.is_file() else []
