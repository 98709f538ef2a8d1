"""A seed gives the bits that it gave in each release: rows, genomes, traces and improvements.

If a change must alter these, raise STREAM_VERSION and say so in the changelog.
"""

import json
from pathlib import Path

import pinned_0_1
import pinned_0_2
import pinned_0_3
import pytest
from digests import file_problem
from ssga_fast import _core
from ssga_fast.problems.base import compiled_once

#: By release and name: the call that gives a digest, and the digest that the release gave.
CASES = {
    f"{release.__name__}: {name}": (release.CASES[name], expected)
    for release in (pinned_0_1, pinned_0_2, pinned_0_3)
    for name, expected in json.loads(
        Path(release.__file__).with_suffix(".json").read_text()
    ).items()
}


@pytest.mark.parametrize("case", CASES)
def test_a_seed_gives_the_bits_of_this_stream_version(case):
    call, expected = CASES[case]
    assert (_core.STREAM_VERSION, call()) == (1, expected)


def settings():
    """Each case under each driver. The instruction sets take turns, so a case meets them all."""
    instruction_sets = _core.instruction_sets()
    for index, case in enumerate(CASES):
        for turn, driver in enumerate(_core.drivers(), index):
            yield case, driver, instruction_sets[turn % len(instruction_sets)]


@pytest.mark.parametrize(("case", "driver", "instruction_set"), list(settings()))
def test_each_driver_and_instruction_set_gives_those_bits(
    case, driver, instruction_set, monkeypatch
):
    monkeypatch.setenv("SSGA_FAST_DRIVER", driver)
    monkeypatch.setenv("SSGA_FAST_ISA", instruction_set)
    # A problem chooses its kernels when it is compiled.
    compiled_once.cache_clear()
    file_problem.cache_clear()
    call, expected = CASES[case]
    assert call() == expected
