"""The best score that any search can reach on Pima: `python -m benchmarks.pima_ceiling`.

All 255 subsets are scored on the folds of each of `bmfo-paper`'s 30 seeds.
"""

from itertools import product

import numpy as np

from algorithms import SubsetEvaluator
from benchmarks.harness import load_problem


def best_accuracy(seed: int) -> float:
    problem = load_problem("pima", seed=seed)
    every_mask = list(product([False, True], repeat=problem.n_features))
    return 1 - SubsetEvaluator(problem.X, problem.y, problem.folds).errors(every_mask).min()


if __name__ == "__main__":
    best = [best_accuracy(seed) for seed in range(30)]
    print(f"Accuracy of the best subset: mean {np.mean(best):.2%}, highest {max(best):.2%}")
