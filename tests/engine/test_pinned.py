"""A seed gives the bits that it gave in each release: rows, genomes, traces and improvements.

If a change must alter these, raise STREAM_VERSION and say so in the changelog.
"""

import json
from pathlib import Path

import pinned_0_1
import pinned_0_2
import pytest
from ssga_fast import _core

#: By release and name: the call that gives a digest, and the digest that the release gave.
CASES = {
    f"{release.__name__}: {name}": (release.CASES[name], expected)
    for release in (pinned_0_1, pinned_0_2)
    for name, expected in json.loads(
        Path(release.__file__).with_suffix(".json").read_text()
    ).items()
}


@pytest.mark.parametrize("case", CASES)
def test_a_seed_gives_the_bits_of_this_stream_version(case):
    call, expected = CASES[case]
    assert (_core.STREAM_VERSION, call()) == (1, expected)
