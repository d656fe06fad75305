"""Checks that would otherwise fail thousands of tasks after Ray has started."""

import numpy as np

from algorithms.evaluation.folds import draw_folds, most_folds
from algorithms.evaluation.rows import Rows
from algorithms.ledger import Ledger
from algorithms.limits import Limits
from algorithms.search import Search, check_batch
from algorithms.transfer import Transfer
from orchestrator.data.dataset import Dataset
from orchestrator.task import Recipe

TRIAL_ROWS, TRIAL_FEATURES = 24, 12


def try_recipe(recipe: Recipe) -> None:
    """Take the optimiser's first step on made-up rows: a generator checks its parameters only then."""
    method, rng = recipe.method(), np.random.default_rng(0)
    rows = Rows(rng.random((TRIAL_ROWS, TRIAL_FEATURES)), np.arange(TRIAL_ROWS) % 2, np.arange(TRIAL_FEATURES))
    search = Search(Ledger(TRIAL_FEATURES), recipe.protocol.evaluations, rng, method.transfer, Limits(), rows)
    try:
        if method.transfer:
            _try_transfer(method.transfer)
        steps = method.optimiser(search, **method.params)
        try:
            check_batch(recipe.algorithm, next(steps, None), TRIAL_FEATURES)
        except ValueError as error:
            steps.throw(error)  # raised again from the `yield`, whose line is the one to name
            raise
    except (Exception, SystemExit) as error:
        blamed = [plugin.blame(error) for plugin in recipe.plugins] or [str(error)]
        raise ValueError(f"{recipe.label}: {max(blamed, key=len)}") from error


def _try_transfer(transfer: Transfer) -> None:
    values = np.linspace(-6, 6, 25, dtype=np.float32).reshape(5, 5)
    chances = np.asarray(transfer(values.copy()))
    if chances.shape != values.shape or not ((chances >= 0) & (chances <= 1)).all():
        raise ValueError(f"transfer function {transfer.name} must return one probability, from 0 to 1, for each value")


def check_outer_folds(dataset: Dataset, count: int, seeds: range) -> None:
    if not count:
        return
    y, groups = dataset.rows.y, dataset.rows.groups
    most = most_folds(y, groups)
    if count > most:
        limit = "rows in its largest class" if groups is None else "groups, or rows in its largest class"
        raise ValueError(f"{dataset.name} cannot fill {count} outer folds: it has {most} {limit}; give {most} or fewer")
    if groups is None and most - -(-most // count) >= 2:
        return  # stratified folds are then never empty, and always leave enough rows
    for seed in seeds:
        folds = draw_folds(y, groups, count, seed)
        for fold in range(count):
            seen = folds != fold
            if seen.all() or most_folds(y[seen], None if groups is None else groups[seen]) < 2:
                raise ValueError(
                    f"{dataset.name} is too small for {count} outer folds: with seed {seed}, fold {fold} is empty or "
                    "leaves too little to cross-validate on; give another number of folds, or more data"
                )
