"""What runs on a worker."""

from collections.abc import Iterator

import ray

from orchestrator.data.dataset import Dataset
from orchestrator.records import Record
from orchestrator.task import Task, run_task


# The driver retries, not Ray: it knows which task of a batch was running, and Ray's retries for memory are unbounded.
@ray.remote(num_cpus=1, max_retries=0)
def run_batch(tasks: list[Task], dataset: Dataset) -> Iterator[Record | None]:
    """Yields None on starting, then each record as it is made, so that a later crash or hang cannot hold it back."""
    yield None
    for task in tasks:
        yield run_task(task, dataset)
