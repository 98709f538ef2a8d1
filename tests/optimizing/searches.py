"""What the tests of searches share."""

import multiprocessing

import pytest

forking = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


def calls_of(found):
    """The history without its timings."""
    return found.history.drop(columns="seconds").to_dict("list")


def in_a_fork(work):
    process = multiprocessing.get_context("fork").Process(target=work)
    process.start()
    return process
