"""Gap filling and min-max scaling, learnt from the rows that a search may see."""

import numpy as np
from sklearn.preprocessing import MinMaxScaler

from algorithms.arrays import Floats


class Scaling:
    """Fills gaps with the column's median (0 if it has no value), then maps its range to `bounds`."""

    def __init__(self, seen: Floats, bounds: tuple[float, float] = (0, 1)) -> None:
        gaps = np.isnan(seen)
        self._fill = np.zeros(seen.shape[1])
        known = ~gaps.all(axis=0)
        self._fill[known] = (np.nanmedian if gaps.any() else np.median)(seen[:, known], axis=0)
        self._scaler = MinMaxScaler(bounds).fit(self._filled(seen))

    def __call__(self, X: Floats) -> Floats:
        return np.asarray(self._scaler.transform(self._filled(X)))

    def _filled(self, X: Floats) -> Floats:
        return np.where(np.isnan(X), self._fill, X)
