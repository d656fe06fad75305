"""The rows that a search may see."""

from dataclasses import dataclass, replace

from algorithms.arrays import Floats, Integers


@dataclass(frozen=True)
class Rows:
    """`X` is (n_rows, n_columns) and `y` holds class codes from 0.

    `owners[column]` is the feature, and so the bit, that a column belongs to: an encoded text feature has several
    columns. `groups` marks rows that must stay on one side of every split. `set_aside` counts the input's
    columns that were left out, such as constant ones.
    """

    X: Floats
    y: Integers
    owners: Integers
    groups: Integers | None = None
    set_aside: int = 0

    @property
    def n_features(self) -> int:
        return int(self.owners.max()) + 1

    def take(self, index: Integers) -> "Rows":
        return replace(
            self, X=self.X[index], y=self.y[index], groups=None if self.groups is None else self.groups[index]
        )
