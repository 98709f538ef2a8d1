"""Tells an installed library, which its name and version describe, from the user's own modules."""

import hashlib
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
    loaded = sys.modules.get(package)
    spec = getattr(loaded, "__spec__", None) if loaded else importlib.util.find_spec(package)
    if spec is None:
        return False
    places = [spec.origin] if spec.origin else [*(spec.submodule_search_locations or ())]
    return any(map(_is_installed, places))


@cache
def _is_installed(place: str) -> bool:
    path = Path(place)
    return (
        place in ("built-in", "frozen")
        or not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
        or path.is_relative_to(sysconfig.get_path("stdlib"))
        or path.is_relative_to(Path(sys.base_prefix, "DLLs"))
    )


@cache
def version(package: str) -> str:
    """The release of a top-level package, found without importing it."""
    from importlib import metadata

    # A release of ours changes no result without changing the stream version, which stores check.
    if package in sys.stdlib_module_names or package == "ssga_fast":
        return ""
    try:
        found = [metadata.distribution(package)]
    except metadata.PackageNotFoundError:
        found = [*map(metadata.distribution, sorted(_distributions().get(package, ())))]
    versions = [each.version for each in found]
    for each in found:
        # One installed from a folder or from git can change and keep its number.
        if each.read_text("direct_url.json"):
            sources = sorted(f"{file} {file.hash.value}" for file in each.files or () if file.hash)
            versions.append(hashlib.sha256(str(sources).encode()).hexdigest())
    return " ".join(versions)


@cache
def _distributions() -> dict[str, list[str]]:
    from importlib import metadata

    return dict(metadata.packages_distributions())
