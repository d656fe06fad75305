"""The Python side of the SVM evaluator: it lays out the data and owns the memory."""

from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
from numba import njit

from algorithms.arrays import Floats, Integers, Masks
from algorithms.evaluation.folds import TRAIN_ONLY
from algorithms.evaluation.svm import cholesky, newton, rbf, voting
from algorithms.evaluation.svm.lanes import OPTIONS, WIDTH, aligned_zeros, padded

MAX_ROWS = 5000  # 100 MB of kernel matrix, and less than that again for a pair of classes
_INDEX = np.uint32  # numba tests every signed index for being negative


def _cached_entry(sources: str) -> Any:
    """numba's cache notices edits to this file alone, but a closure's contents are part of its key."""

    @njit(cache=True, **OPTIONS)
    def entry(study: Any, scratch: Any, columns: Integers, gamma: float, out: Integers) -> None:
        _ = sources
        voting.predict(study, scratch, columns, gamma, out)

    return entry


_predict = _cached_entry(sha256(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py"))))).hexdigest())


class SvmPredictor:
    """Out-of-fold predictions of an RBF SVM. A `gamma` of None is 1 / the number of columns in the mask."""

    def __init__(self, X: Floats, y: Integers, folds: Integers, C: float, gamma: float | None) -> None:
        self._X, self._y, self._folds, self._C, self._gamma = X, y, folds, float(C), gamma
        if len(y) > MAX_ROWS:
            return
        order = np.lexsort((folds, folds == TRAIN_ONLY))
        self._scored = order[folds[order] != TRAIN_ONLY]
        self._classes, codes = np.unique(y, return_inverse=True)
        numbers, sizes = np.unique(folds[self._scored], return_counts=True)
        trained = np.array([np.bincount(codes[folds != fold], minlength=len(self._classes)) for fold in numbers])
        starts = np.concatenate([[0], sizes.cumsum()])
        self._study = voting.Study(rbf.as_panels(X[order]), codes[order], starts, trained, self._C)
        self._scratch = _scratch(np.bincount(codes))

    def predict(self, masks: Masks) -> Integers:
        predicted = np.full((len(masks), len(self._y)), -1, dtype=np.int32)
        for row, mask in zip(predicted, masks, strict=True):
            columns = np.flatnonzero(mask).astype(_INDEX)
            gamma = 1 / len(columns) if self._gamma is None else float(self._gamma)
            if len(self._y) > MAX_ROWS:
                row[:] = self._by_libsvm(mask, gamma)
            else:
                codes = np.empty(len(self._scored), dtype=np.int64)
                _predict(self._study, self._scratch, columns, gamma, codes)
                row[self._scored] = self._classes[codes]
        return predicted

    def _by_libsvm(self, mask: Masks, gamma: float) -> Integers:
        from sklearn.svm import SVC

        from algorithms.evaluation.general import GeneralPredictor

        return GeneralPredictor(self._X, self._y, self._folds, SVC(C=self._C, gamma=gamma)).predict(mask[None])[0]


def _scratch(class_sizes: Integers) -> voting.Scratch:
    rows = padded(int(class_sizes.sum()), rbf.PANEL)
    pair = padded(int(np.sort(class_sizes)[-2:].sum()))
    copied = pair if len(class_sizes) > 2 else 0
    room = min(pair, newton.MAX_BASIS) + WIDTH

    def basis() -> cholesky.Basis:
        return cholesky.Basis(np.zeros(room, _INDEX), aligned_zeros(room, room), *aligned_zeros(3, room))

    return voting.Scratch(
        kernel=aligned_zeros(rows, rows, dtype=np.float32),
        pair_kernel=aligned_zeros(copied, copied, dtype=np.float32),
        vectors=aligned_zeros(2, 4, pair),
        bases=(basis(), basis()),
        moves=newton.Moves(np.zeros(room, _INDEX), np.zeros(room)),
        members=np.zeros(pair + 1, _INDEX),
        support=np.zeros(pair, _INDEX),
        decisions=aligned_zeros(rows),
        exact_row=aligned_zeros(rows),
        votes=np.zeros((rows, len(class_sizes)), dtype=np.int32),
    )
