"""The built-in optimisers by name."""

from algorithms.definition import Optimiser
from algorithms.optimisers.all_features import all_features
from algorithms.optimisers.random_search import random_search

OPTIMISERS: dict[str, Optimiser] = {each.name: each for each in (random_search, all_features)}
