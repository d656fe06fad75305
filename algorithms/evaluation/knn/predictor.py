"""Lays the data out for the kernel, and runs it on a batch of masks."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from algorithms.arrays import Floats, Integers, Masks
from algorithms.evaluation.knn import sharing
from algorithms.evaluation.knn.compiling import entry_point
from algorithms.evaluation.knn.grid import to_grid
from algorithms.evaluation.knn.shortlist import fill_shortlists, pack
from algorithms.evaluation.knn.tiles import FAR, LANES, PADDING, PAGE
from algorithms.evaluation.knn.vote import vote


class Data(NamedTuple):
    X: Any
    labels: Any
    origins: Any
    ks: Any
    grid: Any
    flat_grid: Any
    folds: Any
    flat_folds: Any
    rows: Any
    row_bits: int
    first_scored: int


class Work(NamedTuple):
    patterns: Any
    used: Any
    counts: Any
    order: Any
    switches: Any
    panel: Any
    products: Any
    norms: Any
    shortlists: Any
    flat_shortlists: Any
    columns: Any
    voters: Any
    tally: Any
    squares: Any
    kept: Any


def _aligned(*shape: int, dtype: type = np.int32) -> NDArray[Any]:
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    raw = np.zeros(size + 64, dtype=np.uint8)
    start = -raw.ctypes.data % 64
    return raw[start : start + size].view(dtype).reshape(shape)


class KnnPredictor:
    def __init__(self, X: Floats, y: Integers, folds: Integers, k: int) -> None:
        n, d = X.shape
        origins = np.argsort(folds, kind="stable")
        X, folds = np.ascontiguousarray(X[origins], dtype=np.float64), folds[origins]
        blocks = -(-n // LANES)
        grid = _aligned(d + 1, blocks * LANES, dtype=np.int16)
        grid[:d, :n] = to_grid(X).T
        padded = np.full(blocks * LANES, PADDING, dtype=np.int32)
        _, inverse, sizes = np.unique(folds, return_inverse=True, return_counts=True)
        padded[:n] = inverse
        ks = np.minimum(min(k, n), n - sizes[inverse])
        self._data = Data(
            X, y[origins].astype(np.uint32), origins, ks, grid.reshape(d + 1, blocks, LANES), grid,
            padded.reshape(blocks, LANES), padded, np.arange(blocks * LANES, dtype=np.int32).reshape(blocks, LANES),
            2 ** (blocks * LANES - 1).bit_length() - 1, int((folds == -1).sum()),
        )  # fmt: skip
        group, pages = sharing.LARGEST_GROUP, -(-(int(ks.max()) + 2) // PAGE)
        pairs = (d + min(d, 2**group)) // 2 | 1
        shortlists = _aligned(group, blocks, pages, PAGE, LANES)
        self._work = Work(
            np.zeros(d, np.uint8), np.zeros(d, np.uint32), np.zeros(2**group, np.uint32),
            np.zeros(2 * pairs + 2, np.uint32), np.zeros((sharing.MOST_SWITCHES, 2), np.int64),
            _aligned(blocks, pairs, LANES), _aligned(group, LANES, LANES), _aligned(group, blocks, LANES),
            shortlists, shortlists.reshape(group, blocks, -1, LANES), np.zeros(d + 1, np.uint32),
            np.zeros(n + 1, np.uint32), np.zeros(int(y.max()) + 1, np.int32), _aligned(n), np.zeros(n + 1),
        )  # fmt: skip

    def predict(self, masks: Masks) -> Integers:
        predicted = np.full((len(masks), len(self._data.X)), -1, dtype=np.int32)
        _predict(self._data, self._work, np.array(masks, dtype=bool, order="C"), predicted)
        return predicted


@entry_point
def _predict(data: Data, work: Work, masks: Masks, predicted: Integers) -> None:
    first = 0
    while first < len(masks):
        waiting = len(masks) - first
        size = min(waiting, len(work.products))
        sharing.find_patterns(masks, first, size, work.patterns, work.used, work.counts)
        size = sharing.cheapest_size(work.counts, size, waiting)
        n_used = sharing.find_patterns(masks, first, size, work.patterns, work.used, work.counts)
        n_switches = sharing.schedule(size, work.patterns, work.used, n_used, work.counts, work.order, work.switches)
        pack(data.grid, work.order, work.switches[n_switches - 1, 0], work.panel)
        work.shortlists[:size] = FAR
        fill_shortlists(data, work, size, n_switches)
        for member in range(size):
            n_columns = 0
            for place in range(n_used):
                column = work.used[place]
                work.columns[n_columns] = column
                n_columns += masks[first + member, column]
            vote(data, work, member, n_columns, predicted[first + member])
        first += size
