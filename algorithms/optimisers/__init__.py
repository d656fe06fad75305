"""The built-in optimisers by name."""

from algorithms.definition import Optimiser
from algorithms.optimisers.all_features import all_features
from algorithms.optimisers.bda import bda
from algorithms.optimisers.bgwo import bgwo
from algorithms.optimisers.bmfo import bmfo
from algorithms.optimisers.bpso import bpso
from algorithms.optimisers.bssa import bssa
from algorithms.optimisers.f_score import f_score
from algorithms.optimisers.random_search import random_search

OPTIMISERS: dict[str, Optimiser] = {
    each.name: each
    for each in (
        bmfo,
        bpso,
        bgwo,
        bda,
        bssa,
        random_search,
        all_features,
        f_score,
    )
}
