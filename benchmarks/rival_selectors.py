"""mRMR and L1 logistic regression as optimisers, for comparison only. Both fill the search's size limit if they can."""

import warnings

import numpy as np
from sklearn.feature_selection import f_classif
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from algorithms import Search, Steps, optimiser


@optimiser
def mrmr(search: Search) -> Steps:
    """Each next column has the highest ANOVA F over its mean absolute correlation with those already chosen."""
    rows = search.rows
    varies = np.ptp(rows.X, axis=0) > 0
    X, owners = scale(rows.X[:, varies]), rows.owners[varies]
    with np.errstate(divide="ignore"):  # a column that is constant within each class scores inf
        relevance = f_classif(X, rows.y)[0]
    redundancy = np.full(len(owners), 1e-9)
    mask = np.zeros(search.n_features, dtype=bool)
    for _ in range(search.limits.max_features or search.n_features):
        best = np.where(mask[owners], -np.inf, relevance / redundancy).argmax()
        mask[owners[best]] = True
        redundancy += np.abs(X[:, best] @ X) / len(X)
    yield mask[None]


@optimiser
def l1_logistic(search: Search, *, C: float = 1.0) -> Steps:
    """The largest non-zero weights of one L1 model per class, on standardised columns."""
    rows = search.rows
    X, classes, weights = scale(rows.X), np.unique(rows.y), np.zeros(search.n_features)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # scikit-learn 1.8 renamed `penalty`; naming both works on either side
        model = LogisticRegression(penalty="l1", l1_ratio=1, C=C, solver="liblinear", random_state=0)
        for label in classes[1:] if len(classes) == 2 else classes:
            np.maximum.at(weights, rows.owners, np.abs(model.fit(X, rows.y == label).coef_[0]))
    largest = np.argsort(-weights, kind="stable")[: search.limits.max_features]
    yield np.isin(np.arange(search.n_features), largest[: max(1, np.count_nonzero(weights))])[None]
