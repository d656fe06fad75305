"""One mask's out-of-fold predictions: every pair of classes is solved on all rows, then repaired for each fold."""

from typing import NamedTuple

import numpy as np

from algorithms.arrays import Floats, Integers
from algorithms.evaluation.svm import rbf, smo
from algorithms.evaluation.svm.lanes import WIDTH, compiled, fma, load, spread, store

FLOAT32_ERROR = 2.0**-24  # bounds the rounding of a stored kernel value
MAX_STEPS = 10_000_000


class Study(NamedTuple):
    """What every mask shares. Rows are sorted by fold; fold f is `starts[f]` to `starts[f + 1]`."""

    panels: Floats
    y: Integers
    starts: Integers
    trained: Integers  # (folds, classes): the rows of each class outside each fold
    C: float


class Scratch(NamedTuple):
    """Memory that every mask overwrites."""

    kernel: Floats
    pair_kernel: Floats
    vectors: Floats  # (2, 4, rows): two duals
    members: Integers
    support: Integers
    decisions: Floats
    exact_row: Floats
    votes: Integers  # (rows, classes)


@compiled
def _dual(kernel: Floats, vectors: Floats, count: int) -> smo.Dual:
    size = -(-count // WIDTH) * WIDTH
    return smo.Dual(kernel, vectors[0, :size], vectors[1, :size], vectors[2, :size], vectors[3, :size])


@compiled
def _pose(study: Study, scratch: Scratch, first: int, second: int) -> int:
    """Sets up the dual of two classes, `first` being positive, and returns its number of rows."""
    count, vectors = 0, scratch.vectors[0]
    for row, label in enumerate(study.y):
        scratch.members[count] = row
        count += (label == first) | (label == second)
    for i in range(-(-count // WIDTH) * WIDTH):
        sign = 0.0 if i >= count else 1.0 if study.y[scratch.members[i]] == first else -1.0
        vectors[0, i], vectors[1, i] = 0.0, sign
        vectors[2, i], vectors[3, i] = min(sign, 0.0) * study.C, max(sign, 0.0) * study.C
    if count < len(study.y):
        for i in range(count):
            source, target = scratch.kernel[scratch.members[i]], scratch.pair_kernel[i]
            for j in range(count):
                target[j] = source[np.uint64(scratch.members[j])]
    return count


@compiled
def _decide(
    study: Study, scratch: Scratch, dual: smo.Dual, start: int, stop: int, columns: Integers, gamma: float
) -> None:
    """Fills `scratch.decisions[start:stop]`."""
    count, mass, bias = 0, 0.0, smo.bias(dual)
    for i, weight in enumerate(dual.weight):
        scratch.support[count] = i
        count += weight != 0
        mass += abs(weight)
    for at in range(start // WIDTH * WIDTH, stop, WIDTH):
        sums = spread(0.0)
        for i in scratch.support[:count]:
            sums = fma(load(scratch.kernel[scratch.members[i]], at), dual.weight[i], sums)
        store(scratch.decisions, at, sums + bias)
    for row in range(start, stop):
        if abs(scratch.decisions[row]) <= mass * FLOAT32_ERROR:  # LIBSVM trains in float32 but predicts in float64
            rbf.fill_row(scratch.exact_row, row, study.panels, columns, gamma)
            exact = 0.0
            for i in scratch.support[:count]:
                exact += dual.weight[i] * scratch.exact_row[scratch.members[i]]
            scratch.decisions[row] = exact + bias


@compiled
def _vote(study: Study, scratch: Scratch, first: int, second: int, columns: Integers, gamma: float) -> None:
    count = _pose(study, scratch, first, second)
    kernel = scratch.kernel if count == len(study.y) else scratch.pair_kernel
    whole, part = _dual(kernel, scratch.vectors[0], count), _dual(kernel, scratch.vectors[1], count)
    smo.optimise(whole, MAX_STEPS)
    begin = 0
    for fold in range(len(study.trained)):
        start, stop = study.starts[fold], study.starts[fold + 1]
        end = begin
        while end < count and scratch.members[end] < stop:
            end += 1
        if study.trained[fold, first] and study.trained[fold, second]:
            for vector in range(4):
                for at in range(0, count, WIDTH):
                    store(scratch.vectors[1, vector], at, load(scratch.vectors[0, vector], at))
            smo.hold_out(part, begin, end)
            smo.optimise(part, MAX_STEPS)
            _decide(study, scratch, part, start, stop, columns, gamma)
            for row in range(start, stop):
                scratch.votes[row, first if scratch.decisions[row] > 0 else second] += 1
        begin = end


@compiled
def predict(study: Study, scratch: Scratch, columns: Integers, gamma: float, out: Integers) -> None:
    """The class with most votes, the lowest if tied, among those that the row's fold was trained on."""
    n_folds, n_classes = study.trained.shape
    rbf.fill_matrix(scratch.kernel, study.panels, columns, gamma)
    for fold in range(n_folds):
        for row in range(study.starts[fold], study.starts[fold + 1]):
            for label in range(n_classes):
                scratch.votes[row, label] = study.trained[fold, label] > 0
    for first in range(n_classes):
        for second in range(first + 1, n_classes):
            _vote(study, scratch, first, second, columns, gamma)
    for row in range(study.starts[n_folds]):
        out[row] = 0
        for label in range(n_classes):
            if scratch.votes[row, label] > scratch.votes[row, out[row]]:
                out[row] = label
