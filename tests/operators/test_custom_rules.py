"""Selection and replacement rules that users write."""

import gc
import itertools
import signal
import time

import numba
import numpy as np
import pandas as pd
import pytest
import ssga_fast as sg
from helpers import OUTCOMES, assert_frequencies, evaluated, posix_only, python
from ssga_fast import user_code
from ssga_fast.user_code.trials import CALLS as TRIAL_CALLS

PLAIN_AND_NUMBA = pytest.mark.parametrize("jit", [False, True], ids=["plain", "numba"])


def run(problem="trap:n=24", evaluations=500, **parameters):
    algorithm = sg.SteadyState(20, **parameters)
    return sg.run(algorithm, problem, evaluations=evaluations, replicates=4, seed=1)


def assert_alike(ours, theirs):
    assert ours.runs[OUTCOMES].equals(theirs.runs[OUTCOMES])
    np.testing.assert_array_equal(ours.genomes, theirs.genomes)
    traces = (results.trace.select_dtypes(float) for results in (ours, theirs))
    pd.testing.assert_frame_equal(*(t.filter(regex="best|mean") for t in traces), check_exact=True)


@numba.njit
def oldest(step):
    return step.oldest


@numba.njit
def worst(step):
    victim = step.oldest
    for slot in range(len(step.fitness)):
        if (step.fitness[slot], step.births[slot]) < (step.fitness[victim], step.births[victim]):
            victim = slot
    return victim


@PLAIN_AND_NUMBA
@pytest.mark.parametrize("rule", [oldest, worst])
@pytest.mark.parametrize(
    "problem",
    ["trap:n=24", "nk:n=70,k=2", sg.Function(lambda x: x.sum(axis=1), 9, True, vectorized=True)],
    ids=str,
)
def test_the_built_in_strategies_are_repeated_bit_for_bit(rule, jit, problem):
    custom = sg.CustomReplacement(rule if jit else rule.py_func)
    assert custom.needs_gil != jit
    for extra in {}, {"second_chance": "second-chance"}:
        built_in = run(problem, replacement=rule.__name__, **extra)
        assert_alike(run(problem, replacement=custom, **extra), built_in)


@numba.njit
def busy(step, count, margin=0.5):
    slot = victim = step.parents[int(step.random[1] < 0.5)]
    for _ in range(count):
        slot = step.younger[slot] if step.younger[slot] >= 0 else step.oldest
        if step.genomes[slot, 3] != step.child[3]:
            victim = slot
    return -1 if step.child_fitness < step.fitness[victim] - margin else victim


@numba.njit
def fitter_of_two(step):
    one, other = int(step.random[0] * len(step.births)), int(step.random[1] * len(step.births))
    return one if step.fitness[one] >= step.fitness[other] else other


def test_plain_and_numba_agree_on_every_field_and_parameter():
    bests = set()
    for count in 1, 5:
        ours, theirs = (
            run(
                replacement=sg.CustomReplacement(form(busy), draws=2, count=count),
                selection=sg.CustomSelection(form(fitter_of_two), draws=2),
            )
            for form in (lambda fn: fn, lambda fn: fn.py_func)
        )
        assert_alike(ours, theirs)
        bests.add(tuple(ours.runs.final_mean))
    assert len(bests) == 2


def test_a_step_shows_the_population_and_the_child():
    births = []  # The assertions fail in a trial run, which maximises.

    def inspect(step):
        np.testing.assert_array_equal(step.fitness, -step.genomes.sum(axis=1))
        assert step.child_fitness == -step.child.sum()
        order = np.argsort(step.births)
        assert step.oldest == order[0]
        assert step.younger[order].tolist() == [*order[1:], -1]
        assert ((step.child == step.genomes[[*step.parents]]).any(axis=0)).all()
        births.append(step.births.max())
        return int(step.random[0] * 21) - 1

    rule = sg.CustomReplacement(inspect, draws=1)
    run(sg.Function(np.sum, 70, minimize=True), 100, replacement=rule, mutation=None)
    assert len(births) == 4 * 80


def test_the_draws_are_fresh_and_uniform():
    draws = []
    run(selection=sg.CustomSelection(lambda step: draws.extend(step.random) or 0, draws=3))
    draws = draws[2 * 3 * TRIAL_CALLS : -3 * TRIAL_CALLS]
    assert len(set(draws)) == len(draws) == 4 * 480 * 2 * 3
    assert_frequencies((10 * np.array(draws)).astype(int), [0.1] * 10)


def test_a_selection_decides_the_parents_of_a_generation():
    fittest = sg.CustomSelection(lambda step: step.fitness.argmax(), draws=0)
    algorithm = sg.Generational(10, selection=fittest, mutation=None, elites=0)
    (first, children), _ = evaluated(algorithm, 30, lambda x: x.sum(axis=1), generations=1)
    assert (children == first[first.sum(axis=1).argmax()]).all()


def test_parameters_are_in_labels_columns_and_ids():
    rules = sg.grid(sg.CustomReplacement, fn=busy, draws=2, count=[2, 4])
    algorithms = sg.grid(sg.SteadyState, population=20, replacement=[*rules, "worst"])
    runs = sg.run(algorithms, "onemax:n=9", evaluations=50).runs
    assert runs.replacement.tolist() == ["busy:count=2,draws=2", "busy:count=4,draws=2", "worst"]
    assert runs.replacement_count[:2].tolist() == [2, 4]
    assert str(sg.CustomReplacement(worst)) == "custom-worst"
    sent = user_code.unpack(user_code.pack(rules[0]))
    assert sent.identity == rules[0].identity


def test_the_command_line_takes_a_module_and_a_function(cli, tmp_path):
    (tmp_path / "own_rules.py").write_text("def slot(step, at): return at")
    ended = cli(
        "compare --problem onemax:n=8 --evaluations 600 --replicates 2",
        "--replacement own_rules:slot:at=3 --replacement worst",
    )
    assert (ended.returncode, "slot:at=3" in ended.stdout) == (0, True), ended.stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "missing a required argument: 'count'"),
        ({"count": 1, "cuont": 2}, "unexpected keyword argument 'cuont'"),
        ({"count": "2"}, "count must be"),
        ({"count": 1, "draws": -1}, "draws must be"),
        ({"count": 1, "name": "a:b"}, "name must be"),
    ],
)
def test_a_bad_parameter_is_refused_at_once(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        sg.CustomReplacement(busy, **options)


@numba.njit
def element(array, at):
    return array[at]


def returns(step, slot):
    return slot


def far(step):
    return element(step.births, 10**12)


def writes(step):
    step.fitness[0] = 0
    return 0


def writes_flat(step):
    step.younger.flat[0] = 99
    return 0


@numba.njit
def descend(depth):
    return 0 if depth < 0 else descend(depth + 1) // 2 + descend(depth + 2) % 3


def bottomless(step):
    return descend(0)


@pytest.mark.parametrize(
    ("fn", "jit"),
    [(far, True), (bottomless, True), *itertools.product([writes, writes_flat], [False, True])],
)
def test_a_faulty_rule_is_an_error_that_names_it(fn, jit):
    with pytest.raises((RuntimeError, TypeError), match=f"replacement rule '{fn.__name__}'"):
        run(replacement=sg.CustomReplacement(numba.njit(fn) if jit else fn))


@PLAIN_AND_NUMBA
def test_a_slot_out_of_range_is_refused(jit):
    fn = numba.njit(returns) if jit else returns
    for slot in 20, -2:
        with pytest.raises(ValueError, match=f"'returns' returned {slot}; .* 0 to 19, or -1"):
            run(replacement=sg.CustomReplacement(fn, slot=slot))
    with pytest.raises(ValueError, match=r"selection rule 'returns' returned -1; .* 0 to 19$"):
        run(selection=sg.CustomSelection(fn, slot=-1))
    with pytest.raises(TypeError, match=r"'returns' .*must return a slot"):
        run(replacement=sg.CustomReplacement(fn, slot=1.0))


def test_a_kept_step_stays_readable_and_read_only():
    kept = []
    run("onemax:n=500", replacement=sg.CustomReplacement(lambda step: kept.append(step) or 0))
    step = kept[2 * TRIAL_CALLS]
    kept.clear()
    gc.collect()
    run("leading-ones:n=500")
    np.testing.assert_array_equal(step.genomes.sum(axis=1), step.fitness)
    with pytest.raises(ValueError, match="WRITEABLE"):
        step.genomes.flags.writeable = True


@posix_only
def test_ctrl_c_ends_an_endless_numba_loop():
    code = """
        import numba, ssga_fast as sg

        @numba.njit
        def spin(slot):
            while slot >= 0:
                slot = slot * 5 % 7
            return slot

        def endless(step):
            return spin(step.oldest)

        def plain(step):
            return spin.py_func(step.oldest)

        rules = sg.CustomReplacement(numba.njit(endless)), sg.CustomReplacement(plain)
        # This compiles the first rule, and takes no step.
        sg.run(sg.SteadyState(replacement=rules[0]), "onemax:n=8", generations=0)
        for rule in rules:
            print("started", flush=True)
            try:
                sg.run(sg.SteadyState(replacement=rule), "onemax:n=8", generations=1, replicates=4)
            except sg.Interrupted:
                print("interrupted", flush=True)
    """
    with python(code) as process:
        try:
            for _ in range(2):
                assert process.stdout.readline() == "started\n"
                time.sleep(1)
                process.send_signal(signal.SIGINT)
                assert process.stdout.readline() == "interrupted\n"
            assert process.wait(60) == 0
        finally:
            process.kill()


@PLAIN_AND_NUMBA
def test_a_rule_takes_over_as_the_built_in_does(jit):
    rule = sg.CustomReplacement(oldest if jit else oldest.py_func)
    ours, theirs = (
        sg.simulate(sg.Takeover(population=10, replacement=each), replicates=1500, seed=1).runs
        for each in (rule, "oldest")
    )
    assert abs(ours.taken_over.mean() - theirs.taken_over.mean()) < 5 * np.sqrt(0.5 / 1500)


def test_a_rule_that_runs_out_of_uniforms_is_told_of_draws():
    with pytest.raises(RuntimeError, match="random has length 0; the rule's draws="):
        run(replacement=sg.CustomReplacement(lambda step: int(step.random[0] * 20)))
