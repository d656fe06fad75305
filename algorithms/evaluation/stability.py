"""How far repeated selections agree (Nogueira, Sechidis and Brown, JMLR 18, 2018)."""

from collections.abc import Sequence

import numpy as np


def stability(subsets: Sequence[Sequence[int]], n_features: int) -> float:
    """1 for identical subsets, about 0 for random ones. NaN for fewer than two."""
    runs = len(subsets)
    if runs < 2:
        return np.nan
    counts = np.unique(np.concatenate(subsets), return_counts=True)[1]
    share = np.pad(counts, (0, n_features - len(counts))) / runs
    variance = np.mean(runs / (runs - 1) * share * (1 - share))
    if variance == 0:  # identical subsets; the formula is 0/0 where they hold every feature
        return 1.0
    return float(1 - variance / (share.mean() * (1 - share.mean())))
