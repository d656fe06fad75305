"""How well the rows near each row predict its class, for a subset that grows one feature at a time."""

from dataclasses import dataclass

import numpy as np

from algorithms.arrays import Floats, Integers
from algorithms.evaluation.rows import Rows
from algorithms.evaluation.screen import DECIMALS

BANDWIDTH = 0.4  # of the mean squared distance; so wide that about half of the rows have a say in each vote
DOUBT = 0.05  # added to each likelihood, which bounds what one mislabelled row can cost
VOTERS = 5
TINY = 1e-100  # keeps 0/0 from a row that is far from all others


@dataclass(frozen=True, eq=False)
class Subset:
    """`distances` are squared, and inf within a group. `spread` is their mean over all pairs of rows."""

    features: tuple[int, ...]
    distances: Floats
    spread: float


class Neighbourhood:
    """Leave-one-out scores of subsets of `candidates`; with groups, a row's whole group is left out."""

    def __init__(self, rows: Rows, candidates: Integers) -> None:
        kept = np.isin(rows.owners, candidates)
        self._columns = np.ascontiguousarray((rows.X[:, kept] - rows.X[:, kept].mean(axis=0)).T)
        self._owners, self._candidates = rows.owners[kept], candidates
        self._spreads = np.bincount(self._owners, 2 * self._columns.var(axis=1), rows.n_features) + TINY
        self._alike = (rows.y[:, None] == rows.y).astype(float)
        groups = np.arange(len(rows.y)) if rows.groups is None else rows.groups
        self.empty = Subset((), np.where(groups[:, None] == groups, np.inf, 0.0), TINY)

    def extend(self, subset: Subset, feature: int) -> Subset:
        distances = subset.distances
        for column in self._columns[self._owners == feature]:
            gaps = column[:, None] - column
            distances = np.add(np.square(gaps, out=gaps), distances, out=gaps)
        return Subset((*subset.features, feature), distances, subset.spread + self._spreads[feature])

    def loss(self, subset: Subset) -> float:
        """The mean negative log-likelihood of the rows' classes under a Gaussian-weighted vote."""
        _, _, likelihood = self._vote(subset)
        return round(float(-np.log(likelihood + DOUBT).mean()), DECIMALS)

    def promising(self, subset: Subset) -> Integers:
        """The candidates not yet in `subset`, by a first-order estimate of the loss with each; best first."""
        weights, totals, likelihood = self._vote(subset)
        # The loss's slope in each distance, up to a constant factor; one product then gives it for every column.
        weights *= self._alike - likelihood[:, None]
        weights /= (totals * (likelihood + DOUBT))[:, None]
        columns = self._columns
        by_column = columns**2 @ weights.sum(axis=0) - 2 * np.einsum("ij,ij->i", columns @ weights, columns)
        slopes = np.bincount(self._owners, by_column, len(self._spreads))
        # A new feature also widens the kernel, which takes weight from those already chosen.
        dilution = slopes[list(subset.features)].sum() / subset.spread
        left = self._candidates[~np.isin(self._candidates, subset.features)]
        change = (slopes[left] - dilution * self._spreads[left]) / (subset.spread + self._spreads[left])
        return left[np.argsort(change.round(DECIMALS), kind="stable")]

    def misses(self, subset: Subset) -> Floats:
        """Per row, the squared share of its five nearest rows (and any as near) that are of another class."""
        last = min(VOTERS, len(self._alike)) - 1
        reach = np.partition(subset.distances, last, axis=1)[:, [last]]
        near = subset.distances <= np.minimum(reach * (1 + 10.0**-DECIMALS), np.finfo(float).max)
        return (1 - (near * self._alike).sum(axis=1) / np.maximum(near.sum(axis=1), 1)) ** 2

    def _vote(self, subset: Subset) -> tuple[Floats, Floats, Floats]:
        """The weight of each pair of rows, each row's total, and the share of that total in its own class."""
        weights = subset.distances * (-1 / (BANDWIDTH * subset.spread))
        np.exp(weights, out=weights)
        totals = weights.sum(axis=1) + TINY
        return weights, totals, np.einsum("ij,ij->i", weights, self._alike) / totals
