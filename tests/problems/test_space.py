import collections
import ctypes
import decimal
import hashlib
import itertools
import math
import pickle

import numpy as np
import pytest
import ssga_fast as sg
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
        canonical = space.coding.canonical(own[0])
        assert canonical in own
        assert space.coding.canonical(own[-1]) == canonical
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
        (lambda: Integer(0, 9, log=True), "values from 1"),
        (lambda: Integer(1, 9, log=True, step=2), "either log"),
        (lambda: Integer(1, 9, step=0), "step must be"),
        (lambda: Real(0, 1, step=0), "step must give"),
        (lambda: Real(0, 1, step=2), "step must give"),
        (lambda: Real(1, 2, log=True, step=0.1), "drop log"),
        (lambda: Space(x=Integer(0, 9, step=3)).encode(x=4), "in steps of 3"),
        (lambda: Space(depth=(1, 20)), "depth: parameter must be Integer"),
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


def values_of(parameter):
    space = Space(x=parameter)
    return [space.decode(genome)["x"] for genome in every_genome(space)]


def test_steps_give_the_values_that_one_would_write():
    assert sorted(set(values_of(Integer(32, 140, step=32)))) == [32, 64, 96, 128]
    assert sorted(set(values_of(Real(0, 0.5, step=0.1)))) == [0, 0.1, 0.2, 0.3, 0.4, 0.5]
    space = Space(a=Integer(32, 140, step=32), b=Real(0, 0.58, step=0.1), c=Integer(1, 9, log=True))
    assert space.decode(space.encode(a=96, b=0.58, c=7)) == {"a": 96, "b": 0.5, "c": 7}
    assert Space.parse(str(space)) == space


@pytest.mark.parametrize(("low", "high"), [(1, 2), (1, 999), (7, 300), (500, 504), (500, 520)])
def test_a_logarithmic_integer_reaches_every_value_in_its_proportion(low, high):
    space = Space(x=Integer(low, high, log=True))
    counts = collections.Counter(values_of(space.parameters["x"]))
    assert sorted(counts) == [*range(low, high + 1)]
    for value, count in counts.items():
        share = math.log((value + 1) / value) / math.log((high + 1) / low)
        assert abs(count - share * 2**space.n) < 1.01
    assert len({*map(space.coding.canonical, every_genome(space)[::7])}) <= len(counts)


@given(st.sets(st.integers(1, 10**12), min_size=3, max_size=3))
def test_every_logarithmic_integer_has_a_code(values):
    low, middle, high = sorted(values)
    space = Space(x=Integer(low, high, log=True))
    for value in low, middle, high:
        assert space.decode(space.encode(x=value)) == {"x": value}


def test_logarithmic_reals_do_not_depend_on_the_c_library(monkeypatch):
    for name in "exp", "log", "pow":
        monkeypatch.delattr(math, name)
    values = sorted(values_of(Real(1e-5, 10, log=True, bits=11)))
    monkeypatch.undo()
    low, high = (float(decimal.Decimal(end).ln()) for end in (1e-5, 10))
    shares = [index / 2047 for index in range(1, 2047)]
    exact = [float(decimal.Decimal((1 - s) * low + s * high).exp()) for s in shares]
    np.testing.assert_array_max_ulp(values[1:-1], exact, 1)
    assert np.mean(np.array(values[1:-1]) == exact) > 0.998
    assert hashlib.sha256(repr(values).encode()).hexdigest()[:12] == "1334e2615b25"


def test_the_widest_logarithmic_real_neither_overflows_nor_underflows():
    values = values_of(Real(5e-324, 9e307, log=True, bits=7))
    assert len(set(values)) == 128


def test_encode_finds_the_very_option():
    options = [1.0, 1, True, math.nan, np.arange(3), np.arange(4), [1.0], [1], {"a", "b"}]
    space = Space(x=Choice(options))
    copies = [
        np.float64(1),
        np.int64(1),
        np.True_,
        float("nan"),
        *pickle.loads(pickle.dumps(options[4:])),
    ]
    for option, copy in zip(options, copies, strict=True):
        assert space.decode(space.encode(x=option))["x"] is option
        assert space.decode(space.encode(x=copy))["x"] is option


def test_each_call_gets_its_own_copy_of_an_option():
    def grow(layers, x, marker, module, pointer):
        layers.append(x)
        return len(layers) + (marker is unset) + (module is math)

    unset = object()
    choices = {"layers": [[8], [8, 8]], "marker": [unset], "module": [math]}
    choices["pointer"] = [ctypes.pointer(ctypes.c_int())]
    space = Space(x=Integer(0, 7), **{name: Choice(each) for name, each in choices.items()})
    found = sg.optimize(sg.Function(grow, space), calls=16, seed=1)
    assert (found.best, found.best_parameters["layers"]) == (5, [8, 8])
    assert choices["layers"] == [[8], [8, 8]]
