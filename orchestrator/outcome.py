"""What a task finds, as the result columns of its record."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from algorithms.arrays import Integers, Masks
from algorithms.evaluation.folds import draw_folds
from algorithms.evaluation.metrics import confusion_matrix, scores
from algorithms.selection import Selection, predict_unseen, select_subset, tuned
from orchestrator.data.dataset import Dataset
from orchestrator.records import SCHEMA, Record

if TYPE_CHECKING:
    from orchestrator.task import Task


def outcome(task: "Task", dataset: Dataset) -> Record:
    rows, protocol = dataset.rows, task.recipe.protocol
    held_out = np.zeros(len(rows.y), dtype=bool)
    if task.outer_fold is not None:
        held_out = draw_folds(rows.y, rows.groups, task.outer_folds, task.seed) == task.outer_fold
    seen = replace(rows.take(np.flatnonzero(~held_out)), set_aside=dataset.n_input_features - rows.n_features)
    for array in seen.y, seen.groups, seen.owners:
        if array is not None:
            array.flags.writeable = False  # a plug-in that shuffled these would falsify its own scores
    selection = select_subset(
        seen,
        task.recipe.method(),
        tuned(protocol, *task.tuned) if task.tuned else protocol,
        task.seed,
        forced=dataset.forced,
        outer_fold=task.outer_fold,
    )
    record = _search_columns(selection, dataset) | _score_columns("search", seen.y, selection.predicted, dataset)
    if task.outer_fold is not None:
        predicted = predict_unseen(seen, rows.X[held_out], selection.ledger.best, selection.protocol)
        record |= _score_columns("test", rows.y[held_out], predicted, dataset) | {"n_test": len(predicted)}
    return record


def _search_columns(selection: Selection, dataset: Dataset) -> Record:
    ledger, protocol = selection.ledger, selection.protocol

    def positions(mask: Masks) -> list[int]:
        return [dataset.positions[bit] for bit in np.flatnonzero(mask)]

    record = {
        "selected": positions(ledger.best),
        "selected_names": [dataset.feature_names[bit] for bit in np.flatnonzero(ledger.best)],
        "n_selected": int(ledger.best.sum()),
        "n_features": dataset.n_input_features,
        "fitness": ledger.best_fitness,
        "evaluations": ledger.spent,
        "cache_hits": selection.cache_hits,
        "curve": list(ledger.curve.values()),
        "curve_evaluations": list(ledger.curve),
    }
    if protocol.classifier == "svm":
        record |= {"svm_c": protocol.C, "svm_gamma": protocol.gamma}
    if front := ledger.front:
        record["front_error"] = [error for error, _ in front]
        record["front_selected"] = [positions(mask) for _, mask in front]
    return record


def _score_columns(kind: str, y: Integers, predicted: Integers, dataset: Dataset) -> Record:
    confusion = confusion_matrix(y, predicted, len(dataset.classes))
    values: Record = {name: None if np.isnan(v) else v for name, v in scores(confusion, dataset.positive).items()}
    values["confusion"] = confusion.tolist()
    return {f"{kind}_{name}": value for name, value in values.items() if f"{kind}_{name}" in SCHEMA.names}
