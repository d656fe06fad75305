"""An active-set method for the duals on which SMO crawls, which are those with a large C.

SMO moves two weights at a time, and zigzags when the kernel is nearly singular. Here all the weights of a basis move
at once, straight to their joint optimum or until one meets a bound and leaves. Then the row that most violates
optimality joins. The stopping rule is SMO's, on the same residuals, so an inexact factor costs only time.
"""

from typing import NamedTuple

import numpy as np

from algorithms.arrays import Floats, Integers
from algorithms.evaluation.svm import cholesky
from algorithms.evaluation.svm.cholesky import Basis
from algorithms.evaluation.svm.lanes import WIDTH, ZERO, compiled, fma, load, store, tag_of
from algorithms.evaluation.svm.smo import TOLERANCE, Dual, extremes, shift

MAX_BASIS = 1024
GAVE_UP = -1
_INDEPENDENT = 1e-6  # the least pivot of a row that joins without being a violator
_ROUNDS_PER_ROW = 20


class Moves(NamedTuple):
    """The rows of a basis before it settled, and how far the weight of each then fell."""

    rows: Integers
    falls: Floats


@compiled
def _enrol(dual: Dual, basis: Basis, size: int) -> int:
    """Rows that are held out leave the basis, and rows between their bounds join it."""
    for place in range(size - 1, -1, -1):
        if dual.low[basis.rows[place]] == dual.high[basis.rows[place]]:
            size = cholesky.drop(basis, size, place)
    for row, weight in enumerate(dual.weight):
        free = (dual.low[row] < weight) & (weight < dual.high[row])
        if free and size < MAX_BASIS and not cholesky.holds(basis, size, row):
            size = cholesky.add(basis, size, dual.kernel, row, _INDEPENDENT)
    return size


@compiled
def _aim(dual: Dual, basis: Basis, size: int, level: int) -> None:
    """Computes `basis.slope`, given that the first `level` rows have equal residuals."""
    for k in range(size):
        basis.slope[k] = 0.0 if k < level else dual.residual[basis.rows[k]] - dual.residual[basis.rows[0]]
    if level:
        basis.slope[level] /= basis.upper[level, level]
    else:
        cholesky.solve_lower(basis.upper, size, basis.slope)


@compiled
def _settle(dual: Dual, basis: Basis, size: int) -> int:
    """Newton steps until the residuals of the basis would be equal. Updates weights, but not residuals."""
    ones, slope, direction = basis.ones, basis.slope, basis.spare
    while size > 1:
        bias = cholesky.dot(slope, ones, ZERO, size) / cholesky.dot(ones, ones, ZERO, size)
        for at in range(0, size, WIDTH):
            store(slope, at, fma(load(ones, at), -bias, load(slope, at)))
            store(direction, at, load(slope, at))
        cholesky.solve_upper(basis.upper, size, direction)
        direction[0] = 0.0
        for k in range(1, size):  # so that rounding does not build up in the sum of the weights
            direction[0] -= direction[k]
        step, blocked = 1.0, size
        for k in range(size):
            row = basis.rows[k]
            low, high = dual.low[row], dual.high[row]
            room = abs((high if direction[k] > 0 else low) - dual.weight[row])
            if room < step * abs(direction[k]):
                step, blocked = room / abs(direction[k]), k
        for k in range(size):
            shift(dual, basis.rows[k], step * direction[k])
            slope[k] *= 1 - step
        if blocked == size:
            break
        size = cholesky.drop(basis, size, blocked)
    return size


@compiled
def _update_residuals(dual: Dual, moves: Moves, count: int) -> None:
    """Four kernel rows to a pass, since the passes are bound by loads and stores."""
    rows, falls = moves
    for k in range(count, count + 3):
        rows[k], falls[k] = 0, 0.0
    for k in range(0, count, 4):
        a, b, c, d = dual.kernel[rows[k]], dual.kernel[rows[k + 1]], dual.kernel[rows[k + 2]], dual.kernel[rows[k + 3]]
        by_a, by_b, by_c, by_d = falls[k], falls[k + 1], falls[k + 2], falls[k + 3]
        for at in range(0, len(dual.weight), WIDTH):
            residual = fma(load(a, at), by_a, fma(load(b, at), by_b, load(dual.residual, at)))
            store(dual.residual, at, fma(load(c, at), by_c, fma(load(d, at), by_d, residual)))


@compiled
def optimise(dual: Dual, basis: Basis, size: int, moves: Moves) -> int:
    """Starts from any feasible weights and any basis, even an empty one. Returns the last size, or GAVE_UP."""
    size, level = _enrol(dual, basis, size), ZERO
    for _ in range(_ROUNDS_PER_ROW * len(dual.weight)):
        count = size
        for k in range(count):
            moves.rows[k], moves.falls[k] = basis.rows[k], dual.weight[basis.rows[k]]
        _aim(dual, basis, size, level)
        size = _settle(dual, basis, size)
        for k in range(count):
            moves.falls[k] -= dual.weight[moves.rows[k]]
        _update_residuals(dual, moves, count)
        top, bottom = extremes(dual)
        if top - bottom < TOLERANCE:
            return size
        if size == MAX_BASIS:
            break
        bias = dual.residual[basis.rows[0]] if size else 0.0
        violator = tag_of(top if top - bias > bias - bottom else bottom)
        if cholesky.holds(basis, size, violator):  # its residuals have drifted apart
            level = ZERO
        else:
            size, level = cholesky.add(basis, size, dual.kernel, violator, -np.inf), size
    return GAVE_UP
