"""Out-of-fold k-NN predictions."""

import numpy as np
from scipy.spatial.distance import cdist

from algorithms.arrays import Floats, Integers, Masks
from algorithms.evaluation.folds import TRAIN_ONLY


class KnnPredictor:
    def __init__(self, X: Floats, y: Integers, folds: Integers, k: int) -> None:
        self._X, self._y, self._folds, self._k = X, y, folds, k

    def predict(self, masks: Masks) -> Integers:
        predicted = np.full((len(masks), len(self._y)), -1, dtype=np.int32)
        for row, mask in zip(predicted, masks, strict=True):
            X = self._X[:, mask]
            for fold in set(self._folds.tolist()) - {TRAIN_ONLY}:
                test = self._folds == fold
                nearest = cdist(X[test], X[~test], "sqeuclidean").argsort(axis=1, kind="stable")[:, : self._k]
                row[test] = [np.bincount(votes).argmax() for votes in self._y[~test][nearest]]
        return predicted
