"""Finds a fitness function by `module:function`."""

from ssga_fast.foreign.importing import import_function, names_a_function

__all__ = ["import_function", "names_a_function"]
