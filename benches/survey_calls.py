"""The survey's cases for all that is around the engine, through each interface."""

import io
import itertools
import subprocess
import sys
from functools import partial
from pathlib import Path

import numba
import numpy as np
import pandas as pd
import ssga_fast as sg
from matplotlib.figure import Figure
from scipy import stats
from ssga_fast.results import results_of
from survey_engine import oldest, ones, random, running

folders = map("folder-{}".format, itertools.count())


def python(*arguments):
    return partial(subprocess.run, [sys.executable, *arguments], check=True, capture_output=True)


def command(line):
    return python("-m", "ssga_fast", *line.split())


def bare_figure(panels=1):
    figure = Figure()
    for axes in figure.subplots(panels, squeeze=False).flat:
        axes.plot(random.random((50, 8)))
    figure.savefig(io.BytesIO())


def drawn(results, **options):
    axes = results.plot(**options)
    np.ravel(axes)[0].figure.savefig(io.BytesIO())


def warm_up():
    """Loads the libraries that load on first use, so that no case pays for that."""
    results = running(["steady-state", "generational"], sg.OneMax(8), 200, replicates=6)()
    sg.model(sg.Takeover(9, "random")).quantile(0.5)
    running("steady-state", sg.Function(numba.njit(ones), 8), 100)()
    running(sg.SteadyState(replacement=sg.CustomReplacement(numba.njit(oldest))), "onemax:n=8")()
    str(results), results.compare(), results.summary(), drawn(results)


def afresh(results):
    """The same results, without what they have worked out."""
    return results_of(results.dataset.records, results.dataset.origin)


def _views(name, results):
    """Each view is set beside pandas or SciPy doing the least that it needs."""
    runs = results.runs
    groups = runs.groupby(["problem", "algorithm"], observed=True).best
    moments, median = partial(groups.agg, ["mean", "std"]), groups.median
    replicates = len(runs) // groups.ngroups
    tests = partial(stats.wilcoxon, random.random((min(groups.ngroups, 500), replicates)), axis=1)
    tests = (max(1, groups.ngroups / 500), tests)
    first = runs.algorithm[0]
    yield f"runs, {name}", lambda: afresh(results).runs, [runs.copy]
    yield f"print, {name}", lambda: str(afresh(results)), [runs.copy, moments, tests]
    yield f"summary, {name}", lambda: afresh(results).summary(), [runs.copy, moments, median]
    yield f"compare, {name}", lambda: afresh(results).compare(baseline=first), [runs.copy, tests]
    mask = [runs.copy, lambda: runs[runs.replacement == "worst"]]
    yield f"select, {name}", lambda: afresh(results).select(replacement="worst").runs, mask
    write = partial(runs.to_parquet, "runs.parquet")
    yield f"save, {name}", lambda: results.save(next(folders)), [write]
    results.save(saved := next(folders))
    yield f"load, {name}", partial(sg.load, saved), [partial(pd.read_parquet, "runs.parquet")]


def a_million_rows():
    algorithms = sg.grid(sg.SteadyState, population=4, replacement=sg.REPLACEMENTS)
    work = running(algorithms, sg.Trap(16), 12, replicates=125_000)
    same_steps = running(algorithms, sg.Trap(16), 150_000)
    kept, table = [], partial(np.ones, (10**6, 12))
    yield "run, 10^6 rows", lambda: kept.append(work()), [(10, same_steps), table]
    results = kept[0]
    yield from _views("10^6 rows", results)
    quartiles = partial(np.quantile, results.runs.best, [0.25, 0.5, 0.75])
    for kind in "curve", "distribution":
        plot = partial(drawn, results, kind=kind)
        yield f"plot {kind}, 10^6 rows", plot, [bare_figure, quartiles]


def many_configurations():
    """Beside the same rows in one configuration."""
    algorithms = sg.grid(sg.SteadyState, population=range(10, 35), replacement=sg.REPLACEMENTS[:4])
    problems = sg.grid(sg.OneMax, n=range(20, 50))
    work = running(algorithms, problems, 200, replicates=20)
    together = running(algorithms[50], problems[15], 200, replicates=20 * 3000)
    yield "run, 3,000 configurations", work, [together]
    results = work(out="sweep")
    # A folder's parts stay decoded, so the next case leaves decoding out on both sides.
    sg.load("sweep")
    yield "resume, 3,000 configurations", partial(work, out="sweep"), [partial(sg.load, "sweep")]
    yield from _views("3,000 configurations", results)
    one = results.select(n=20)
    tests = partial(stats.wilcoxon, random.random((4950, 20)), axis=1)
    yield "compare 4,950 pairs", lambda: afresh(one).compare(), [tests]
    bare = python("-c", "import pandas, scipy.special, matplotlib.figure")
    parts = [bare, partial(sg.load, "sweep"), (30, bare_figure)]
    yield "report, 3,000 configurations", command("report sweep"), parts


def small_calls():
    tiny = running("steady-state:population=20", sg.OneMax(16), 120)
    amortized = running("steady-state:population=20", sg.OneMax(16), 120, replicates=100)
    yield "a tiny run", tiny, [amortized]
    problem = sg.Function(partial(np.dot, random.random(200_000)[:40]), 40, name="dot")
    stored = running("steady-state", problem, 2000, replicates=20, out="function")
    built_in = running("steady-state", sg.OneMax(40), 2000, replicates=20, out="built-in")
    stored(), built_in()
    yield "resume with a function", stored, [built_in]


def commands():
    """Beside Python loading the libraries that the job needs."""
    numpy, tables = python("-c", "import numpy"), python("-c", "import pandas, scipy.special")
    yield "import", python("-c", "import ssga_fast"), [numpy]
    yield "--help", command("--help"), [numpy]
    compare = command("compare --problem onemax:n=30 --evaluations 1000 --replicates 10")
    yield "the compare command", compare, [tables]
    yield "the takeover command", command("takeover --population 50 --replicates 100"), [tables]
    Path("study.toml").write_text(
        'seed = 1\nreplicates = 10\nevaluations = 500\nproblem = ["onemax:n=30", "trap:n=32"]\n'
        f'[[algorithm]]\nkind = "steady-state"\npopulation = {list(range(10, 60))}\n'
    )
    yield "a dry run of a study", command("sweep study.toml --dry-run"), [numpy]
    yield "a study", lambda: command(f"sweep study.toml --out {next(folders)}")(), [tables]


def dask():
    from distributed import Client

    algorithms = sg.grid(sg.SteadyState, population=range(10, 210))
    local = running(algorithms, sg.NK(40, 3), 2000, replicates=20)
    loopback = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    loopback["worker_dashboard_address"] = "127.0.0.1:0"
    with Client(processes=False, threads_per_worker=2, **loopback) as client:
        parts = [local, lambda: client.gather(client.map(abs, range(20), pure=False))]
        yield "Dask, 200 configurations", partial(local, executor=client), parts


def tuning():
    """Beside `run` making as many evaluations, and for `optimize` two writes to a file each."""
    problem, options = sg.NK(40, 3), {"evaluations": 1000, "seed": 1, "threads": 1}
    entrants = sg.grid(sg.SteadyState, population=range(10, 60), replacement=sg.REPLACEMENTS[:4])
    race = partial(sg.race, entrants, problem, replicates=128, **options)
    same = running(entrants[100], problem, 1000, replicates=race().evaluations // 1000)
    yield "race, 200 entrants", race, [same]
    algorithm = sg.SteadyState(crossover="uniform", mutation=None)
    size = partial(sg.smallest_population, algorithm, sg.OneMax(50), success=0.9, **options)
    runs = int(size().table.replicates.sum())
    yield "smallest_population", size, [running(algorithm, sg.OneMax(50), 1000, replicates=runs)]
    for n in 60, 5000:
        function = sg.Function(ones, n)
        optimize = partial(sg.optimize, function, calls=2000, seed=1)
        same = running("steady-state:population=20,crossover=uniform", function, 2000)
        with Path("journal").open("wb", buffering=0) as journal:
            writes = [(2000, partial(journal.write, b"0" * size)) for size in (8, n + 30)]
            yield f"optimize, n = {n}", optimize, [same, *writes]
