import gc
import pickle
import threading

import numpy as np
import pytest
import ssga_fast as sg
from hypothesis import given, settings
from hypothesis import strategies as st

LANDSCAPE = sg.NK(14, 3)
SMALL = sg.SteadyState(8)


def digits(genomes):
    return ["".join(map(str, row.astype(int))) for row in genomes]


def step(search, count):
    genomes = search.ask(count)
    search.tell(genomes, LANDSCAPE.evaluate(genomes))
    return genomes


def test_an_ask_is_short_only_where_the_first_population_or_a_generation_ends():
    steady = sg.Search(sg.SteadyState(10), n=14, seed=1)
    assert [len(step(steady, 8)) for _ in range(3)] + [len(step(steady, 96))] == [8, 2, 8, 96]
    # At this rate and length no child is a repeat.
    generational = sg.Search(sg.Generational(10, mutation=0.5, elites=3), n=64, seed=1)
    sizes = []
    for _ in range(6):
        sizes.append(len(genomes := generational.ask(6)))
        generational.tell(genomes, genomes.sum(axis=1))
    assert sizes == [6, 4, 6, 1, 6, 1]


@settings(max_examples=15)
@given(
    st.sampled_from(sg.ALL_REPLACEMENTS),
    st.lists(st.integers(1, 20), min_size=3, max_size=8),
    st.randoms(use_true_random=False),
)
def test_telling_in_any_order_and_parts_gives_one_run_without_repeats(replacement, counts, random):
    algorithm = sg.SteadyState(6, replacement=replacement)
    whole, pieces = (sg.Search(algorithm, n=14, seed=2) for _ in range(2))
    for count in counts:
        genomes = step(whole, count)
        left = digits(pieces.ask(count))
        assert left == digits(genomes)
        while left:
            part = random.sample(left, random.randint(1, len(left)))
            pieces.tell(part, LANDSCAPE.evaluate(part))
            if left := [genome for genome in left if genome not in part]:
                assert digits(pieces.ask(count)) == left
    history = whole.result.history
    assert history.genome.is_unique
    assert history.equals(pieces.result.history)
    assert whole.result.population.equals(pieces.result.population)


def test_a_search_that_can_find_nothing_new_ends_for_good(tmp_path):
    with sg.Search(SMALL, n=3, seed=1, out=tmp_path) as search:
        while len(genomes := search.ask(5)):
            search.tell(genomes, genomes.sum(axis=1))
        assert (search.result.calls, genomes.shape) == (8, (0, 3))
        search.tell(genomes, [])
    assert len(sg.Search(SMALL, n=3, out=tmp_path).ask(5)) == 0


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda asked: ([asked[0], ~asked[1]], [1, 2]), "was not asked for"),
        (lambda asked: (asked[[0, 0]], [1, 2]), "given twice"),
        (lambda asked: (asked[:, 1:], [1, 2, 3]), "14 bits, not 13"),
        (lambda asked: (asked, [1, 2]), "one fitness for each"),
        (lambda asked: (asked, [1, 2, np.nan]), "nan; tell -inf"),
        (lambda asked: (asked, [1, 2, None]), "real number, not None"),
        (lambda asked: (asked, [1, 2, "3"]), "real number, not '3'"),
        (lambda asked: (asked, np.ma.array([1, 2, 3], mask=[0, 0, 1])), "real number"),
        (lambda asked: (asked, [1, 2.5, 2**53 + 1]), "cannot hold"),
        (lambda asked: (asked * 2, [1, 2, 3]), "zeros and ones"),
    ],
)
def test_a_bad_tell_is_named_and_changes_nothing(mistake, message, tmp_path):
    search = sg.Search(SMALL, n=14, seed=1, out=tmp_path)
    asked, before = search.ask(3), (tmp_path / "journal.csv").read_bytes()
    with pytest.raises((ValueError, TypeError), match=message):
        search.tell(*mistake(asked))
    assert (tmp_path / "journal.csv").read_bytes() == before
    assert digits(search.ask(3)) == digits(asked)


def test_a_fitness_that_the_selection_refuses_leaves_the_search_usable():
    search = sg.Search(sg.SteadyState(2, selection="roulette"), n=14, seed=1)
    step(search, 2)
    genome = search.ask(1)

    def negative():
        search.tell(genome, [-1.0])
        search.ask(1)

    with pytest.raises(ValueError, match="window"):
        negative()
    assert search.result.best > 0


def test_a_random_or_failing_repair_replays_all_the_same(tmp_path):
    random, failing = np.random.default_rng(), False

    def at_most_four(bits):
        if failing:
            raise KeyError("no")
        bits[random.permutation(np.flatnonzero(bits))[4:]] = False
        return bits

    with sg.Search(SMALL, n=14, repair=at_most_four, out=tmp_path) as search:
        for _ in range(20):
            assert step(search, 5).sum(axis=1).max() <= 4
        failing = True
        with pytest.raises(KeyError):
            search.ask(5)
        failing = False
        waiting = search.ask(5)
    resumed = sg.Search(SMALL, n=14, repair=at_most_four, out=tmp_path)
    assert resumed.result.history.equals(search.result.history)
    assert digits(resumed.ask()) == digits(waiting)


def test_a_result_stays_as_it_was_and_pickles():
    search = sg.Search(SMALL, n=14, seed=1)
    step(search, 4)
    between, genomes = search.result, search.ask(4)
    search.tell(genomes[2], 5.0)
    within = search.result
    step(search, 4)
    assert (len(between.history), len(within.history), search.result.calls) == (4, 5, 8)
    assert digits([within.best_genome]) == digits([genomes[2]])
    assert pickle.loads(pickle.dumps(between)).history.equals(between.history)


def test_a_search_may_move_between_threads():
    search = sg.Search(SMALL, n=14, seed=1)
    thread = threading.Thread(target=step, args=(search, 4))
    thread.start()
    thread.join()
    assert search.result.calls == 4


def test_a_second_writer_is_refused_until_the_first_is_gone(tmp_path):
    search = sg.Search(SMALL, n=14, out=tmp_path)
    step(search, 4)
    second = sg.Search(SMALL, n=14, out=tmp_path)
    with pytest.raises(RuntimeError, match="another Search is writing"):
        second.ask(4)
    step(search, 4)
    del search
    gc.collect()
    step(second, 4)
    assert second.result.calls == 12


@pytest.mark.parametrize("noisy", [False, True])
def test_values_that_were_asked_for_can_be_told_by_their_encoding(noisy):
    space = sg.Space(
        depth=sg.Integer(1, 5),
        kind=sg.Choice([1, 1.0, np.arange(2)]),
        trees=sg.Integer(1, 40, log=True),
        rate=sg.Real(1, 1.001, log=True, bits=52),
    )
    search, other_codes = sg.Search(SMALL, n=space, noisy=noisy, seed=1), 0
    for _ in range(10):
        asked = search.ask(4)
        encoded = [space.encode(**space.decode(genome)) for genome in asked]
        other_codes += (asked != encoded).any(axis=1).sum()
        with pytest.raises(ValueError, match="nothing was recorded"):
            search.tell(encoded + encoded, [0] * 8)
        search.tell(encoded[::-1], [space.decode(genome)["depth"] for genome in asked[::-1]])
    history = search.result.history
    assert other_codes > 10
    assert (len(history), history.fitness.tolist()) == (40, history.depth.tolist())
