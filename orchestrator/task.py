"""A task is a frozen value, and running it is an ordinary function that returns one record."""

import hashlib
import json
import socket
import time
import traceback
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from algorithms.catalogue import Method
from algorithms.protocol import Protocol
from orchestrator.data.dataset import Dataset
from orchestrator.plugins import Plugin, catalogue_with
from orchestrator.records import Record

# Raise this when a change to scoring, folds or the search loop alters results, so that none is reused.
SCORING_REVISION = 1


@dataclass(frozen=True)
class Recipe:
    """A method and its protocol by name and value, so that it can travel to a worker."""

    label: str
    algorithm: str
    transfer: str | None
    params: str  # JSON
    protocol: Protocol
    revision: int
    plugins: tuple[Plugin, ...] = ()  # only those that define its algorithm or transfer function

    @cached_property
    def digest(self) -> str:
        sources = [plugin.digest for plugin in self.plugins]
        named = [self.label, self.algorithm, self.transfer, self.params]
        return _digest([*named, asdict(self.protocol), self.revision, sources, SCORING_REVISION])

    def method(self) -> Method:
        return catalogue_with(self.plugins).method(self.algorithm, self.transfer, json.loads(self.params))


@dataclass(frozen=True, slots=True)
class Task:
    recipe: Recipe
    dataset: str
    data_digest: str
    seed: int
    outer_fold: int | None = None  # None: search on all rows
    outer_folds: int = 0
    cost: float = 1.0  # a rough guess at its time, relative to other tasks
    tuned: tuple[float, float] | None = None  # C and gamma, where a stored grid search saves repeating it

    @property
    def key(self) -> str:
        return _digest(
            [self.recipe.digest, self.dataset, self.data_digest, self.seed, self.outer_fold, self.outer_folds]
        )


def run_task(task: Task, dataset: Dataset) -> Record:
    """The task's record. If it raises, a failed record with the traceback."""
    from orchestrator.outcome import outcome  # scikit-learn is slow to import, and only workers need it

    start = time.perf_counter()
    try:
        record = _identity(task) | {"status": "ok"} | outcome(task, dataset)
    except (Exception, SystemExit):
        record = failed_record(task, traceback.format_exc())
    return record | {"seconds": time.perf_counter() - start, "node": socket.gethostname()}


def failed_record(task: Task, error: str) -> Record:
    return _identity(task) | {"status": "failed", "error": error.encode(errors="replace").decode()}


def _identity(task: Task) -> Record:
    recipe = task.recipe
    return {
        "key": task.key,
        "dataset": task.dataset,
        "data_digest": task.data_digest,
        "algorithm": recipe.algorithm,
        "transfer": recipe.transfer,
        "method": recipe.label,
        "params": recipe.params,
        "protocol": json.dumps(asdict(recipe.protocol)),
        "classifier": recipe.protocol.classifier,
        "seed": task.seed,
        "outer_fold": task.outer_fold,
    }


def _digest(values: list[Any]) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()[:32]
