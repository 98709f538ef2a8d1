"""Genomes written as text."""

import numpy as np
import pandas as pd
import pytest
from ssga_fast.genomes import as_bits, as_text


@pytest.mark.parametrize(
    "holder",
    [
        list,
        pd.Series,
        lambda texts: np.array(texts, "U200"),
        lambda texts: np.array(texts, ">U70"),
        lambda texts: np.repeat(texts, 2)[::2],
    ],
)
def test_strings_give_their_bits_however_they_are_held(holder):
    bits = np.random.default_rng(1).random((5, 70)) < 0.5
    texts = [as_text(genome) for genome in bits]
    assert np.array_equal(as_bits("genomes", holder(texts)), bits)
    assert np.array_equal(as_bits("genome", texts[0]), bits[0])


@pytest.mark.parametrize("given", ["", "012", "0 1", "/1", "\u01300", ["01", "1"], ["01", ""]])
def test_other_characters_and_uneven_lengths_are_refused(given):
    with pytest.raises(ValueError, match="genomes must be a genome of zeros and ones"):
        as_bits("genomes", given)
