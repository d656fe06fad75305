"""Error rates under any scikit-learn cross-validation and scorer, by the fastest path that fits them."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from sklearn.metrics import check_scoring
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from algorithms.arrays import Floats, Integers, Masks
from algorithms.evaluation.cache import MaskCache
from algorithms.evaluation.classifiers import classifier_name, named_estimator
from algorithms.evaluation.evaluator import METRICS, SubsetEvaluator
from algorithms.evaluation.folds import TRAIN_ONLY
from algorithms.evaluation.general import seeded

Splits = Sequence[tuple[Integers, Integers]]
Errors = Callable[[Masks], Floats]


def split_errors(X: Floats, y: Any, splits: Splits, classifier: Any, k: int, scoring: Any) -> Errors:
    """Masks to 1 − score. Accuracies are pooled if the splits partition the rows; all else is averaged over splits."""
    if scoring not in METRICS:
        return _scorer_errors(X, y, splits, _estimator(classifier, k), scoring)
    folds = _as_folds(splits, len(y))
    if folds is not None:
        return SubsetEvaluator(X, y, folds, classifier, k=k, metric=scoring).errors
    evaluators = []
    for train, test in splits:
        rows, folds = np.concatenate([train, test]), np.repeat([TRAIN_ONLY, 0], [len(train), len(test)])
        evaluators.append(SubsetEvaluator(X[rows], y[rows], folds, classifier, k=k, metric=scoring))
    return lambda masks: np.mean([evaluator.errors(masks) for evaluator in evaluators], axis=0)


def _as_folds(splits: Splits, n_rows: int) -> Integers | None:
    """A fold number per row, if no row is tested twice and each split trains on all the others."""
    folds = np.full(n_rows, TRAIN_ONLY)
    for fold, (train, test) in enumerate(splits):
        if (folds[test] != TRAIN_ONLY).any() or not np.array_equal(np.sort(np.r_[train, test]), np.arange(n_rows)):
            return None
        folds[test] = fold
    return folds


def _estimator(classifier: Any, k: int) -> Any:
    if isinstance(classifier, str):
        name = classifier_name(classifier)
        classifier = {"knn": KNeighborsClassifier(k), "svm": SVC(gamma="auto")}.get(name) or named_estimator(name)
    return seeded(classifier)


def _scorer_errors(X: Floats, y: Any, splits: Splits, estimator: Any, scoring: Any) -> Errors:
    scorer = check_scoring(estimator, scoring)

    def error(mask: Masks) -> float:
        return 1 - cross_val_score(estimator, X[:, mask], y, cv=splits, scoring=scorer, error_score="raise").mean()

    return partial(MaskCache(X.shape[1]), lambda masks: np.array([error(mask) for mask in masks]))
