"""The definition of the right answer, written for plainness."""

import numpy as np


def brute_force(X, y, folds, k, mask):
    distances = np.zeros((len(X), len(X)))
    with np.errstate(over="ignore", under="ignore"):
        for column in X.T[mask]:
            distances += np.square(column[:, None] - column)
    predicted = np.full(len(X), -1)
    for row in np.flatnonzero(folds != -1):
        training = np.flatnonzero(folds != folds[row])
        nearest = training[np.argsort(distances[row, training], kind="stable")[:k]]
        predicted[row] = np.bincount(y[nearest]).argmax()
    return predicted
