import collections
import itertools
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from ssga_fast.problems.parameters import Choice, Integer, Real
from ssga_fast.problems.space import Space


def every_genome(space):
    return ["".join(bits) for bits in itertools.product("01", repeat=space.n)]


def test_three_bits_follow_the_reflected_gray_code():
    codes = ["000", "001", "011", "010", "110", "111", "101", "100"]
    assert [Space(x=Integer(3, 10)).decode(code)["x"] for code in codes] == [*range(3, 11)]


@pytest.mark.parametrize("count", [2, 3, 5, 17, 99, 128])
def test_every_integer_has_one_or_two_codes_and_its_successor_a_flip_away(count):
    space = Space(x=Integer(-1, count - 2))
    codes = collections.defaultdict(list)
    for genome in every_genome(space):
        codes[space.decode(genome)["x"]].append(genome)
    assert sorted(codes) == [*range(-1, count - 1)]
    for value, own in codes.items():
        assert len(own) <= 2
        canonical = space._canonical(own[0])
        assert canonical in own
        assert space._canonical(own[-1]) == canonical
        pairs = itertools.product(own, codes.get(value + 1, []))
        assert min(((int(a, 2) ^ int(b, 2)).bit_count() for a, b in pairs), default=1) == 1


@pytest.mark.parametrize(("log", "spacing"), [(False, np.linspace), (True, np.geomspace)])
def test_reals_are_evenly_spaced_and_include_both_ends(log, spacing):
    space = Space(x=Real(1e-4, 7, log=log, bits=5))
    values = sorted(space.decode(genome)["x"] for genome in every_genome(space))
    np.testing.assert_allclose(values, spacing(1e-4, 7, 32), rtol=1e-12)
    assert (values[0], values[-1]) == (1e-4, 7)


@given(st.integers(-(2**62), 2**62), st.floats(1e-4, 1), st.sampled_from([None, True, 1, [2]]))
def test_decode_undoes_encode(whole, rate, option):
    space = Space(
        whole=Integer(-(2**62), 2**62),
        fixed=Integer(5, 5),
        rate=Real(1e-4, 1, log=True),
        self=Choice([None, True, 1, [2]]),
    )
    decoded = space.decode(space.encode(whole=whole, fixed=5, rate=rate, self=option))
    assert decoded == {
        "whole": whole,
        "fixed": 5,
        "rate": pytest.approx(rate, 1e-4),
        "self": option,
    }
    assert type(decoded["self"]) is type(option)


def test_a_space_survives_its_text_form_and_a_pickle():
    awkward = ["a/b", "1", 1, 2.5, 1e20, None, "none", False, "x,y=(z);", "é"]
    space = Space(a=Integer(1, 9), b=Real(0.1, 1, True, 4), c=Choice(awkward), d=Choice([3]))
    assert {Space.parse(str(space)), pickle.loads(pickle.dumps(space))} == {space}


def test_the_text_form_is_the_same_in_every_process():
    assert str(Choice([object(), max])) == "choice:options=%3Cobject%20object%3E/max"


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Integer(5, 4), "high must be an integer from 5"),
        (lambda: Real(1, 1), "high must be above"),
        (lambda: Real(0, 1, log=True), "needs low above 0"),
        (lambda: Real(0, 1, bits=53), "bits must be"),
        (lambda: Choice([]), "empty"),
        (lambda: Choice({"a", "b"}), "must be a list"),
        (lambda: Choice("abc"), "must be a list"),
        (lambda: Space(), "two values or more"),
        (lambda: Space(x=(1, 5)), "Integer"),
        (lambda: Space.parse("integer:low=1,high=2"), "is written as"),
        (lambda: Space(x=Integer(0, 3)).decode("101"), "2 bits"),
        (lambda: Space(x=Integer(0, 3)).encode(y=1), "needs x, not y"),
        (lambda: Space(x=Integer(0, 3)).encode(x=4), "x must be"),
    ],
)
def test_mistakes_are_named(make, message):
    with pytest.raises((ValueError, TypeError), match=message):
        make()
