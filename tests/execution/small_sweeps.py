"""A small search and a small simulation, which every kind of executor must repeat."""

import ssga_fast as sg

ALGORITHMS = [
    *sg.grid(sg.SteadyState, population=50, replacement=sg.REPLACEMENTS),
    sg.Generational(50),
]


def run(problems="nk:n=64,k=6", **options):
    return sg.run(
        ALGORITHMS, problems, **{"evaluations": 300, "replicates": 13, "seed": 1} | options
    )


def simulate(**options):
    return sg.simulate(
        sg.grid(sg.Takeover, population=40, replacement=sg.REPLACEMENTS), seed=1, **options
    )
