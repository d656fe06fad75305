"""How subsets are scored and how many may be tried: all that defines a search but its method, data and seed."""

from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True)
class Protocol:
    evaluations: int = 6000
    folds: int = 10
    classifier: Any = "knn"  # a name, or a scikit-learn classifier
    k: int = 5
    C: float = 1.0
    gamma: float | None = None
    tune: bool = False  # find the SVM's C and gamma on a grid before searching
    scale: tuple[float, float] = (0.0, 1.0)
    metric: Literal["accuracy", "balanced_accuracy"] = "accuracy"
    weight: float = 0.99
    size_term: Literal["ratio", "count"] = "ratio"
    empty: Literal["inf", "repair"] = "inf"
    max_features: int | None = None
