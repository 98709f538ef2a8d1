"""A study with every kind of label that version 0.2.0 could store. It wrote stores/2-every-kind."""

from pathlib import Path

import ssga_fast as sg


def oldest(step, margin):
    return -1 if step.child_fitness < step.fitness[step.oldest] - margin else step.oldest


def anyone(step):
    return int(step.random[0] * len(step.fitness))


def ones(bits):
    return float(bits.sum())


def ones_by_epoch(bits, epoch):
    return float(bits.sum() + epoch)


def run(**options):
    """It writes its problem files in the working directory."""
    for folder, weight in ("a", 5), ("b", 6):
        Path(folder).mkdir(exist_ok=True)
        Path(folder, "graph (1).txt").write_text(f"8 2\n1 2 {weight}\n2 8 1\n")
    algorithms = [
        sg.SteadyState(20, initial=["01100110"] * 20, mutation="2/n"),
        sg.SteadyState(6, replacement=sg.CustomReplacement(oldest, margin=2), unique=True),
        sg.Generational(6, selection=sg.CustomSelection(anyone, draws=2), crossover=None),
    ]
    problems = [
        sg.Trap(8, a=2),
        sg.Function(ones, 8, name="a:b,c=(d)"),
        sg.Function(ones, 8, name="a:b,c=(d)", minimize=True, optimum=0),
        sg.Noisy(sg.Function(ones_by_epoch, 8, every=30), sd=2),
        sg.Noisy(sg.Changing(sg.Function(ones, 8), every=30, cycle=2), flip=0.5),
        sg.Noisy("a/graph (1).txt", sd=0.5),
        sg.Noisy("b/graph (1).txt", sd=0.5),
    ]
    return sg.run(algorithms, problems, generations=2, seed=5, diversity=True, **options)
