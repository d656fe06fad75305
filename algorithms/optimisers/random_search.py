"""The control that any search must beat."""

from algorithms.definition import optimiser
from algorithms.search import Search, Steps

BATCH = 64


@optimiser(name="random")
def random_search(search: Search) -> Steps:
    """Control: fresh half-full masks until the budget is spent."""
    while True:
        yield search.random_masks(BATCH)
