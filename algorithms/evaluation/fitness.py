"""The number that a search minimises (B-MFO paper, eq. 13)."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from algorithms.arrays import Floats, Integers


@dataclass(frozen=True)
class Fitness:
    """weight × error + (1 − weight) × size, where size is the share of features or their count."""

    weight: float = 0.99
    size_term: Literal["ratio", "count"] = "ratio"
    set_aside: int = 0  # input columns that cannot be chosen, but count in the share

    def __call__(self, errors: Floats, sizes: Integers, n_features: int) -> Floats:
        scored = (sizes > 0) & np.isfinite(errors)
        size = sizes / (n_features + self.set_aside) if self.size_term == "ratio" else sizes
        return np.where(scored, self.weight * np.where(scored, errors, 0.0) + (1 - self.weight) * size, np.inf)
