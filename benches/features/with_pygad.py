import pygad


def select(score, n, calls, seed):
    search = pygad.GA(
        fitness_func=lambda search, genes, index: score(genes.astype(bool)),
        num_genes=n,
        gene_space=[0, 1],
        gene_type=int,
        sol_per_pop=20,
        num_parents_mating=10,
        num_generations=calls // 20,
        random_seed=seed,
    )
    search.run()
    return search.best_solution(search.last_generation_fitness)[0].astype(bool)
