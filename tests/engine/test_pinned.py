"""A seed gives the bits that it gave in version 0.1.0: rows, genomes, traces and improvements."""

import json
from pathlib import Path

import pinned
import pytest
from ssga_fast import _core

DIGESTS = json.loads(Path(__file__).with_name("pinned.json").read_text())


@pytest.mark.parametrize("case", pinned.CASES)
def test_a_seed_gives_the_bits_of_this_stream_version(case):
    """If a change must alter these, raise STREAM_VERSION and say so in the changelog."""
    assert (_core.STREAM_VERSION, pinned.digest(case)) == (1, DIGESTS[case])
