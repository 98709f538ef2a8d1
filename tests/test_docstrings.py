"""Everything public has a docstring with an example, and every example runs."""

import doctest
import importlib
import inspect
import pkgutil
from functools import cached_property

import pytest
import ssga_fast as sg
from ssga_fast.values import Value

PUBLIC = {name: value for name in sg.__all__ if callable(value := getattr(sg, name))}
MODULES = [
    module.name
    for module in pkgutil.iter_modules(sg.__path__, "ssga_fast.")
    if not module.name.startswith("ssga_fast._")
]


def documented(package):
    """The modules of a layer that hold an example."""
    module = importlib.import_module(package)
    inner = pkgutil.walk_packages(getattr(module, "__path__", []), f"{package}.")
    modules = [module, *(importlib.import_module(each.name) for each in inner)]
    return [module for module in modules if ">>>" in inspect.getsource(module)]


def test_the_examples_run(tmp_path, monkeypatch):
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    modules = [module for package in MODULES for module in documented(package)]
    tests = [test for module in modules for test in doctest.DocTestFinder().find(module, globs={})]
    for test in tests:
        if test.examples:
            (folder := tmp_path / test.name).mkdir()
            monkeypatch.chdir(folder)
            runner.run(test)
    assert runner.failures == 0
    assert runner.tries > len(PUBLIC)


@pytest.mark.parametrize("name", PUBLIC)
def test_a_public_name_has_an_example_and_its_members_are_described(name):
    value = PUBLIC[name]
    assert ">>>" in (value.__doc__ or "")
    members = inspect.getmembers(value) if inspect.isclass(value) else []
    undescribed = [
        member
        for member, attribute in members
        if not member.startswith("_")
        and (inspect.isfunction(attribute) or isinstance(attribute, property | cached_property))
        and not inspect.getdoc(attribute)
    ]
    assert undescribed == []
    without_example = [
        member
        for member, attribute in members
        if not member.startswith("_")
        and inspect.isfunction(attribute)
        # What every value inherits is for the package's own use, except `parse`.
        and (member == "parse" or not hasattr(Value, member))
        and ">>>" not in inspect.getdoc(attribute)
    ]
    assert without_example == []
