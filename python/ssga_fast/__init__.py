"""Study and choose selection and replacement in genetic algorithms."""

from ssga_fast import algorithms, api, operators, problems, results, tuning
from ssga_fast._core import VERSION as __version__
from ssga_fast.algorithms import *
from ssga_fast.api import *
from ssga_fast.models import *
from ssga_fast.operators import *
from ssga_fast.problems import *
from ssga_fast.results import *
from ssga_fast.tuning import *
from ssga_fast.values import grid

__all__ = ["__version__", "grid"]
