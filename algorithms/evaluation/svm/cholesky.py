"""The Cholesky factor of the kernel among a changing set of rows.

Loops run over whole lanes, so whatever lies under the diagonal or past `size` is garbage and must never be summed.
"""

import math
from typing import NamedTuple

from algorithms.arrays import Floats, Integers
from algorithms.evaluation.svm.lanes import WIDTH, ZERO, compiled, fma, lane, leading, load, spread, store, total

SMALLEST_PIVOT = 1e-9  # the kernel is singular where rows repeat, and slightly indefinite once rounded to float32


class Basis(NamedTuple):
    """With U = upper[:size, :size], U.T @ U is the kernel among rows[:size]. Functions return the new size."""

    rows: Integers
    upper: Floats
    ones: Floats  # solves U.T @ ones = 1
    slope: Floats  # solves U.T @ slope = the rows' residuals, less any constant
    spare: Floats


@compiled
def dot(a: Floats, b: Floats, start: int, stop: int) -> float:
    sums = spread(0.0)
    for at in range(start, stop, WIDTH):
        sums = sums + leading(load(a, at) * load(b, at), stop - at)
    return total(sums)


@compiled
def solve_lower(upper: Floats, size: int, vector: Floats) -> None:
    """Replaces `vector` by the x of U.T @ x = vector."""
    for block in range(0, size, WIDTH):
        rest = load(vector, block)
        for k in range(block):
            rest = fma(load(upper[k], block), -vector[k], rest)
        for k in range(block, min(block + WIDTH, size)):
            vector[k] = value = lane(rest, k - block) * (1 / upper[k, k])
            rest = fma(load(upper[k], block), -value, rest)


@compiled
def solve_upper(upper: Floats, size: int, vector: Floats) -> None:
    """Replaces `vector` by the x of U @ x = vector."""
    for block in range((size - 1) // WIDTH * WIDTH, -1, -WIDTH):
        end = min(block + WIDTH, size)
        for k in range(block, end):
            vector[k] -= dot(upper[k], vector, end, size)
        for k in range(end - 1, block - 1, -1):
            rest = vector[k]
            for later in range(end - 1, k, -1):
                rest -= upper[k, later] * vector[later]
            vector[k] = rest * (1 / upper[k, k])


@compiled
def holds(basis: Basis, size: int, row: int) -> bool:
    found = False
    for k in range(size):
        found |= basis.rows[k] == row
    return found


@compiled
def add(basis: Basis, size: int, kernel: Floats, row: int, least_pivot: float) -> int:
    """Appends `row`, unless the rows already there explain all but `least_pivot` of it. Leaves `slope` stale."""
    column = basis.spare
    for k in range(size):
        column[k] = kernel[row, basis.rows[k]]
    solve_lower(basis.upper, size, column)
    pivot = 1 - dot(column, column, ZERO, size)
    if pivot < least_pivot:
        return size
    for k in range(size):
        basis.upper[k, size] = column[k]
    basis.upper[size, size] = diagonal = math.sqrt(max(pivot, SMALLEST_PIVOT))
    basis.ones[size] = (1 - dot(column, basis.ones, ZERO, size)) / diagonal
    basis.rows[size] = row
    return size + 1


@compiled
def drop(basis: Basis, size: int, place: int) -> int:
    """Deletes a column of U, then makes it triangular again by Givens rotations."""
    size -= 1
    for k in range(size + 1):
        row = basis.upper[k]
        for at in range(max(place, k - 1), size, WIDTH):
            store(row, at, load(row, at + 1))
    for k in range(place, size):
        basis.rows[k] = basis.rows[k + 1]
        row, below = basis.upper[k], basis.upper[k + 1]
        scale = 1 / math.sqrt(row[k] * row[k] + below[k] * below[k])
        cos, sin = row[k] * scale, below[k] * scale
        for at in range(k // WIDTH * WIDTH, size, WIDTH):
            a, b = load(row, at), load(below, at)
            store(row, at, fma(a, cos, b * sin))
            store(below, at, fma(b, cos, a * -sin))
        _rotate(basis.ones, k, cos, sin)
        _rotate(basis.slope, k, cos, sin)
    return size


@compiled
def _rotate(vector: Floats, k: int, cos: float, sin: float) -> None:
    vector[k], vector[k + 1] = cos * vector[k] + sin * vector[k + 1], cos * vector[k + 1] - sin * vector[k]


@compiled
def copy(source: Basis, target: Basis, size: int) -> None:
    for k in range(size):
        target.rows[k], target.ones[k] = source.rows[k], source.ones[k]
        for at in range(k // WIDTH * WIDTH, size, WIDTH):
            store(target.upper[k], at, load(source.upper[k], at))
