"""What optimisers remember between generations."""

import numpy as np

from algorithms.arrays import Floats, Masks


class Best:
    """The mask with the lowest fitness seen. Unlike `search.best`, only a strictly better one replaces it."""

    def __init__(self, masks: Masks, fitness: Floats) -> None:
        self.mask: Masks = masks[0].copy()
        self.fitness = np.inf
        self.update(masks, fitness)

    def update(self, masks: Masks, fitness: Floats) -> None:
        row = fitness.argmin()
        if fitness[row] < self.fitness:
            self.mask, self.fitness = masks[row].copy(), float(fitness[row])


def insert(masks: Masks, fitness: Floats, candidate: Best) -> bool:
    """Put `candidate` in the worst member's place if it is better and not yet present. True if it went in."""
    worst = fitness.argmax()
    if not candidate.fitness < fitness[worst] or (masks == candidate.mask).all(axis=1).any():
        return False
    masks[worst], fitness[worst] = candidate.mask, candidate.fitness
    return True
