"""One whole selection on the rows that it may see, and predictions for rows that it never saw."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from algorithms.arrays import Floats, Integers, Masks
from algorithms.catalogue import Method
from algorithms.evaluation.evaluator import SubsetEvaluator
from algorithms.evaluation.fitness import Fitness
from algorithms.evaluation.folds import TRAIN_ONLY, draw_folds
from algorithms.evaluation.rows import Rows
from algorithms.evaluation.scaling import Scaling
from algorithms.ledger import Ledger
from algorithms.limits import Limits
from algorithms.optimisers.all_features import all_features
from algorithms.protocol import Protocol
from algorithms.search import run_search


@dataclass(frozen=True)
class Selection:
    ledger: Ledger
    protocol: Protocol  # with the C and gamma that tuning found
    predicted: Integers  # out of fold, for the best mask: what the search saw, so optimistic
    cache_hits: int


def select_subset(
    rows: Rows,
    method: Method,
    protocol: Protocol,
    seed: int,
    *,
    forced: tuple[int, ...] = (),
    outer_fold: int | None = None,
) -> Selection:
    """Fill, scale, tune and search, all on the unscaled `rows` alone."""
    rows = scaled(rows, protocol)
    folds = draw_folds(rows.y, rows.groups, protocol.folds, seed)
    if protocol.tune:
        from algorithms.evaluation.tuning import tune_svm  # loads the SVM kernel

        protocol = tuned(protocol, *tune_svm(rows.X, rows.y, folds, metric=protocol.metric))
    evaluator = _evaluator(rows, folds, protocol)
    ledger = search_rows(rows, evaluator.errors, method, protocol, seed, forced=forced, outer_fold=outer_fold)
    return Selection(ledger, protocol, evaluator.predictions(ledger.best), evaluator.cache_hits)


def search_rows(
    rows: Rows,
    errors: Callable[[Masks], Floats],
    method: Method,
    protocol: Protocol,
    seed: int,
    *,
    forced: tuple[int, ...] = (),
    outer_fold: int | None = None,
) -> Ledger:
    # Each outer fold has its own stream: with shared first masks, subsets would look more stable than they are.
    stream = [seed, zlib.crc32(method.name.encode()), 0 if outer_fold is None else outer_fold + 1]
    max_features = None if method.optimiser is all_features else protocol.max_features
    return run_search(
        method.optimiser,
        errors,
        rows.n_features,
        budget=protocol.evaluations,
        rng=np.random.Generator(np.random.SFC64(stream)),  # the fastest of numpy's generators
        params=method.params,
        transfer=method.transfer,
        fitness=Fitness(protocol.weight, protocol.size_term, rows.set_aside),
        limits=Limits(max_features, forced, protocol.empty),
        rows=rows,
    )


def predict_unseen(seen: Rows, unseen: Floats, mask: Masks, protocol: Protocol) -> Integers:
    """Class codes for the unscaled rows `unseen`, from a classifier trained on the `mask` features of `seen`."""
    columns = mask[seen.owners]
    known, unseen = seen.X[:, columns], unseen[:, columns]
    X = Scaling(known, protocol.scale)(np.vstack([known, unseen]))
    y = np.concatenate([seen.y, np.full(len(unseen), seen.y[0])])  # the filler is never trained on
    folds = np.repeat([TRAIN_ONLY, 0], [len(known), len(unseen)])
    one_feature = np.zeros(X.shape[1], dtype=np.int64)
    return _evaluator(Rows(X, y, one_feature), folds, protocol).predictions([True])


def scaled(rows: Rows, protocol: Protocol) -> Rows:
    X = Scaling(rows.X, protocol.scale)(rows.X)
    X.flags.writeable = False  # optimisers may read it, and must not change what is scored
    return replace(rows, X=X)


def tuned(protocol: Protocol, C: float, gamma: float) -> Protocol:
    return replace(protocol, C=C, gamma=gamma, tune=False)


def _evaluator(rows: Rows, folds: Integers, protocol: Protocol) -> SubsetEvaluator:
    return SubsetEvaluator(
        rows.X,
        rows.y,
        folds,
        protocol.classifier,
        k=protocol.k,
        C=protocol.C,
        gamma=protocol.gamma,
        metric=protocol.metric,
        owners=rows.owners,
    )
