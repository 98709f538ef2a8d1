"""Calls a fitness on genomes: in this process, in worker processes, or on an executor.

A `Pool` runs tasks, and a `Dispatcher` keeps a pool busy and deals with the tasks that it loses.
Neither knows anything of the search.
"""

from ssga_fast.optimizing.calling.calls import Call, Outcome, bits_of
from ssga_fast.optimizing.calling.dispatcher import Dispatcher, dispatcher_for

__all__ = ["Call", "Dispatcher", "Outcome", "bits_of", "dispatcher_for"]
