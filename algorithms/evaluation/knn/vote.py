"""From shortlists on the grid to the votes that float64 distances give.

Rounding moves each difference by at most 1, and so a distance over m columns by at most √m. Two rows whose grid
distances differ by more than twice that are in their true order. Only what this leaves open is computed in float64.
"""

from typing import Any

import numpy as np

from algorithms.evaluation.knn.compiling import inner
from algorithms.evaluation.knn.tiles import LANES, PAGE

SAFETY = 1.01  # covers every floating-point rounding, in the keys, the grid and the reference itself


@inner
def _length(key: int) -> float:
    return np.sqrt(np.float64(np.int32(key).view(np.float32)))


@inner
def _key(length: float) -> int:
    return np.float32(length * length).view(np.int32)


@inner
def _count(labels: Any, voters: Any, n_voters: int, tally: Any) -> tuple[int, int]:
    """The winning class, and its lead over the next. `tally` is all zeros before and after."""
    for place in range(n_voters):
        tally[labels[voters[place]]] += 1
    winner = most = second = 0
    for place in range(n_voters):
        label = labels[voters[place]]
        votes, tally[label] = tally[label], 0
        second = max(second, min(most, votes))
        if votes > most or (votes == most and label < winner):
            winner, most = label, votes
    return winner, most - second


@inner
def _scan(grid: Any, folds: Any, row: int, columns: Any, n_columns: int, reach: float, squares: Any, found: Any) -> int:
    """Puts in `found` every row of another fold that is within `reach` on the grid. Returns how many."""
    for other in range(len(squares)):
        squares[other] = 0
    for place in range(n_columns):
        column = columns[place]
        own = grid[column, row]
        for other in range(len(squares)):
            squares[other] += (grid[column, other] - own) ** 2
    n_found, limit, fold = 0, int(reach * reach), folds[row]
    for other in range(len(squares)):
        if squares[other] <= limit and folds[other] != fold:
            found[n_found] = other
            n_found += 1
    return n_found


@inner
def _move_nearest_first(
    X: Any, origins: Any, row: int, columns: Any, n_columns: int, found: Any, start: int, stop: int, k: int, kept: Any
) -> None:
    """Leaves in found[start:k] the nearest of found[start:stop], by the reference distance and then the earlier row."""
    for candidate in range(start, stop):
        other, distance = found[candidate], 0.0
        for place in range(n_columns):
            difference = X[row, columns[place]] - X[other, columns[place]]
            distance += difference * difference
        place = min(candidate, k)  # place k is spare: what lands there is dropped
        while place > start and (
            distance < kept[place - 1] or (distance == kept[place - 1] and origins[other] < origins[found[place - 1]])
        ):
            kept[place], found[place] = kept[place - 1], found[place - 1]
            place -= 1
        kept[place], found[place] = distance, other


@inner
def vote(data: Any, work: Any, member: int, n_columns: int, predicted: Any) -> None:
    """Fills `predicted` for one mask of the group, whose columns are in work.columns."""
    X, grid, labels, origins, row_bits = data.X, data.flat_grid, data.labels, data.origins, data.row_bits
    keys, voters, tally, columns = work.flat_shortlists, work.voters, work.tally, work.columns
    depth = work.shortlists.shape[2] * PAGE
    doubt = 2 * SAFETY * np.sqrt(n_columns)
    for row in range(data.first_scored, len(labels)):
        k, block, lane = data.ks[row], row // LANES, row % LANES
        # A row that is clearly nearer than number k + 1 is a neighbour for sure.
        near = _key(max(_length(keys[member, block, k, lane] & ~row_bits) - doubt, 0.0))
        sure = 0
        for place in range(k):
            key = keys[member, block, place, lane]
            voters[place] = key & row_bits
            sure += key | row_bits < near
        winner, lead = _count(labels, voters, sure, tally)
        if sure < k and lead <= k - sure:
            # A row that is clearly farther than number k is no neighbour.
            reach = _length(keys[member, block, k - 1, lane] | row_bits) + doubt
            far, stop = _key(reach), k
            while stop < depth and keys[member, block, stop, lane] & ~row_bits <= far:
                voters[stop] = keys[member, block, stop, lane] & row_bits
                stop += 1
            if stop == depth:  # there may be more of them than the shortlist holds
                sure, stop = 0, _scan(grid, data.flat_folds, row, columns, n_columns, reach, work.squares, voters)
            _move_nearest_first(X, origins, row, columns, n_columns, voters, sure, stop, k, work.kept)
            winner, lead = _count(labels, voters, k, tally)
        predicted[origins[row]] = winner
