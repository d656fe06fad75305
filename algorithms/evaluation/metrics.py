"""Scores from a confusion matrix, whose rows are true classes and whose columns are predictions."""

import numpy as np

from algorithms.arrays import Integers


def confusion_matrix(y: Integers, predicted: Integers, n_classes: int) -> Integers:
    cells = np.bincount(y.astype(np.int64) * n_classes + predicted, minlength=n_classes**2)
    return cells.reshape(n_classes, n_classes)


def scores(confusion: Integers, positive: int | None) -> dict[str, float]:
    """accuracy, balanced_accuracy, sensitivity, specificity, f1 and mcc.

    Sensitivity, specificity and F1 are those of class `positive`, or with None the mean over the classes for which
    they are defined. An undefined score is NaN, but MCC is then 0, as in scikit-learn.
    """
    matrix = np.asarray(confusion, dtype=float)
    total, hits, actual, called = matrix.sum(), matrix.diagonal(), matrix.sum(axis=1), matrix.sum(axis=0)

    def rate(part: np.ndarray, whole: np.ndarray, only: int | None) -> float:
        counted = whole > 0 if only is None else (whole > 0) & (np.arange(len(whole)) == only)
        return float(np.mean(part[counted] / whole[counted])) if counted.any() else np.nan

    spread = np.sqrt((total**2 - called @ called) * (total**2 - actual @ actual))
    return {
        "accuracy": float(hits.sum() / total),
        "balanced_accuracy": rate(hits, actual, None),
        "sensitivity": rate(hits, actual, positive),
        "specificity": rate(total - actual - called + hits, total - actual, positive),
        "f1": rate(2 * hits, actual + called, positive),
        "mcc": float((hits.sum() * total - actual @ called) / spread) if spread else 0.0,
    }
