import ssga_fast as sg


def select(score, n, calls, seed):
    return sg.optimize(sg.Function(score, n), calls=calls, seed=seed).best_genome
