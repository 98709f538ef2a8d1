"""One run on an expensive fitness: `optimize`, `Search` and their journal."""

from ssga_fast.optimizing.api import optimize
from ssga_fast.optimizing.found import Found
from ssga_fast.optimizing.search import Search

__all__ = ["Found", "Search", "optimize"]
